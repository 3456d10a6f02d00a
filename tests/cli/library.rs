//! The library, as a program uses it.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use fliplab::*;
use serde::{Deserialize, Serialize};

use crate::folder::Folder;

fn lab(folder: &Folder) -> Lab {
    Lab::new().in_dir(folder.path(""))
}

fn request(config: &str) -> Request {
    Request::from_toml("test", config)
}

/// The first model after the baseline.
fn run(lab: &Lab, config: &str) -> Entry {
    let mut results = lab.run(&request(config)).unwrap();
    assert_eq!(results.failures, [""; 0]);
    results.results.remove(1)
}

/// Predicts the class of the first column's value, counted from `first`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Echo {
    first: usize,
}

impl Learner for Echo {
    const KIND: &'static str = "echo";
    const ABOUT: &'static str = "Repeats the first column.";
    type Model = Self;

    fn check(&self) -> Result<()> {
        if self.first > 1 { Err(Error::new("`first` is 0 or 1")) } else { Ok(()) }
    }

    fn fit(&self, _: &Samples, _: u64) -> Result<Self> {
        Ok(self.clone())
    }
}

impl Predictor for Echo {
    fn predict(&self, row: &[f64], probabilities: &mut [f64]) {
        probabilities[(row[0] as usize + self.first) % 2] = 1.0;
    }
}

/// Notes the number of rows in each fit.
#[derive(Clone, Default)]
struct Spy {
    version: usize,
    fits: Arc<Mutex<Vec<usize>>>,
    saves: Arc<AtomicUsize>,
}

/// Counts how often it is serialised.
#[derive(Deserialize)]
struct Counted(#[serde(skip)] Arc<AtomicUsize>, ());

impl Serialize for Counted {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.fetch_add(1, Ordering::Relaxed);
        [self.1].serialize(serializer)
    }
}

impl Predictor for Counted {
    fn predict(&self, _: &[f64], probabilities: &mut [f64]) {
        probabilities.fill(1.0);
    }
}

impl Estimator for Spy {
    type Parameters = ();
    type Model = Counted;

    fn identity(&self) -> String {
        self.version.to_string()
    }

    fn fit(&self, _: &(), samples: &Samples, _: u64) -> Result<Counted> {
        self.fits.lock().unwrap().push(samples.rows().map(|(.., count)| count).sum());
        Ok(Counted(self.saves.clone(), ()))
    }
}

impl Spy {
    /// The fits that a run takes.
    fn watch(&self, folder: &Folder, config: &str) -> Vec<usize> {
        run(&lab(folder).with_estimator("spy", "", self.clone()), config);
        std::mem::take(&mut self.fits.lock().unwrap())
    }
}

#[test]
fn a_learner_of_ones_own_gets_its_parameters_and_is_scored_saved_and_checked() {
    let folder = Folder::new();
    folder.write("t.csv", "x,y\n0,0\n1,1\n0,0\n1,0\n");
    let lab = lab(&folder).with_learner::<Echo>();
    let config = |echo: &str| {
        let rows = "rows = { label = 'y', features = ['x'] }\nsplit.test = 0";
        format!("table.file = {:?}\n{rows}\nmodels.echo = {{ {echo} }}", folder.path("t.csv"))
    };

    let [same, opposite] = ["", "first = 1"].map(|echo| run(&lab, &config(echo)));
    assert_eq!([same.train, opposite.train], [Some(0.75), Some(0.25)]);
    assert_eq!(same.fitted_by.as_deref(), Some("echo"));
    assert!(lab.model(&opposite.model_file).unwrap().predict(&[0.0]).unwrap()[1] > 0.999);

    let refusal = |echo| lab.run(&request(&config(echo))).unwrap_err();
    assert_eq!(refusal("first = 2").to_string(), "`first` is 0 or 1\n  test:4:8");
    assert_eq!(refusal("frist = 1").kind(), ErrorKind::UnknownKey);
}

#[test]
fn a_feature_of_ones_own_is_measured_leaks_after_the_move_and_is_known_by_its_values() {
    let folder = Folder::new();
    let with = |extra: f64| {
        let discs = move |decision: &Decision| f64::from(decision.own().count_ones()) + extra;
        lab(&folder).with_feature(Feature::of_position("mine", "", discs))
    };
    let config = "games.count = 20\nmodels.tree = {}\nrows.features = ['mine', 'own_discs']";

    for extra in [0.0, 0.5] {
        let rows = with(extra).dataset(&request(config)).unwrap().train;
        assert!(!rows.is_empty() && rows.iter().all(|(row, _)| row[0] == row[1] + extra));
    }
    assert_eq!(run(&with(0.0), &config.replace("mine", "mine_after")).leaks, ["mine_after"]);

    let file = run(&with(0.0), config).model_file;
    assert!(with(0.0).model(&file).unwrap().player().is_ok());
    let refusal = with(0.5).model(&file).unwrap().player().err().unwrap();
    assert!(refusal.to_string().contains("has changed since it was fitted"));
}

/// Each game has 60 rows, but for the rare one that ends early.
const SPIED: &str = "games.count = 10\nsplit.test = 0\nmodels.spy = {}\n\
    rows = { label = 'square', features = ['turn'] }\n";

#[test]
fn a_fit_is_reused_only_under_the_same_identity() {
    let folder = Folder::new();
    let fits =
        [1, 1, 2].map(|version| Spy { version, ..Spy::default() }.watch(&folder, SPIED).len());
    assert_eq!(fits, [1, 0, 1]);
}

#[test]
fn only_the_model_that_is_saved_is_serialised() {
    let spy = Spy::default();
    assert_eq!(spy.watch(&Folder::new(), &format!("{SPIED}split.folds = 5")).len(), 1 + 5);
    assert_eq!(spy.saves.load(Ordering::Relaxed), 1);
}

#[test]
fn a_window_keeps_only_the_latest_rounds() {
    let games = |window: &str| {
        let config = format!("{SPIED}rounds = {{ count = 3, games = 4, {window} }}");
        let rows = Spy::default().watch(&Folder::new(), &config);
        Vec::from_iter(rows.into_iter().map(|rows| rows.div_ceil(60)))
    };
    assert_eq!(games(""), [10, 14, 18, 22]);
    assert_eq!(games("window = 2"), [10, 14, 8, 8]);
    assert_eq!(games("window = 1"), [10, 4, 4, 4]);
}

#[test]
fn a_teacher_is_asked_once_a_decision_whatever_the_epochs_and_runs() {
    let (folder, asked) = (Folder::new(), Arc::new(AtomicUsize::new(0)));
    let counter = asked.clone();
    let lab = lab(&folder).with_player("lowest", "1", move |_, moves| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(vec![moves[0]])
    });

    for epochs in [3, 4] {
        let rows = "rows = { label = 'move', teacher = 'lowest', features = ['move_pair'] }";
        let sgd = run(&lab, &format!("games.count = 10\n{rows}\nmodels.sgd.epochs = {epochs}"));
        assert!(sgd.train > Some(0.5), "{:?}", sgd.train);
        assert_eq!(asked.load(Ordering::Relaxed), 10 * 60);
        // The stored moves are in use, so they must outlast this.
        folder.text("clean --yes");
    }
}

#[test]
fn a_teacher_is_not_asked_again_for_fewer_games_or_decisions_and_only_for_the_new_of_more() {
    let (folder, asked) = (Folder::new(), Arc::new(AtomicUsize::new(0)));
    let counter = asked.clone();
    let teacher = move |_: &Board, moves: &[Move]| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(vec![moves[moves.len() / 2]])
    };
    let (lab, fresh) = (lab(&folder).with_player("middle", "1", teacher), Folder::new());
    let config = "games.count = 10\nsplit.test = 0
        rows = { label = 'square', teacher = 'middle', where = 'turn < 20', features = ['turn'] }";
    let questions = |sets: &[&str]| {
        let request = sets.iter().fold(request(config), |request, set| request.set(*set));
        let labels = lab.dataset(&request).unwrap().train.labels;
        let questions = asked.swap(0, Ordering::Relaxed);

        let anew = lab.clone().in_dir(fresh.path("")).dataset(&request.force()).unwrap();
        assert_eq!(labels, anew.train.labels, "{sets:?}");
        assert!(asked.swap(0, Ordering::Relaxed) >= labels.len() / 20);
        questions
    };

    assert_eq!(questions(&[]), 10 * 20);
    for fewer in [
        "games.count=4",
        "rows.where=turn < 9",
        "rows.side=white",
        "rows.per_game=3",
        "rows.label=move",
    ] {
        assert_eq!(questions(&[fewer]), 0, "{fewer}");
    }
    assert_eq!(questions(&["games.count=12", "rows.where=turn < 21"]), 10 + 2 * 21);

    // Two variants of one run share their answers too.
    let sweep = request(config).sweep("rows.where=['turn < 23', 'turn < 22']");
    lab.run(&sweep).unwrap();
    assert_eq!(asked.swap(0, Ordering::Relaxed), 10 * 2);

    // So do the games of files, in whatever order.
    let games = Tournament::new(["random", "random"]).games(6).save(folder.path("a.txt"));
    lab.tournament(&games).unwrap();
    folder.write("b.txt", Vec::from_iter(folder.read("a.txt").lines().rev().take(4)).join("\n"));
    let of_file =
        |name: &str| questions(&[&format!("games.files=['{}']", folder.path(name).display())]);
    assert_eq!([of_file("a.txt"), of_file("b.txt")], [6 * 20, 0]);
}

#[test]
fn a_player_of_ones_own_plays_anywhere_and_its_games_follow_its_identity() {
    let folder = Folder::new();
    let with = |identity, last: bool| {
        let pick = move |_: &Board, moves: &[Move]| {
            Ok(vec![moves[if last { moves.len() - 1 } else { 0 }]])
        };
        lab(&folder).with_player("mine", identity, pick)
    };
    let config = "games = { black = 'mine', count = 5 }\nrows.label = 'square'\nsplit.test = 0";
    let first_move = |lab: Lab| lab.dataset(&request(config)).unwrap().train.labels[0];

    // d3 is square 19, and e6 is 44.
    assert_eq!(
        [with("a", false), with("b", true), with("a", true)].map(first_move),
        [19.0, 44.0, 19.0]
    );

    let duel = Tournament::new(["mine", "random"]).games(4).save(folder.path("games.txt"));
    assert_eq!(with("a", false).tournament(&duel).unwrap().matches[0].a, "mine");
    assert!(folder.read("games.txt").starts_with("d3"));

    let cheat = lab(&folder).with_player("mine", "c", |board, _| Ok(vec![board.parse_move("a1")?]));
    assert!(cheat.tournament(&duel).unwrap_err().to_string().starts_with("player `mine`: it must"));
}

#[test]
fn a_datasets_rows_and_a_models_predictions_give_the_score_of_the_run() {
    let folder = Folder::new();
    let (lab, request) =
        (lab(&folder), Request::new("flip-study").only("discs-after").model("knn"));
    let (entry, data) =
        (lab.run(&request).unwrap().results.remove(1), lab.dataset(&request).unwrap());
    let model = lab.model(&entry.model_file).unwrap();

    let is_right = |&(row, label): &(&[f64], f64)| {
        let chances = model.predict(row).unwrap();
        (0..3).rev().max_by(|&a, &b| chances[a].total_cmp(&chances[b])) == Some(label as usize)
    };
    let accuracy = data.test.iter().filter(is_right).count() as f64 / data.test.len() as f64;
    assert_eq!((Some(accuracy), data.train.len()), (entry.test, entry.train_rows));

    assert!(data.test.groups.iter().all(|group| !data.train.groups.contains(group)));
    assert!(model.predict(&[1.0]).is_err() && model.player().is_err());
}

#[test]
fn a_session_takes_turns_undoes_and_ends() {
    let options = SessionOptions::default().game(Game::TICTACTOE).side(Side::White);
    let mut session = Lab::new().session(&options).unwrap();
    assert!(session.play(session.board().legal_moves()[0]).is_err() && session.undo().is_none());

    // Two perfect players draw.
    while session.reply().unwrap().is_some() && session.is_persons_turn() {
        session.play(session.hint().unwrap()).unwrap();
    }
    assert_eq!((session.board().result(), session.board().moves().len()), (Some(0), 9));
    assert!(session.undo().is_some() && session.board().moves().len() == 7);
}

/// Run by itself, this test starts a copy of its program, as if that had been built anew.
#[test]
fn the_rows_of_a_programs_own_feature_are_not_reused_by_another_build() {
    const NAME: &str =
        "library::the_rows_of_a_programs_own_feature_are_not_reused_by_another_build";
    // The value on one board, which the fixed games that tell features apart never reach.
    let rare_value = |dir: &Path, value: f64| {
        let config = "games = { black = 'top1', white = 'top1', count = 1 }\nsplit.test = 0
            rows = { label = 'margin', features = ['mine'] }";
        let plain = Lab::new().in_dir(dir).dataset(&request(&config.replace("mine", "score")));
        let [rare, _] = plain.unwrap().train.boards[30];

        let feature =
            Feature::of_position("mine", "", move |at| if at.own() == rare { value } else { 0.0 });
        Lab::new().in_dir(dir).with_feature(feature).dataset(&request(config)).unwrap().train.values
            [30]
    };
    if let Some(dir) = std::env::var_os("FLIPLAB_TEST_REBUILT") {
        return assert_eq!(rare_value(dir.as_ref(), 2.0), 2.0);
    }

    let folder = Folder::new();
    assert_eq!(rare_value(&folder.path(""), 1.0), 1.0);
    let copy = folder.copy_program(&std::env::current_exe().unwrap(), "rebuilt");
    let mut rebuilt = std::process::Command::new(copy);
    let output =
        rebuilt.args(["--exact", NAME]).env("FLIPLAB_TEST_REBUILT", folder.path("")).output();
    assert!(crate::folder::printed(output.unwrap()).contains("1 passed"));
}

/// A lab that is cancelled by the first event of some sort.
fn impatient(folder: &Folder, is_enough: fn(&Event) -> bool) -> Lab {
    let cancel = Cancel::new();
    lab(folder).with_cancel(cancel.clone()).on_event(move |event| {
        assert!(!matches!(event, Event::Failure(_)), "{event:?}");
        if is_enough(&event) {
            cancel.cancel();
        }
    })
}

#[test]
fn work_that_would_take_hours_stops_when_it_is_cancelled() {
    let folder = Folder::new();
    let in_fit = |event: &Event| matches!(event, Event::Detail(text) if text != "test");
    for model in ["ga.generations = 100000", "sgd.epochs = 10000", "mlp.steps = 1000000"] {
        let config = format!("games.count = 500\nrows.features = ['turn']\nmodels.{model}");
        let error = impatient(&folder, in_fit).run(&request(&config)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled, "{model}");
    }

    let at_start = || impatient(&folder, |event| matches!(event, Event::Stage(..)));
    let games = at_start().run(&request("games = { black = 'search:8', count = 100000 }"));
    let duel = at_start().tournament(&Tournament::new(["search:8", "random"]).games(100_000));
    assert_eq!([games.unwrap_err().kind(), duel.unwrap_err().kind()], [ErrorKind::Cancelled; 2]);
}

#[test]
fn every_search_stops_in_the_middle_of_a_move() {
    let game = crate::engine::GAME;
    for (player, turns) in
        [("search:12", 24), ("engine:12", 24), ("search:1,exact=22", 38), ("engine:1,exact=22", 38)]
    {
        let cancel = Cancel::new();
        let own = Lab::new().with_cancel(cancel.clone()).player(Game::OTHELLO, player).unwrap();
        let board = Board::from_transcript(Game::OTHELLO, &game[..2 * turns]).unwrap();

        let thinking = std::thread::spawn(move || own.best_moves(&board));
        std::thread::sleep(std::time::Duration::from_millis(5));
        cancel.cancel();
        assert_eq!(thinking.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled, "{player}");
    }
}

#[test]
fn a_cancelled_run_goes_on_to_the_results_of_an_unbroken_one() {
    let (broken, whole) = (Folder::new(), Folder::new());
    let request = Request::new("flip-study").model("tree").set("games.count=100");
    let midway = |event: &Event| matches!(event, Event::Detail(text) if text == "rank-history");
    assert!(impatient(&broken, midway).run(&request).is_err());
    assert!(lab(&broken).past_runs().unwrap().is_empty());

    let [a, b] =
        [broken, whole].map(|folder| serde_json::json!(lab(&folder).run(&request).unwrap()));
    assert_eq!(a, b);
}

#[test]
fn errors_have_their_kinds() {
    let folder = Folder::new();
    let lab = lab(&folder);
    for (config, kind) in [
        ("games.count = 0", ErrorKind::Invalid),
        ("games.cuont = 1", ErrorKind::UnknownKey),
        ("games.black = 'search:2,dept=1'", ErrorKind::UnknownKey),
        ("games.black = 'nobody'", ErrorKind::UnknownName),
        ("games.files = ['no/such/file']", ErrorKind::NotFound),
        ("games.black = 'gtp:false'", ErrorKind::NotAllowed),
        ("games.count = 1000000000\nrows.features = ['squares']", ErrorKind::OutOfMemory),
        ("games.count = 2\nsplit.test = 0.9", ErrorKind::Fit),
    ] {
        assert_eq!(lab.run(&request(config)).unwrap_err().kind(), kind, "{config}");
    }

    for (content, kind) in [("{", ErrorKind::Damaged), ("{\"format\": 99}", ErrorKind::NewerFormat)]
    {
        folder.write("model.json", content);
        assert_eq!(lab.model("model.json").err().unwrap().kind(), kind);
    }
    let duel = Tournament::new(["gtp:false", "random"]);
    assert_eq!(lab.tournament(&duel).unwrap_err().kind(), ErrorKind::NotAllowed);
    assert_eq!(lab.allow_exec().tournament(&duel).unwrap_err().kind(), ErrorKind::Engine);
}

#[test]
fn a_model_still_predicts_a_row_once_its_lab_is_cancelled() {
    let (folder, cancel) = (Folder::new(), Cancel::new());
    let lab = lab(&folder).with_cancel(cancel.clone());
    let entry = run(&lab, "games.count = 50\nrows.features = ['turn']\nmodels.logistic = {}");
    let model = lab.model(entry.model_file).unwrap();

    let of_two = model.predict_all(&[3.0, 40.0], 2).unwrap();
    cancel.cancel();
    assert_eq!(model.predict(&[40.0]).unwrap(), of_two[3..]);
}

#[test]
fn a_models_file_is_a_player_unless_a_player_has_that_name() {
    let folder = Folder::new();
    let results = lab(&folder).run(&request("games.count = 20\nrows.features = ['turn']")).unwrap();
    let file = folder.path("").join(&results.results[0].model_file).display().to_string();

    let lab = lab(&folder).with_player("v1.2", "1", |_, moves| Ok(moves.to_vec()));
    let standings = lab.tournament(&Tournament::new([&file, "v1.2"]).games(2)).unwrap();
    assert_eq!(standings.players, ["model:majority.json", "v1.2"]);
    assert!(lab.player(Game::OTHELLO, &file).is_ok());
}

//! The best score that any model could reach, against exact sums and an independent measurement.

use std::collections::HashMap;
use std::sync::Arc;

use fliplab::{Board, Decision, Feature, Game, Lab, Move, Request, Side};
use serde_json::{Value, json};

use crate::folder::*;

fn bracket(results: &Value, experiment: usize) -> (f64, f64) {
    let ceiling = &results["experiments"][experiment]["ceiling"];
    (number(&ceiling["low"]), number(&ceiling["high"]))
}

#[test]
fn the_flip_studys_ceiling_is_that_of_a_plain_program_and_its_variants_share_it() {
    let folder = Folder::new();
    let results = folder.json("run flip-study --set play=false --models logistic");
    // A C program with 1,024 playouts a move gives .362 to .365.
    for variant in 1..8 {
        let (low, high) = bracket(&results, variant);
        assert!(high - low <= 0.015 && low <= 0.365 && high >= 0.362, "{low} to {high}");
    }
    assert_eq!(bracket(&results, 1), bracket(&results, 7));
    assert_eq!(folder.find("reports/.cache/*.bounds.json").len(), 2, "one for each set of games");

    // `rank-history` lacks some rows, and must not depend on which variant came first.
    let alone = Folder::new().json("run flip-study --only rank-history --threads 1 --models knn");
    assert_eq!(bracket(&alone, 0), bracket(&results, 4));
}

#[test]
fn with_all_games_kept_the_ceiling_is_a_guess_and_no_guess_is_called_a_leak() {
    let results = Folder::new().json(
        "run flip-study --set play=false --set games.keep=all --set games.full_board=false \
         --models logistic,tree,knn",
    );
    for (variant, guess) in [(0, 1.0 / 2.0), (1, 1.0 / 3.0), (4, 1.0 / 3.0)] {
        let (low, high) = bracket(&results, variant);
        assert!(low <= guess && guess <= high && high - low < 0.01, "{low} to {high}");
    }
    assert!(items(&results["experiments"])[..7].iter().all(|info| info["leaks"] == json!([])));
}

/// Calls `visit` with every game of tic-tac-toe and its probability. Where `orderly` is a side, it
/// takes the first free square half of the time. All other moves are random.
fn every_game(
    board: &mut Board,
    orderly: Option<Side>,
    chance: f64,
    visit: &mut impl FnMut(&Board, f64),
) {
    let moves = board.legal_moves();
    if moves.is_empty() {
        return visit(board, chance);
    }
    for (nth, &mv) in moves.iter().enumerate() {
        let random = 1.0 / moves.len() as f64;
        let share = match board.to_move() == orderly {
            true => (random + f64::from(nth == 0)) / 2.0,
            false => random,
        };
        board.play(mv).unwrap();
        every_game(board, orderly, chance * share, visit);
        board.undo();
    }
}

/// The best accuracy over all decisions of all games. `row` gets a game's moves, a turn and the
/// mover's result. It returns how many of the moves a model may see, and the answer.
fn exact_ceiling(
    seatings: &[Option<Side>],
    row: impl Fn(&[Move], usize, i8) -> Option<(usize, i8)>,
    best: impl Fn(&HashMap<i8, f64>) -> f64,
) -> f64 {
    let mut answers = HashMap::<Vec<Move>, HashMap<i8, f64>>::new();
    for &orderly in seatings {
        every_game(&mut Board::new(Game::TICTACTOE), orderly, 1.0, &mut |game, chance| {
            for turn in 0..game.moves().len() {
                let result = game.result().unwrap() * [1, -1][turn % 2];
                if let Some((seen, answer)) = row(game.moves(), turn, result) {
                    let weights = answers.entry(game.moves()[..seen].to_vec()).or_default();
                    *weights.entry(answer).or_default() += chance;
                }
            }
        });
    }
    answers.values().map(best).sum::<f64>()
        / answers.values().flat_map(HashMap::values).sum::<f64>()
}

fn likeliest(answers: &HashMap<i8, f64>) -> f64 {
    answers.values().copied().fold(0.0, f64::max)
}

fn least_error(answers: &HashMap<i8, f64>) -> f64 {
    let error = |guess: &i8| answers.iter().map(|(it, p)| p * f64::from((it - guess).abs())).sum();
    answers.keys().map(error).fold(f64::MAX, f64::min)
}

#[test]
fn in_tic_tac_toe_the_bracket_holds_the_exact_sum_for_each_kind_of_label() {
    let of_winner = |moves: &[Move], turn: usize, result| {
        (result > 0).then(|| (turn, moves[turn].index() as i8))
    };
    let outcome = |_: &[Move], turn, result| (result != 0).then_some((turn + 1, result));
    let margin = |_: &[Move], turn, result| Some((turn + 1, result));
    let both = [Some(Side::Black), Some(Side::White)];

    let unequal = "games.black = 'orderly,epsilon=0.5'\ngames.alternate = true";
    for (keys, exact) in [
        (
            "rows = { label = 'move', side = 'winner' }",
            exact_ceiling(&[None], of_winner, likeliest),
        ),
        ("rows.label = 'outcome'", exact_ceiling(&[None], outcome, likeliest)),
        ("rows.label = 'margin'", exact_ceiling(&[None], margin, least_error)),
        (
            &format!("{unequal}\nrows = {{ label = 'square', side = 'winner' }}"),
            exact_ceiling(&both, of_winner, likeliest),
        ),
        (&format!("{unequal}\nrows.label = 'outcome'"), exact_ceiling(&both, outcome, likeliest)),
    ] {
        let folder = Folder::new();
        let lab = Lab::new().in_dir(folder.path(""));
        let lab = lab.with_player("orderly", "1", |_, moves| Ok(moves[..1].to_vec()));
        let config = format!(
            "ceiling = {{ decisions = 10000, playouts = 200 }}
             games.game = 'tictactoe'\ngames.count = 20000\n{keys}"
        );

        let (low, high) = bracket(&json!(lab.run(&Request::from_toml("c", config)).unwrap()), 0);
        assert!(low <= exact && exact <= high, "{keys}: {exact} is not in {low} to {high}");
        assert!(high - low < 0.04, "{keys}: {low} to {high}");
    }
}

#[test]
fn the_disc_counts_after_the_move_are_caught_although_no_feature_is_marked() {
    let folder = Folder::new();
    let request =
        Request::new("flip-study").only("turn-and-discs").model("logistic").set("play=false");
    let games = Lab::new().selfplay(&request).unwrap();

    // Features that claim to read only the history, and look the next move up in the games.
    let mut discs_after = HashMap::<Vec<usize>, [f64; 2]>::new();
    for moves in games.moves.chunks(games.width) {
        let (mut board, mut before) = (Board::new(Game::OTHELLO), Vec::new());
        for &square in moves {
            board.play(Move::from_index(square as usize).unwrap()).unwrap();
            let discs =
                [Side::White, Side::Black].map(|side| board.discs(side).count_ones().into());
            discs_after.insert(before.clone(), discs);
            before.insert(0, square as usize);
        }
    }
    let discs_after = Arc::new(discs_after);
    let peeking = |name, side: usize| {
        let discs_after = discs_after.clone();
        Feature::of_history(name, "", move |decision: &Decision| {
            let before = Vec::from_iter((1..).map_while(|lag| decision.earlier_move(lag)));
            Some(discs_after.get(&before)?[side])
        })
    };

    let lab = Lab::new().in_dir(folder.path(""));
    let lab = lab.with_feature(peeking("mine", 0)).with_feature(peeking("theirs", 1));
    let request = request.set("rows.features=turn,mine,theirs");
    let caught = lab.run(&request).unwrap();
    assert!(caught.results[1].leaks == ["ceiling"] && caught.winners.is_empty());
    assert!(
        folder.read(&format!("{}/report.md", caught.report.display())).contains("than the ceiling")
    );

    let missed = lab.run(&request.set("ceiling=false")).unwrap();
    assert!(missed.results[1].leaks.is_empty() && missed.winners.len() == 1);
}

#[test]
fn a_winner_is_placed_between_the_baseline_and_the_ceiling() {
    let folder = Folder::new();
    let run = "run winning-moves --set play=false --models logistic";
    let results = folder.json(run);
    let [baseline, test] = [0, 1].map(|nth| number(&results["results"][nth]["test"]));
    let (low, high) = bracket(&results, 0);

    let [least, most] = [high, low].map(|end| 100.0 * (test - baseline) / (end - baseline));
    let shown = folder.prose(run);
    assert!(shown.contains(&format!("has come {least:.0}% to {most:.0}% of the way")), "{shown}");
    let rerun = folder.json(&format!("run {}", word(&results["report"])));
    assert_eq!(bracket(&rerun, 0), (low, high));
}

#[test]
fn where_there_is_no_ceiling_the_report_says_why() {
    let folder = Folder::new();
    folder.text("match random random --games 40 --save games.txt");
    for (keys, why) in [
        ("games.files = ['games.txt']", "did not play these games"),
        ("games.count = 40\nrows.teacher = 'weights:swh'", "a teacher's answer"),
        ("games.count = 40\nrows.where = 'flips > 1'", "sees the move"),
        ("games = { game = 'stones', count = 40 }\nrows.per_game = 1", "per_game"),
    ] {
        folder.write("c.toml", format!("ceiling = true\n{keys}"));
        let (info, shown) =
            (&folder.json("run c.toml")["experiments"][0], folder.prose("run c.toml"));
        assert!(info["ceiling"].is_null() && word(&info["no_ceiling"]).contains(why), "{keys}");
        assert!(shown.contains("There is no ceiling") && shown.contains(why), "{shown}");
    }
    folder.fails("run winning-moves --set ceiling.playouts=1", &["ceiling.playouts", "from 2"]);
}

#[test]
fn a_candidate_valued_by_the_teacher_is_a_leak_and_one_valued_by_another_player_is_not() {
    let folder = Folder::new();
    let config = "games.count = 60\nmodels.tree = {}
        rows = { teacher = 'weights:swh', features = ['first'] }
        features = { first = 'candidate(1, regret)', regret.player = 'weights:swh' }";
    let leaks =
        |flags| folder.write("c.toml", config).run(&format!("c.toml {flags}"))[1]["leaks"].clone();
    assert_eq!(leaks(""), json!(["first"]));
    assert_eq!(leaks("--set features.regret.player=search:2"), json!([]));
}

#[test]
#[ignore = "slow"]
fn honest_features_come_half_way_to_the_ceiling_on_fresh_games() {
    let folder = Folder::new();
    let (low, _) = bracket(&folder.json("run near-ceiling"), 0);
    let fresh = &folder.json("confirm near-ceiling")["results"][1];
    assert!(number(&fresh["test_low"]) >= 0.350 && number(&fresh["test_high"]) < low, "{fresh}");
}

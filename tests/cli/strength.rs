//! Ratings, matches that stop early, and tree search.

use fliplab::{Lab, RatingRequest, Tensor, Tournament};
use serde_json::{Value, json};

use crate::folder::*;

fn rating(folder: &Folder, arguments: &str) -> Value {
    folder.json(&format!("rate {arguments}"))["ratings"][0].clone()
}

fn holds(rating: &Value, value: f64) -> bool {
    (number(&rating["low"])..=number(&rating["high"])).contains(&value)
}

#[test]
fn the_rungs_in_the_docs_are_rated_at_their_own_places() {
    let page = crate::project::files("docs/players.md").remove(0).1;
    let rungs = page.split("| Rung |").nth(1).unwrap().lines().skip(2).take(7);
    for cells in rungs.map(|line| Vec::from_iter(line.split(['|', '`']).map(str::trim))) {
        let (rung, place) = (cells[2], cells[4].replace(',', "").parse().unwrap());
        let rated = rating(&Folder::new(), &format!("{rung} --within 15"));
        assert_near(&rated["rating"], place, 25.0, rung);

        let is_itself = |met: &&Value| met["opponent"] == rung;
        assert_eq!(
            number(&items(&rated["rungs"]).iter().find(is_itself).unwrap()["rating"]),
            place
        );
    }
}

#[test]
fn a_rating_is_as_precise_as_asked_on_any_threads_and_spends_its_games_nearby() {
    let folder = Folder::new();
    let [one, two] = [1, 2].map(|n| rating(&folder, &format!("search:2,exact=0 --threads {n}")));
    assert_eq!(one, two);

    let [low, middle, high] = ["low", "rating", "high"].map(|field| number(&one[field]));
    assert!(middle - low <= 30.0 && high - middle <= 30.0, "{one}");
    let near =
        items(&one["rungs"]).iter().filter(|it| (number(&it["rating"]) - middle).abs() < 250.0);
    assert!(near.map(|rung| number(&rung["games"])).sum::<f64>() > 0.9 * number(&one["games"]));
    assert!(holds(&rating(&folder, "random"), 0.0));
}

#[test]
fn several_ratings_give_a_table_and_a_curve_and_what_cannot_be_rated_is_refused() {
    let folder = Folder::new();
    let table = folder.text("rate mcts:2 mcts:16 mcts:80 --within 60 --plot curve.svg");
    let figure = |line: &str| line.split_whitespace().nth(1).unwrap().parse::<i32>().unwrap();
    assert!(table.lines().skip(1).take(3).map(figure).is_sorted(), "{table}");
    assert!(folder.read("curve.svg").contains("mcts:80"));

    folder.fails("rate top3 --plot curve.svg", &["three or more"]);
    folder.fails("rate top3 --within 0", &["`within` must be from 5 to 400"]);
    folder.fails("rate engine:12 perfect", &["too large for `perfect`"]);
    let model = folder.run("tictactoe-trie --set play=false --set games.count=500").pop().unwrap();
    folder.fails(&format!("rate {}", word(&model["model_file"])), &["the ladder is for Othello"]);
    folder.fails("run tictactoe-trie --set play.rating=true", &["the ladder is for Othello"]);
}

#[test]
fn a_run_rates_its_models_as_the_command_does() {
    let folder = Folder::new();
    let run = "winning-moves --models logistic --set ceiling=false --set games.count=500 \
               --set play.games=20 --set play.rating=true --seeds 2";
    let results = folder.json(&format!("run {run}"));
    let entry = items(&results["results"]).last().unwrap();

    let mut alone =
        rating(&folder, &format!("{} --seed {}", word(&entry["model_file"]), entry["seed"]));
    alone["player"] = json!("logistic");
    assert_eq!(entry["rating"], alone);

    let rows = folder.table(&format!("{}/results.csv", word(&results["report"])));
    assert_eq!(rows.last().unwrap()["rating_low"].parse().ok(), alone["low"].as_f64());
    assert!(folder.prose(&format!("run {run}")).contains("On ladder 1, random has 0"));
}

#[test]
fn a_match_that_stops_when_clear_seldom_names_one_of_two_equals() {
    let play = |players: [&str; 2], seed| {
        let tournament = Tournament::new(players).games(400).seed(seed).until_clear();
        Lab::new().tournament(&tournament).unwrap().matches.remove(0)
    };
    assert!((0..100).filter(|&seed| play(["top3", "top3"], seed).winner.is_some()).count() <= 7);

    let uneven = play(["random", "weights:swh"], 1);
    assert!(uneven.winner.as_deref() == Some("weights:swh") && uneven.standing.games < 200);
}

#[test]
fn one_game_played_over_and_over_is_never_clear_and_a_round_robin_does_not_stop() {
    let folder = Folder::new();
    let repeated = folder.json("match mcts:400 top1 --random-plies 0 --games 100 --until-clear");
    assert!(repeated["winner"].is_null() && repeated["games"] == 100, "{repeated}");
    folder.fails("match top1 top2 top3 --until-clear", &["only a match of two"]);
}

#[test]
fn a_tree_search_takes_models_of_any_game_and_explores_only_in_self_play() {
    let folder = Folder::new();
    folder.write(
        "guides.toml",
        "games = { black = 'search:1,exact=0', white = 'search:1,exact=0', random_plies = 6 }
         models.logistic = {}
         [variants.value.rows]
         label = 'outcome'
         features = ['own_corners', 'opp_corners', 'own_mobility']
         [variants.moves.rows]
         label = 'move'
         features = ['own_corners_after', 'opp_mobility_after']",
    );
    let entries = folder.run("guides.toml");
    let [value, moves] =
        ["value", "moves"].map(|name| word(&entry(&entries, name, "logistic")["model_file"]));

    for guide in [format!("eval=model:{value}"), format!("prior=model:{moves}")] {
        let played = folder.json(&format!("match mcts:8,{guide} mcts:8 --games 200"));
        assert!(number(&played["low"]) > 0.5, "{played}");
    }
    folder.fails(&format!("match mcts:8,eval=model:{moves} random"), &["`prior`"]);
    folder.fails("match mcts:1000001 random", &["from 1 to 1000000"]);

    let duplicates = |player: &str| {
        folder.write(
            "own.toml",
            format!("games = {{ black = '{player}', white = '{player}', count = 50 }}"),
        );
        let made = folder.json("generate own.toml");
        folder.json(&format!("inspect {}", word(&made["datasets"][0]["path"])))["duplicates"]
            .clone()
    };
    assert_eq!([duplicates("mcts:8"), duplicates("mcts:8,temperature=0")], [0, 49]);
}

/// A dataset's hash covers the name `mcts:N`, and not its code.
#[test]
fn a_tree_search_plays_the_same_games_for_ever_on_any_kernel() {
    for kernel in ["", "portable"] {
        let folder = Folder::new();
        folder.write(
            "own.toml",
            "games = { black = 'mcts:40', white = 'mcts:9,eval=weights:swh', count = 40 }",
        );
        let made =
            folder.command("generate own.toml --json").env("FLIPLAB_KERNEL", kernel).output();
        let made: Value = serde_json::from_str(&printed(made.unwrap())).unwrap();
        assert_eq!(made["datasets"][0]["hash"], "d977665710c5a8a8f1f639fab10e4d91");
    }
}

#[test]
fn trees_that_would_not_fit_are_refused() {
    let mut command = Folder::new().command("match mcts:1000000 random --threads 8");
    let output = command.current_dir(PROJECT).env("FLIPLAB_MEMORY_MB", "500").output().unwrap();
    refused(&output, &["the trees of this search", "fewer simulations"]);
}

#[test]
fn a_programs_network_plays_and_is_rated() {
    // It likes the corners, and thinks that they decide the game.
    let predict = |planes: Tensor| {
        let (count, corners) = (planes.shape[0], [0, 7, 56, 63]);
        let logits = (0..count * 64).map(|at| f32::from(corners.contains(&(at % 64))));
        let lead = |board: &[f32]| corners.map(|at| board[at] - board[64 + at]).iter().sum::<f32>();
        let values = planes.values.chunks(192).map(|board| lead(board) / 4.0);
        let logits = Tensor { shape: vec![count, 64], values: logits.collect() };
        Ok((logits, Tensor { shape: vec![count], values: values.collect() }))
    };
    let lab = Lab::new().with_network("corners", "1", predict);
    let request = RatingRequest::new(["corners", "mcts:32,eval=corners"]).within(40.0);
    let [alone, searching] = lab.rate(&request).unwrap().ratings.try_into().unwrap();
    assert!(alone.low > Some(0.0) && searching.low > alone.high);
}

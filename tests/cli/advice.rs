//! A player as a feature.

use crate::engine::{GAME, values};
use crate::folder::*;

const STORED: &str = "datasets/*/opinions-*/rows/*.parquet";

#[test]
fn each_aspect_is_what_analyse_says_of_the_move() {
    let config = "games.files = ['game.txt']
        rows = { label = 'move', features = ['regret', 'worth', 'place', 'top', 'before'] }
        [features]
        regret = { player = 'engine:2' }
        worth = { player = 'engine:2', of = 'value' }
        place = { player = 'engine:2', of = 'rank' }
        top = { player = { kind = 'engine', depth = 2 }, of = 'best' }
        before = 'if(turn > 0, lag(worth, 1), 0)'";
    let folder = Folder::new();
    folder
        .write("game.txt", GAME)
        .write("c.toml", config)
        .text("rows c.toml --set split.test=0 --to rows.csv");
    let (rows, said) = (folder.table("rows.csv"), values(&folder, "engine:2"));

    assert_eq!(rows.len(), said.iter().map(Vec::len).sum::<usize>());
    for row in rows {
        let cell = |name: &str| row[name].parse::<f64>().unwrap();
        let (turn, square) = (cell("turn") as usize, cell("square") as u8);
        let of = |turn: usize, name: &str| said[turn].iter().find(|own| own.0 == name).unwrap().1;

        let value = of(turn, &format!("{}{}", char::from(b'a' + square % 8), square / 8 + 1));
        let better = Vec::from_iter(said[turn].iter().map(|own| own.1).filter(|&own| own > value));
        let best = better.iter().copied().fold(value, f64::max);
        let before = turn.checked_sub(1).map_or(0.0, |then| of(then, &GAME[2 * then..][..2]));
        assert_eq!(
            ["regret", "worth", "place", "top", "before"].map(cell),
            [best - value, value, better.len() as f64, best, before]
        );
    }
    assert_eq!(folder.find(STORED).len(), 1);
}

#[test]
fn a_player_is_asked_once_for_all_variants_epochs_and_runs() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    let config = "games.count = 30
        rows.label = 'move'
        features = { sparse = { player = 'lowest', of = 'buckets' }, dense = { player = 'lowest' } }
        variants.sparse = { rows.features = ['sparse'], models.sgd.epochs = 3 }
        variants.dense = { rows.features = ['dense'], models.logistic = {} }";
    let (folder, asked) = (Folder::new(), Arc::new(AtomicUsize::new(0)));
    let counter = asked.clone();
    let lab = fliplab::Lab::new().in_dir(folder.write("c.toml", config).path(""));
    let lab = lab.with_player("lowest", "1", move |_, moves| {
        counter.fetch_add(1, Ordering::SeqCst);
        Ok(moves[..1].to_vec())
    });
    let run = || {
        let _ = std::fs::remove_dir_all(folder.path("reports"));
        lab.run(&fliplab::Request::new(folder.path("c.toml").to_str().unwrap())).unwrap();
        asked.swap(0, Ordering::SeqCst) as f64
    };

    let first = run();
    let decisions = number(&folder.json("inspect datasets/othello-*")["moves"]);
    assert_eq!((first, run()), (decisions, 0.0));

    std::fs::write(&folder.find(STORED)[0], "damaged").unwrap();
    assert_eq!(run(), decisions);

    std::fs::remove_dir_all(folder.path("reports")).unwrap();
    folder.text("clean --yes");
    assert!(folder.find("datasets/othello-*").is_empty());
}

#[test]
fn a_model_of_a_players_values_learns_its_moves_and_plays_with_that_players_file() {
    let config = "games = { black = 'weights:own.wpc', white = 'weights:own.wpc', \
        count = 50, random_plies = 4 }
        features.regret = { player = 'weights:own.wpc', of = 'buckets' }
        rows = { label = 'move', features = ['regret'], where = 'turn >= 4' }
        models.sgd = {}";
    let weights =
        |power: u32| String::from_iter((0..64u32).map(|at| format!("{} ", at.pow(power) % 101)));
    let folder = Folder::new();
    folder.write("sub/own.wpc", weights(3)).write("sub/c.toml", config);

    let fit = folder.run("sub/c.toml").remove(1);
    assert!(number(&fit["test"]) > 0.97, "{fit}");
    let play = format!("match model:{} random --games 2", word(&fit["model_file"]));
    folder.text(&play);

    folder
        .write("sub/own.wpc", weights(2))
        .fails(&play, &["a feature reads", "own.wpc, which has changed"]);
}

#[test]
fn a_wrong_player_names_its_line_and_none_starts_a_program_unasked() {
    let folder = Folder::new();
    for (definition, cause) in [
        ("{ player = 'engin:3' }", "unknown player `engin`"),
        ("{ player = 'engine:13' }", "`depth` must be from 1 to 12"),
        ("{ player = 'engine:1', of = 'los' }", "did you mean `loss`?"),
        ("{ plaier = 'engine:1' }", "did you mean `player`?"),
        ("{ player = 'nboard:touch started' }", "--allow-exec"),
    ] {
        let rows = "rows = { label = 'move', features = ['own'] }";
        let config = format!("{rows}\nfeatures.own = {definition}\ngames.count = 10");
        folder.write("c.toml", config).fails("run c.toml", &[cause, "c.toml:2"]);
    }
    assert!(!folder.path("started").exists());
}

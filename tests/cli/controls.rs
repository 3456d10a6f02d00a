//! Two controls for each label, split, source and learner: labels that are pure luck give `chance`,
//! and a planted signal is found.

use serde_json::Value;

use crate::folder::*;
use crate::tables::{READS_TABLE, csv, noise, signal};

const MODELS: &str = "
    models.logistic = {}
    models.svc = {}
    models.tree = { max_depth = 6 }
    models.tuned = { kind = 'tree', tune.max_depth = [2, 6] }
    models.forest = { n_estimators = 5, max_depth = 6 }
    models.knn = { k = 15 }
    models.mlp = { layers = [16], steps = 1500, rate = 0.5 }
";

const BY_GAME: &str = "variants.holdout = {}\nvariants.folds.split.folds = 3\n";
const BY_ROW: &str = "variants.by-row.split.by = 'row'\n";

const SWH: &str = "features.swh = [1, -0.25, 0.1, 0.05, -0.25, 0.01, 0.01, 0.05, 0.02, 0.01]\n";

/// The fits of a config, without the baselines.
fn fits(folder: &Folder, config: &str) -> Vec<Value> {
    let mut fits = folder.write("c.toml", config).run("c.toml");
    fits.retain(|fit| fit["model"] != "majority");
    fits
}

fn other_than(verdict: &str, fits: &[Value]) -> Vec<String> {
    let others = fits.iter().filter(|fit| fit["verdict"] != verdict);
    others
        .map(|fit| format!("{} in {}: {}", fit["model"], fit["experiment"], fit["test"]))
        .collect()
}

/// One false verdict in twenty is allowed for.
#[track_caller]
fn assert_chance(fits: &[Value]) {
    let alarms = other_than("chance", fits);
    assert!(!fits.is_empty() && 20 * alarms.len() <= fits.len(), "{alarms:#?}");
}

#[track_caller]
fn assert_found(fits: &[Value]) {
    let missed = other_than("above", fits);
    assert!(!fits.is_empty() && missed.is_empty(), "{missed:#?}");
}

/// Every learner and split on some games.
fn of_games(folder: &Folder, games: &str, rows: &str) -> Vec<Value> {
    // An outcome split by row is a leak.
    let by_row = if rows.contains("outcome") { "" } else { BY_ROW };
    fits(folder, &format!("{games}\n{rows}\nmodels.sgd = {{}}{MODELS}{BY_GAME}{by_row}"))
}

fn of_self_play(game: &str, player: &str, count: usize, rows: &str) -> Vec<Value> {
    let players = format!("black = '{player}', white = '{player}'");
    of_games(
        &Folder::new(),
        &format!("games = {{ game = '{game}', {players}, count = {count} }}"),
        rows,
    )
}

/// A player's games against itself, both as self-play and from files.
fn of_othello(player: &str, count: usize, rows: &str) -> Vec<Value> {
    let folder = Folder::new();
    for (seed, file) in [(1, "early.txt"), (2, "late.txt")] {
        folder
            .text(&format!("match {player} {player} --games {count} --seed {seed} --save {file}"));
    }

    let files = "games.files = ['early.txt']\nvariants.by-file.split.test_files = ['late.txt']";
    [of_self_play("othello", player, count, rows), of_games(&folder, files, rows)].concat()
}

const STRONG: &str = "weights:swh,epsilon=0.3";

#[test]
fn the_rank_is_told_only_where_the_player_has_a_preference() {
    let rows = "rows = { label = 'rank', features = ['candidate_squares'] }";
    assert_chance(&of_othello("random", 100, rows));
    assert_found(&of_othello(STRONG, 100, rows));
}

#[test]
#[ignore = "slow"]
fn the_move_is_told_only_where_the_player_has_a_preference() {
    let rows = "rows = { label = 'move', features = ['turn', 'gain'] }\nmodels.ridge = {}";
    let rows = format!("{SWH}features.gain = 'swh_after - swh'\n{rows}");
    assert_chance(&of_othello("random", 40, &rows));
    assert_found(&of_othello(STRONG, 40, &rows));
}

#[test]
fn the_square_is_told_only_where_the_player_has_a_preference() {
    let rows = "rows = { label = 'square', features = ['squares'] }";
    assert_chance(&of_self_play("tictactoe", "random", 1000, rows));
    assert_found(&of_self_play("tictactoe", "perfect,epsilon=0.1", 1000, rows));
}

#[test]
fn the_outcome_is_told_only_by_a_feature_that_bears_on_it() {
    let rows = |side: &str, feature: &str| {
        format!(
            "{SWH}features.x = '{feature}'
             rows = {{ label = 'outcome', side = '{side}', features = ['x'] }}"
        )
    };
    // A later turn would show whether someone has passed, and that does bear on it.
    let mut blind = of_othello("random", 400, &rows("black", "min(turn, 20)"));
    // Black loses more often than it wins, so a model of noise is truly below the baseline.
    blind.retain(|fit| fit["verdict"] != "below");
    assert_chance(&blind);

    assert_found(&of_othello(STRONG, 400, &rows("both", "swh_after")));
}

#[test]
fn a_tables_class_is_told_only_where_it_follows_from_the_columns() {
    let run = |rows: &[_]| {
        let config = format!("{READS_TABLE}{BY_GAME}{BY_ROW}variants.groups.table.group = 'g'");
        fits(Folder::new().write("t.csv", csv(rows, 101)), &(config + MODELS))
    };
    assert_chance(&run(&noise(600, 1)));
    assert_found(&run(&signal(600, 1)));
}

#[test]
fn the_learners_of_whole_games_find_nothing_in_random_moves() {
    let config = "games.count = 150\nrows.features = ['turn']
        models.trie = {}\nmodels.ga = { population = 20, elites = 2, games = 4, generations = 2 }
        sweep = { 'rows.label' = ['rank', 'move', 'square'], 'split.folds' = [2, 5] }";
    assert_chance(&fits(&Folder::new(), config));
}

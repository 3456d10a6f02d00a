//! `results.csv`: one line for each experiment, model and seed.

use indexmap::IndexSet;

use super::{opponents, plain};
use crate::disk;
use crate::experiment::Results;
use crate::text::csv_line;

/// These have the names and the values that they have in `results.json`.
const FIELDS: [&str; 18] = [
    "experiment",
    "model",
    "seed",
    "metric",
    "train",
    "test",
    "test_low",
    "test_high",
    "train_rows",
    "test_rows",
    "verdict",
    "p_value",
    "detectable",
    "log_loss",
    "top3",
    "leaks",
    "dataset",
    "model_file",
];
const EXACT: [&str; 3] = ["lost_lines_first", "lost_lines_second", "score_against_random"];
const PLAY: [&str; 5] = ["games", "score", "low", "high", "elo"];

pub(super) fn csv(results: &Results) -> String {
    let opponents = opponents(&results.summary);
    let swept: IndexSet<&String> = results.experiments.iter().flat_map(|experiment| experiment.sweep.keys()).collect();
    let exact = if results.results.iter().any(|entry| entry.exact.is_some()) { &EXACT[..] } else { &[] };
    let header = FIELDS.iter().chain(exact).map(|&name| name.to_owned()).chain(swept.iter().map(|&key| key.clone()));
    let mut text = csv_line(
        header.chain(opponents.iter().flat_map(|opponent| PLAY.map(|field| format!("{field}_vs_{opponent}")))),
    );
    for entry in &results.results {
        let fields = disk::json(entry);
        let experiment = results.experiments.iter().find(|experiment| experiment.name == entry.experiment);
        let point = |key: &String| experiment?.sweep.get(key).map(plain);
        let mut cells: Vec<String> = FIELDS.iter().map(|field| plain(&fields[field])).collect();
        cells.extend(exact.iter().map(|field| plain(&fields["exact"][field])));
        cells.extend(swept.iter().map(|key| point(key).unwrap_or_default()));
        for &opponent in &opponents {
            let play = disk::json(&entry.play.iter().find(|play| play.opponent == opponent));
            cells.extend(PLAY.map(|field| plain(&play[field])));
        }
        text += &csv_line(cells);
    }
    text
}

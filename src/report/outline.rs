//! Which sections a report has, and in what order.

use super::document::{Block, Section};
use super::table::Table;
use super::{details, listings, plots, terminal, tuning};
use crate::experiment::Results;
use crate::score::Metric;

const LOST: &str = "Each is the shortest. To see what the model thought of its moves, run: fliplab \
    analyse MOVES --with FILE";

const COULD_SEE: &str = "A verdict of chance comes with the gain that the run could see: one that \
    it would find four times in five.";
const PAIRED: &str = "Differences in test scores, paired by game or by seed, and Holm-corrected \
    within each family.";

/// The scores that have intervals.
const TESTED: [Metric; 2] = [Metric::Accuracy, Metric::Mae];

/// A table with more rows than this is folded away.
const LONG: usize = 12;

pub(super) fn sections(results: &Results) -> Vec<Section> {
    let text = |text: &str| Some(Block::Text(text.to_owned()));
    let table = |table: Table| (!table.rows.is_empty()).then(|| Block::Table(table.trimmed()));
    let figures = |figures: Vec<_>| (!figures.is_empty()).then_some(Block::Figures(figures));
    let mut sections = Vec::new();

    // A section that would have nothing but its notes is left out.
    let mut add = |title: &str, folded, blocks: Vec<Option<Block>>| {
        let blocks: Vec<Block> = blocks.into_iter().flatten().collect();
        if blocks.iter().any(|block| !matches!(block, Block::Text(_))) {
            sections.push(Section { title: title.to_owned(), folded, blocks });
        }
    };

    let (overview, legend) = (terminal::overview(results), terminal::legend(results));
    let scatters = TESTED.into_iter().flat_map(|metric| plots::scatters(results, metric));
    let charts = plots::sweeps(results).into_iter().chain(scatters).collect();
    let large = results.summary.len() > LONG;
    let title = match TESTED.map(|metric| results.has(metric)) {
        [true, true] => "Accuracy and error",
        [false, true] => "Error",
        [_, false] => "Accuracy",
    };
    let [accuracies, errors] = TESTED.map(|metric| plots::scores(results, metric));
    add(title, false, vec![accuracies, errors, table(overview), text(&legend)]);
    add("Error by turn", large, vec![table(listings::errors_by_turn(results))]);

    let (choices, trials) = (tuning::choices(results), tuning::figures(results));
    add("Tuning", false, vec![table(choices), text(tuning::NOTE), figures(trials)]);
    add("At a glance", false, vec![figures(charts)]);
    let (exact, lost) = (listings::exact(results), listings::lost_lines(results));
    add("Playing strength", false, vec![plots::strength(results), table(exact)]);
    add("A line that each can lose", false, vec![table(lost), text(LOST)]);
    add("Every score", large, vec![table(listings::scores(results)), text(COULD_SEE)]);

    add("Every match", large, vec![table(listings::matches(results))]);
    add("Beside the published scores", large, vec![table(listings::published(results))]);
    add(
        "Paired comparisons",
        results.comparisons.len() > LONG,
        vec![text(PAIRED), table(listings::comparisons(results))],
    );

    if !results.failures.is_empty() {
        let blocks = results.failures.iter().cloned().map(Block::Text).collect();
        sections.push(Section { title: "Failures".into(), folded: false, blocks });
    }

    sections.extend(details::sections(results));
    let blocks = vec![
        Block::Text(format!(
            "Made by fliplab {}. The folder's config.toml has every setting.",
            results.version
        )),
        Block::Command(format!("fliplab run {}/config.toml", results.report.display())),
    ];

    sections.push(Section { title: "Run it again".into(), folded: false, blocks });
    sections
}

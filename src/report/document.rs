//! The report as sections of text, tables and figures, which Markdown and HTML both render.

use super::table::{Cell, Table};
use super::{details, listings, plots, terminal};
use crate::experiment::Results;
use crate::learn::Series;

pub(super) struct Section {
    pub(super) title: String,
    /// Whether a page shows only its title until it is opened.
    pub(super) folded: bool,
    pub(super) blocks: Vec<Block>,
}

pub(super) enum Block {
    Text(String),
    Command(String),
    Table(Table),
    /// Scores with their intervals. The text says what the line that they are drawn against is.
    Intervals(&'static str, Vec<Panel>),
    /// Figures with their titles.
    Figures(Vec<(String, Figure)>),
}

pub(super) enum Figure {
    Chart(Chart),
    Table(Table),
    Board(Vec<f64>),
    Outline(Vec<String>),
}

pub(super) struct Chart {
    pub(super) x: String,
    pub(super) y: String,
    pub(super) series: Vec<Series>,
    pub(super) style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Lines,
    Dots,
    /// Dots, with the line on which x equals y.
    Diagonal,
}

pub(super) struct Panel {
    pub(super) title: Cell,
    pub(super) reference: f64,
    /// A name, its score, and the ends of the interval.
    pub(super) rows: Vec<(Cell, [f64; 3])>,
}

const COULD_SEE: &str =
    "A verdict of chance comes with the gain that the run could see: one that it would find four times in five.";
const PAIRED: &str = "Differences in test accuracy, paired by game or by seed, and Holm-corrected within each family.";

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
    let charts = plots::sweeps(results).into_iter().chain(plots::scatters(results)).collect();
    let large = results.summary.len() > LONG;
    add("Accuracy", false, vec![plots::accuracy(results), table(overview), text(&legend)]);
    add("At a glance", false, vec![figures(charts)]);
    add("Playing strength", false, vec![plots::strength(results), table(listings::exact(results))]);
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
        Block::Text(format!("Made by fliplab {}. The folder's config.toml has every setting.", results.version)),
        Block::Command(format!("fliplab run {}/config.toml", results.report.display())),
    ];
    sections.push(Section { title: "Run it again".into(), folded: false, blocks });
    sections
}

//! The report as sections of text, tables and figures, which Markdown and HTML both render.

use indexmap::IndexSet;

use super::draw::{self, Chart, HeatMap, IntervalPlot, Picture};
use super::mistakes::Mistakes;
use super::table::Table;

pub(super) struct Section {
    pub(super) title: String,
    /// Whether a page shows only its title until it is opened.
    pub(super) folded: bool,
    pub(super) blocks: Vec<Block>,
}

pub(super) enum Block {
    /// Prose, with names between backticks.
    Text(String),
    /// Prose about a command, which a page of the lab leaves out.
    CliText(String),
    /// The command that runs it again.
    Command(String),
    Table(Table),
    Figures(Vec<Titled>),
}

pub(super) type Titled = (String, Figure);

pub(super) enum Figure {
    Chart(Chart),
    HeatMap(HeatMap),
    Intervals(IntervalPlot),
    /// A number for each square.
    Weights(Vec<f64>),
    Mistakes(Mistakes),
    Table(Table),
    Outline(Vec<String>),
}

impl Figure {
    /// `None` for a table or an outline. Each of `models` keeps its colour from chart to chart.
    pub(super) fn picture(&self, models: &IndexSet<&str>) -> Option<Picture> {
        Some(match self {
            Self::Chart(chart) => chart.draw(models),
            Self::HeatMap(map) => map.draw(),
            Self::Intervals(plot) => plot.draw(),
            Self::Weights(values) => draw::weights(values),
            Self::Mistakes(mistakes) => Picture::row(mistakes.pictures().map(|(_, drawn)| drawn)),
            Self::Table(_) | Self::Outline(_) => return None,
        })
    }
}

/// Splits a text at its backticks. Each piece comes with whether it is a name.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split('`').zip([false, true].into_iter().cycle())
}

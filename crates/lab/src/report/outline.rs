//! Which sections a report has, and in what order.

use fliplab_learn::score::Metric;

use super::breakdown::{self, BreakdownView};
use super::details::Shown;
use super::document::{Block, Section, Titled};
use super::main_tables::main_tables;
use super::plots::Scatter;
use super::ranking::{PAGE_ROWS, TERMINAL_ROWS, featured, leaders};
use super::sweeps::Sweep;
use super::table::Table;
use super::views::ExperimentView;
use super::{curves, details, listings, mistakes, overview, plots, ratings, tuning};
use crate::experiment::{Results, Summary};

const SWEEP: &str = "Except on a learning curve, the point that gains most over its baseline is \
    labelled or framed, if it is surely better than another. Any bars are 95% intervals.";
const SCORES: &str =
    "Panels of one kind have one scale. Green beats the baseline, and red is worse.";
const STRENGTH: &str = "Each is the score over both colours. Its 95% interval is not corrected \
    for the number of matches.";
const ANALYSE: &str =
    "To see what the model thought of its moves, run `fliplab analyse MOVES --with FILE`.";
const VERDICTS: &str = "A verdict compares a model with the baseline game by game, and allows \
    for luck among the models of its experiment. Beside chance stands the gain that the run could \
    see: one that it would find four times in five.";
const PAIRED: &str = "Differences in test scores, paired by game or by seed. Each p allows for \
    the other pairs of its experiment or its model, but not for the whole table, so among many \
    rows a few may owe their verdict to luck.";

/// The metrics that have intervals.
const TESTED: [Metric; 2] = [Metric::Accuracy, Metric::Mae];

/// A table with more rows than this is folded away.
const MAX_OPEN_ROWS: usize = 12;

pub(super) fn sections(results: &Results) -> Vec<Section> {
    let mut outline = Outline { results, featured: featured(results), sections: Vec::new() };
    outline.add("Results", false, main_tables(results, PAGE_ROWS).into_iter().map(table));
    outline.add_highlights();
    outline.add_models();
    outline.add_listings();
    outline.add_details();

    let Results { version, report, .. } = results;
    let blocks = vec![
        Block::Text(format!("Made by fliplab {version}. `config.toml` has every setting.")),
        Block::Command(format!("fliplab run {}/config.toml", report.display())),
    ];
    outline.sections.push(Section { title: "Run it again".into(), folded: false, blocks });
    outline.sections
}

fn text(text: &str) -> Option<Block> {
    Some(Block::Text(text.to_owned()))
}

fn cli_text(text: &str) -> Option<Block> {
    Some(Block::CliText(text.to_owned()))
}

fn table(table: Table) -> Option<Block> {
    (!table.rows.is_empty()).then(|| Block::Table(table.trimmed()))
}

fn figures(figures: impl IntoIterator<Item = Titled>) -> Option<Block> {
    Some(Vec::from_iter(figures)).filter(|all| !all.is_empty()).map(Block::Figures)
}

struct Outline<'a> {
    results: &'a Results,
    featured: Vec<ExperimentView<'a>>,
    sections: Vec<Section>,
}

impl Outline<'_> {
    /// A section that would have nothing but its notes is left out.
    fn add(&mut self, title: &str, folded: bool, blocks: impl IntoIterator<Item = Option<Block>>) {
        let blocks = Vec::from_iter(blocks.into_iter().flatten());
        if blocks.iter().any(|block| matches!(block, Block::Table(_) | Block::Figures(_))) {
            self.sections.push(Section { title: title.to_owned(), folded, blocks });
        }
    }

    /// The sections that only some runs have. They come early, being the point of those runs.
    fn add_highlights(&mut self) {
        let results = self.results;
        let views = BreakdownView::all(results);
        let mut blocks = vec![figures(views.iter().filter_map(BreakdownView::plot))];
        for view in &views {
            blocks.extend([text(&view.sentence()), table(view.table())]);
        }
        self.add("Breakdown", false, blocks.into_iter().chain([text(breakdown::NOTE)]));

        let sweeps = Sweep::all(results);
        let mut blocks = vec![figures(sweeps.iter().flat_map(Sweep::figures)), text(SWEEP)];
        blocks.extend(sweeps.iter().map(|sweep| sweep.constants().map(Block::Text)));
        self.add("The sweep", false, blocks);

        let has_published = results.summary.iter().any(|fit| fit.published.is_some());

        // In a replication, learning by play is only a baseline, so its curves stay in the details.
        let leaders = Vec::from_iter(leaders(results, TERMINAL_ROWS).iter().map(|row| row.fit));
        let learners = leaders.iter().filter(|_| !has_published);
        let curves = learners.flat_map(|fit| curves::learning(results, fit));
        self.add("Learning by play", false, [figures(curves)]);

        let errors = listings::errors_by_turn(results, &self.featured);
        self.add("Error by turn", false, [figures(self.errors_by_turn(&leaders)), table(errors)]);

        let trials = tuning::figures(results, &self.featured);
        let choices = tuning::choices(results);
        self.add("Tuning", false, [figures(trials), table(choices), text(tuning::NOTE)]);
    }

    /// The errors of the leaders that predict a number, beside the baseline of the first.
    fn errors_by_turn(&self, leaders: &[&Summary]) -> Option<Titled> {
        let fits = Vec::from_iter(leaders.iter().copied().filter(|fit| fit.metric == Metric::Mae));
        let first = fits.first()?;
        let baseline = self.results.summary.iter().find(|fit| fit.experiment == first.experiment);
        curves::by_turn(self.results, &Vec::from_iter(baseline.into_iter().chain(fits)))
    }

    fn scatters(&self) -> [Scatter<'_>; 2] {
        TESTED.map(|metric| Scatter { results: self.results, points: &self.featured, metric })
    }

    fn add_models(&mut self) {
        let results = self.results;
        let panels = TESTED.into_iter().flat_map(|metric| plots::scores(&self.featured, metric));
        let panels = figures(panels);
        let note = panels.as_ref().and_then(|_| text(SCORES));
        self.add("Test scores", false, [panels, note]);

        let (panels, exact) = (plots::strength(results, &self.featured), listings::exact(results));
        let note = text(STRENGTH).filter(|_| !panels.is_empty());
        self.add("Playing strength", false, [figures(panels), note, table(exact)]);

        let ratings = figures(plots::ratings(&self.featured));
        self.add("Ratings", false, [ratings, Some(Block::Text(ratings::scale_note()))]);

        let lost = listings::lost_lines(results);
        let blocks = [table(lost), text("Each is the shortest."), cli_text(ANALYSE)];
        self.add("A line that each can lose", false, blocks);

        let leaders = leaders(results, PAGE_ROWS);
        let boards = leaders.iter().find_map(|ranked| mistakes::figure(results, ranked.fit));
        let blocks = [figures(boards), text(mistakes::NOTE), cli_text(mistakes::CLI_NOTE)];
        self.add("Mistakes", false, blocks);

        let scatters = self.scatters().map(|scatter| scatter.against_test());
        self.add("Train, test and play", false, [figures(scatters.into_iter().flatten())]);
    }

    fn add_listings(&mut self) {
        let results = self.results;
        let listing = |all: Table| table(all.condensed());
        let is_large = results.summary.len() > MAX_OPEN_ROWS;
        self.add("Beside the published scores", is_large, [table(overview::published(results))]);
        self.add("Every score", is_large, [listing(listings::scores(results)), text(VERDICTS)]);
        self.add("Every match", is_large, [listing(listings::matches(results))]);

        let comparisons = [text(PAIRED), table(listings::comparisons(results))];
        self.add("Paired comparisons", results.comparisons.len() > MAX_OPEN_ROWS, comparisons);

        if !results.failures.is_empty() {
            let blocks = results.failures.iter().cloned().map(Block::Text).collect();
            self.sections.push(Section { title: "Failures".into(), folded: false, blocks });
        }
    }

    fn add_details(&mut self) {
        let mut shown = Shown::default();
        for block in self.sections.iter().flat_map(|section| &section.blocks) {
            if let Block::Figures(figures) = block {
                shown.titles.extend(figures.iter().map(|(title, _)| title.clone()));
            }
        }
        for &view in &self.featured {
            self.sections.push(details::section(self.results, view, &mut shown));
        }
    }
}

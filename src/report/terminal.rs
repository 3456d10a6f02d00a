//! The compact table, experiments down and models across, and the finding in words.

use indexmap::IndexSet;

use super::figures::{elo, score, share};
use super::findings::findings;
use super::table::{Cell, Table, Tone, WIDTH};
use super::views::opponents;
use crate::experiment::{Results, Summary};
use crate::score::{Metric, Verdict};
use crate::text::{count, printable, wrap};

pub(crate) fn terminal(results: &Results, dir: &std::path::Path) -> String {
    let title =
        results.about.as_ref().map_or(results.name.clone(), |about| format!("{}: {}", results.name, about.trim()));
    let path = dir.join(&results.report).join("report.html");
    let findings: String = findings(results).iter().map(|sentence| wrap(sentence, WIDTH)).collect();
    format!(
        "{}\n{}\n{}\n{findings}Report: {}\n",
        wrap(&title, WIDTH),
        overview(results).text(),
        wrap(&legend(results), WIDTH),
        printable(&path.display().to_string())
    )
}

pub(super) fn overview(results: &Results) -> Table {
    let models = results.models();
    let mut table = Table::new(1, ["experiment", "±"].into_iter().chain(models.iter().copied()));
    let faint = |text: String| Cell(text, Tone::Faint);
    for summaries in results.by_experiment() {
        // Each experiment has its test scores, and below them those other lines that have a figure.
        let mut line = |name: Cell, margin: Option<f64>, figure: &dyn Fn(&Summary) -> Option<Cell>| {
            let cell = |model: &&str| figure(summaries.iter().find(|summary| summary.model == *model)?);
            let cells: Vec<Cell> = models.iter().map(|model| cell(model).unwrap_or_default()).collect();
            if cells.iter().any(|cell| !cell.0.is_empty()) || !name.0.starts_with(' ') {
                table.row([name, faint(margin.map(share).unwrap_or_default())].into_iter().chain(cells));
            }
        };
        let widest = |width: &dyn Fn(&Summary) -> Option<f64>| {
            summaries.iter().filter_map(width).reduce(f64::max).map(|width| width / 2.0)
        };
        line(summaries[0].title(), widest(&|summary| Some(summary.test_high? - summary.test_low?)), &|summary| {
            Some(test(summary))
        });
        line(faint("  train".into()), None, &|summary| Some(faint(score(summary.train, summary.metric))));
        line(faint("  top 3".into()), None, &|summary| summary.top3.map(share).map(faint));
        if results.matches().next().is_none() {
            line(faint("  published test".into()), None, &|summary| {
                Some(faint(score(summary.published?.test, summary.metric)))
            });
        }
        for opponent in opponents(summaries) {
            let margin = widest(&|summary| summary.against(opponent).map(|standing| standing.high - standing.low));
            line(faint(format!("  vs {opponent}")), margin, &|summary| {
                Some(share(summary.against(opponent)?.score).into())
            });
            if results.experiments.len() == 1 {
                line(faint("    Elo".into()), None, &|summary| Some(faint(elo(summary.against(opponent)?.elo))));
            }
        }
        line(faint("  lines lost, first".into()), None, &|summary| {
            Some(count(summary.exact.as_ref()?.lost_lines_first).into())
        });
        line(faint("  lines lost, second".into()), None, &|summary| {
            Some(count(summary.exact.as_ref()?.lost_lines_second).into())
        });
    }
    table.trimmed()
}

/// The test score, with the mark of its verdict.
fn test(summary: &Summary) -> Cell {
    let mark = match summary.verdict {
        Some(Verdict::Above) => "▲",
        Some(Verdict::Below) => "▼",
        _ => "",
    };
    Cell(mark.to_owned() + &score(summary.test, summary.metric), summary.tone())
}

pub(super) fn legend(results: &Results) -> String {
    let regressions: IndexSet<&str> = results
        .summary
        .iter()
        .filter(|summary| summary.metric == Metric::R2)
        .map(|summary| summary.model.as_str())
        .collect();
    let r2 = if regressions.is_empty() {
        String::new()
    } else {
        format!(" (R² for {})", Vec::from_iter(regressions).join(", "))
    };
    let any = |has: fn(&Summary) -> bool| results.summary.iter().any(has);
    let mut legend = if any(|summary| summary.verdict.is_some()) {
        format!("Test accuracy{r2}; ▲ above and ▼ below the baseline.")
    } else if any(|summary| summary.test.is_some()) {
        "Test R².".to_owned()
    } else {
        "Nothing was held out for testing.".to_owned()
    };
    if any(|summary| !summary.play.is_empty()) {
        legend += " vs: the score in play.";
    }
    if any(|summary| summary.test_low.is_some() || !summary.play.is_empty()) {
        legend += " ±: the row's widest 95% interval.";
    }
    if let Some(seeds @ 2..) = results.summary.iter().map(|summary| summary.seeds).max() {
        legend += &format!(" Means of {seeds} seeds.");
    }
    legend
}

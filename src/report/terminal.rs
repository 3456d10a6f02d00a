//! The compact table, experiments down and models across, and the finding in words.

use indexmap::IndexSet;

use super::findings::findings;
use super::marked;
use super::table::{Cell, Table, Tone, WIDTH, score, share};
use crate::experiment::{Results, Summary, Verdict};
use crate::learn::Metric;
use crate::text::{count, printable};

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
    for summaries in results.by_experiment() {
        let mut line = |name: Cell, margin: Option<f64>, figure: &dyn Fn(&Summary) -> Option<Cell>| {
            let cells: Vec<Option<Cell>> =
                models.iter().map(|&model| figure(summaries.iter().find(|summary| summary.model == model)?)).collect();
            if cells.iter().flatten().any(|cell| !cell.0.is_empty()) || !name.0.starts_with(' ') {
                table.row(
                    [name, Cell(margin.map(share).unwrap_or_default(), Tone::Faint)]
                        .into_iter()
                        .chain(cells.into_iter().map(Option::unwrap_or_default)),
                );
            }
        };
        let widest = |halves: &mut dyn Iterator<Item = f64>| halves.map(|width| width / 2.0).reduce(f64::max);
        let faint = |text: String| Cell(text, Tone::Faint);
        let leaks = &summaries[0].leaks;
        let name =
            Cell(marked(&summaries[0].experiment, leaks), if leaks.is_empty() { Tone::Plain } else { Tone::Leak });
        line(
            name,
            widest(&mut summaries.iter().filter_map(|summary| Some(summary.test_high? - summary.test_low?))),
            &|summary| {
                let mark = match summary.verdict {
                    Some(Verdict::Above) => "▲",
                    Some(Verdict::Below) => "▼",
                    _ => "",
                };
                Some(Cell(
                    mark.to_owned() + &score(summary.test, summary.metric),
                    if leaks.is_empty() { summary.verdict.into() } else { Tone::Leak },
                ))
            },
        );
        line(faint("  train".into()), None, &|summary| Some(faint(score(summary.train, summary.metric))));
        line(faint("  top 3".into()), None, &|summary| summary.top3.map(share).map(faint));
        let opponents: IndexSet<&str> =
            summaries.iter().flat_map(|summary| &summary.play).map(|play| play.opponent.as_str()).collect();
        if results.summary.iter().all(|summary| summary.play.is_empty()) {
            line(faint("  published test".into()), None, &|summary| {
                Some(faint(score(summary.published?.test, summary.metric)))
            });
        }
        for opponent in opponents {
            let against = |summary: &Summary| {
                summary.play.iter().find(|play| play.opponent == opponent).map(|play| play.standing.clone())
            };
            let margin = widest(&mut summaries.iter().filter_map(against).map(|standing| standing.high - standing.low));
            line(faint(format!("  vs {opponent}")), margin, &|summary| Some(share(against(summary)?.score).into()));
            if results.experiments.len() == 1 {
                line(faint("    Elo".into()), None, &|summary| Some(faint(format!("{:+.0}", against(summary)?.elo))));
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
    let seeds = results.summary.iter().map(|summary| summary.seeds).max().filter(|&seeds| seeds > 1);
    let mut legend = match results.summary.iter().any(|summary| summary.test.is_some()) {
        true => format!("Test accuracy{r2}; ▲ above and ▼ below the baseline."),
        false => "Nothing was held out for testing.".to_owned(),
    };
    if results.summary.iter().any(|summary| !summary.play.is_empty()) {
        legend += " vs: the score in play.";
    }
    legend
        + " ±: the row's widest 95% interval."
        + &seeds.map(|seeds| format!(" Means of {seeds} seeds.")).unwrap_or_default()
}

/// Text in lines of at most `width` characters.
pub(crate) fn wrap(text: &str, width: usize) -> String {
    let mut lines = vec![String::new()];
    for word in text.split_whitespace().map(printable) {
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line = word,
            Some(line) if line.chars().count() + word.chars().count() < width => line.extend([" ", &word]),
            _ => lines.push(word),
        }
    }
    lines.join("\n") + "\n"
}

//! What a run prints: the answer, the ranking, the other tables, and the rest of the findings.

use std::path::Path;

use fliplab_core::text::{escape_controls, wrap};

use super::breakdown::BreakdownView;
use super::findings::findings;
use super::main_tables::main_tables;
use super::sweeps::Sweep;
use super::table::{Table, WIDTH};
use super::{listings, ranking, tuning};
use crate::experiment::Results;

/// A table of details with more rows than this is left to the report.
const MAX_ROWS: usize = 16;

impl Results {
    /// What `fliplab run` prints, where the report is in this `folder`.
    #[doc(hidden)]
    pub fn to_text(&self, folder: impl AsRef<Path>) -> String {
        let about = self.about.as_ref().map(|about| format!(": {about}"));
        let title = self.name.clone() + &about.unwrap_or_default();
        let mut findings = findings(self).into_iter().map(|sentence| wrap(&sentence, WIDTH));

        let mut parts = vec![wrap(&title, WIDTH)];
        parts.extend(findings.next());
        parts.extend(main_tables(self, ranking::TERMINAL_ROWS).iter().map(Table::text));

        for view in BreakdownView::leading(self) {
            parts.push(wrap(&view.title(), WIDTH) + &view.table().text());
        }
        for sweep in Sweep::all(self) {
            for (title, map) in sweep.maps() {
                let mark = if map.best.is_some() { "; • ranks first" } else { "" };
                let heading = wrap(&(title + mark), WIDTH);
                parts.extend(text(&map.table(), MAX_ROWS).map(|table| heading + &table));
            }
            parts.extend(sweep.constants().map(|sentence| wrap(&sentence, WIDTH)));
        }
        parts.extend(text(&listings::errors_by_turn(self, &ranking::featured(self)), MAX_ROWS));
        parts.extend(text(&tuning::choices(self), usize::MAX));

        let path = folder.as_ref().join("report.html");
        let path = format!("Report: {}\n", escape_controls(&path.display().to_string()));
        parts.push(findings.chain([path]).collect());
        parts.join("\n")
    }
}

fn text(table: &Table, max_rows: usize) -> Option<String> {
    (1..=max_rows).contains(&table.rows.len()).then(|| table.text())
}

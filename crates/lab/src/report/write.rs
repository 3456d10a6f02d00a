//! Writes a report's folder.

use std::fs;
use std::path::Path;

use fliplab_core::disk;
use fliplab_core::error::Result;
use fliplab_learn::dataset::write_csv;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::columns::{self, Escaping};
use super::main_tables::main_tables;
use super::markdown::Markdown;
use super::ranking::PAGE_ROWS;
use super::{html, latex, listings, outline};
use crate::experiment::Results;

/// Writes every form of the report into its folder under `dir`.
pub fn write(results: &Results, dir: &Path) -> Result<()> {
    let (folder, sections) = (dir.join(&results.report), outline::sections(results));
    disk::write_json(&folder.join(Results::FILE), results)?;
    let frame = columns::frame(results.columns(), Escaping::ForCsv);
    disk::write_with(&folder.join("results.csv"), |out| write_csv(out, [frame]))?;
    disk::write(&folder.join("table.tex"), main_tables_as_latex(results))?;

    let Markdown { text, figures } = Markdown::new(results, &sections);
    remove_stale_figures(&folder, &figures);
    let write_figure = |(path, svg): (String, String)| disk::write(&folder.join(path), svg);
    Vec::from_iter(figures).into_par_iter().try_for_each(write_figure)?;
    disk::write(&folder.join("report.md"), text)?;
    disk::write(&folder.join("report.html"), html::html(results, &sections))
}

/// A sweep without a winner has no main table, and the listing of every score takes its place.
fn main_tables_as_latex(results: &Results) -> String {
    let mut tables = main_tables(results, PAGE_ROWS);
    if tables.is_empty() {
        tables.push(listings::scores(results).condensed());
    }
    Vec::from_iter(tables.iter().map(|table| latex::table(table) + "\n")).join("\n")
}

/// Removes the figures that an earlier report in this `folder` shows, and the new one does not.
fn remove_stale_figures(folder: &Path, figures: &IndexMap<String, String>) {
    let earlier = fs::read_to_string(folder.join("report.md")).unwrap_or_default();
    for file in disk::entries(&folder.join("figures")) {
        let path = format!("figures/{}", disk::name_of(&file));
        if earlier.contains(&format!("]({path})\n")) && !figures.contains_key(&path) {
            let _ = fs::remove_file(file);
        }
    }
}

//! Writes a report's folder.

use std::path::Path;

use fliplab_core::disk;
use fliplab_core::error::Result;
use fliplab_learn::dataset::write_csv;
use rayon::prelude::*;

use super::markdown::Markdown;
use super::{columns, html, outline};
use crate::experiment::Results;

/// Writes every form of the report into its folder under `dir`.
pub fn write(results: &Results, dir: &Path) -> Result<()> {
    let (folder, sections) = (dir.join(&results.report), outline::sections(results));
    disk::write_json(&folder.join(Results::FILE), results)?;
    disk::write_with(&folder.join("results.csv"), |out| write_csv(out, [columns::csv(results)]))?;

    let Markdown { text, figures } = Markdown::new(results, &sections);
    let write_figure = |(path, svg): (String, String)| disk::write(&folder.join(path), svg);
    Vec::from_iter(figures).into_par_iter().try_for_each(write_figure)?;
    disk::write(&folder.join("report.md"), text)?;
    disk::write(&folder.join("report.html"), html::html(results, &sections))
}

//! Writes a report's folder.

use std::path::Path;

use super::{html, markdown, outline, sheet};
use crate::disk;
use crate::error::Result;
use crate::experiment::Results;

/// Writes every form of the report into its folder under `dir`.
pub(crate) fn write(results: &Results, dir: &Path) -> Result<()> {
    let (folder, sections) = (dir.join(&results.report), outline::sections(results));
    disk::write_json(&folder.join(Results::FILE), results)?;
    disk::write_csv(&folder.join("results.csv"), [sheet::csv(results)])?;
    disk::write(&folder.join("report.md"), markdown::markdown(results, &sections))?;
    disk::write(&folder.join("report.html"), html::html(results, &sections))
}

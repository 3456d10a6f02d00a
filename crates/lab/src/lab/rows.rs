//! Writes the rows of a run to one file, with their split and their boards.

use std::path::{Path, PathBuf};

use fliplab_core::error::{Error, Result};
use fliplab_core::{disk, inputs};
use fliplab_learn::dataset::Export;
use serde::Serialize;

use super::state::Lab;
use crate::config::Request;

#[derive(Serialize)]
pub struct WrittenRows {
    pub rows: usize,
    file: PathBuf,
}

impl Lab {
    /// The name of the `output` decides between CSV and Parquet.
    pub fn write_rows(&self, request: &Request, output: &Path) -> Result<WrittenRows> {
        let ending = output.extension().unwrap_or_default().to_ascii_lowercase();
        if ending != "csv" && ending != "parquet" {
            let cause = "rows are written as NAME.csv or NAME.parquet";
            return Err(Error::new(cause).at(output.display()));
        }

        let plan = self.plan(request)?;
        let settings = plan.experiments.iter().map(|experiment| &experiment.point.settings);
        disk::prepare_output(output, settings.flat_map(inputs::files), &self.progress)?;

        let (experiment, data, splits) = self.split_data(&plan, true)?;
        if data.indicators() > 0 {
            self.progress.warn("sparse features have no columns, and are left out".into());
        }

        let label = experiment.task.rows.label.name();
        let export = Export { data: &data, splits: &splits, label, is_csv: ending == "csv" };
        let rows = disk::write_with(output, |out| export.write(out, &self.progress))?;
        Ok(WrittenRows { rows, file: output.to_owned() })
    }
}

//! Writes a config to start from, and the schema that lets an editor check it.

use std::path::PathBuf;

use fliplab_core::disk;
use fliplab_core::error::{Result, bail};
use serde_json::Value;

use super::state::Lab;
use crate::config::{self, STARTER};

const SCHEMA: &str = "fliplab.schema.json";

impl Lab {
    pub fn schema(&self) -> Value {
        config::schema(&self.registry)
    }

    /// Writes `NAME.toml` in the lab's folder: the starter, or a copy of a bundled experiment.
    pub fn new_config(&self, name: &str, from: Option<&str>) -> Result<PathBuf> {
        let file = self.dir.join(format!("{}.toml", name.trim_end_matches(".toml")));
        if file.symlink_metadata().is_ok() {
            bail!("{} exists already", file.display());
        }

        let text = from.map_or(Ok(STARTER), |name| self.registry.experiment(name))?;
        // A copy is made to be changed, and the published scores would then be of another question.
        let lines = text.split_inclusive('\n').filter(|line| !line.starts_with("published."));
        disk::write(&file, format!("#:schema ./{SCHEMA}\n{}", String::from_iter(lines)))?;

        let (path, schema) = (file.with_file_name(SCHEMA), self.schema());
        let is_ours = |text: Vec<u8>| {
            serde_json::from_slice(&text).is_ok_and(|old: Value| old["title"] == schema["title"])
        };
        if std::fs::read(&path).map_or(true, is_ours) {
            disk::write_json(&path, &schema)?;
        } else {
            self.progress.warn(format!("{} is not fliplab's, and stays as it is", path.display()));
        }
        Ok(file)
    }
}

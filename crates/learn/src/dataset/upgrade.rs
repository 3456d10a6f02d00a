//! Reuses the datasets of earlier releases where they are valid, and detects where they are not. A
//! field that older manifests and models lack has a `#[serde(default)]` instead.

use fliplab_core::disk;
use fliplab_core::error::Result;
use fliplab_core::player::PlayerSpec;
use fliplab_core::record::GameReader;
use polars::prelude::DataFrame;

use super::manifest::{GameOrigin, PartFile, PartInfo};
use super::settings::RowSpec;

/// The hash that names the folder of `rows`. Release 0.1 mislabelled the rows of an outside engine.
/// Those cannot be made again, so they keep their folder and new rows get another.
pub(super) fn rows_folder_hash(hash: String, rows: &RowSpec) -> String {
    let is_of_engine = rows.teacher.as_ref().is_some_and(PlayerSpec::is_external);
    if is_of_engine { disk::digest(&hash) } else { hash }
}

impl GameOrigin {
    /// Whether the game files would be read in the same way today.
    pub(super) fn has_current_reader(&self) -> bool {
        self.reader == Some(GameReader::VERSION)
    }
}

impl PartFile {
    /// Release 0.1 wrote integers of 8 and 16 bits. The parts of one folder must have the same
    /// types, so such a part is written again before others join it.
    pub(super) fn widen(&self, is_wide: bool, frame: &DataFrame, info: &PartInfo) -> Result<()> {
        if is_wide { Ok(()) } else { self.write(frame, info) }
    }
}

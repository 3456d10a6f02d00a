//! Published scores apply to one learning problem, and are dropped from a run that changes it.

use fliplab_core::disk;
use fliplab_core::inputs::InputFile;
use serde_json::{Value, json};

use super::keys::Config;
use super::layered::LayeredConfig;

/// Whether the command line or a sweep has changed the games, label or features from those
/// `written` in the file. The number of games does not count.
pub(super) fn asks_another_question(written: &LayeredConfig, now: &LayeredConfig) -> bool {
    let (Ok(written), Ok(now)) = (written.config(), now.config()) else { return false };

    let is_redefined =
        written.features.iter().any(|(name, old)| now.features.get(name) != Some(old));
    // Scores given on the command line are meant for the changed config.
    let has_new_scores = disk::json(&written.published) != disk::json(&now.published);
    !has_new_scores && (is_redefined || question(written) != question(now))
}

/// The settings that define the problem. Files count by name, as their folders differ by user.
fn question(Config { mut games, mut positions, mut table, mut rows, .. }: Config) -> Value {
    if let Some(games) = &mut games {
        // A config that fails here is refused anyway.
        let _ = games.normalize();
        (games.count, games.skip_invalid) = (None, false);
    }
    let files = games.iter_mut().flat_map(|games| &mut games.files);
    let files = files.chain(positions.iter_mut().flat_map(|positions| &mut positions.files));
    for file in files.chain(table.iter_mut().map(|table| &mut table.file)) {
        *file = InputFile(disk::name_of(file).into());
    }

    rows.features.sort();
    json!([games, positions.map(|positions| positions.files), table, rows])
}

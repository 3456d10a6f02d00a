//! Published scores answer one question. They go once a run asks another.

use fliplab_core::disk;
use fliplab_core::inputs::InputFile;
use serde_json::{Value, json};

use super::keys::Config;
use super::layered::LayeredConfig;

/// Whether the command line or a sweep has given a config other games, another label or other
/// features than its file has `written`. More games of the same kind ask the same question.
pub(super) fn asks_another_question(written: &LayeredConfig, now: &LayeredConfig) -> bool {
    let (Ok(written), Ok(now)) = (written.config(), now.config()) else { return false };

    let is_redefined =
        written.features.iter().any(|(name, old)| now.features.get(name) != Some(old));
    // Scores that the command line gives are for its own question.
    let has_new_scores = disk::json(&written.published) != disk::json(&now.published);
    !has_new_scores && (is_redefined || question(written) != question(now))
}

/// A file goes by its name, as everyone keeps it in another folder.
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

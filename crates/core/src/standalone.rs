//! Entry points that need no lab.

use std::path::Path;
use std::sync::Arc;

use crate::error::Result;
use crate::game::{Position, Rules};
use crate::player::{BuiltIn, Context, EvalTables, Player, PlayerSpec, Solution};
use crate::progress::{Cancel, Progress};
use crate::record::{GameReader, TaggedGame};

/// A built-in player, such as `random`, `weights:swh` or `engine:6,epsilon=0.1`. `progress` can
/// cancel its searches. Saved models and outside engines need the crate `fliplab`.
pub fn player(rules: Rules, name: &str, progress: &Progress) -> Result<Arc<dyn Player>> {
    let context = Context { rules, allow_exec: false, registry: &BuiltIn, progress };
    PlayerSpec::parse(name)?.build(context)
}

/// Reads the games of Othello in a file of any known format, and validates each by replaying it.
/// Skipped lines, such as titles, are reported to `progress` as warnings.
pub fn read_games(file: impl AsRef<Path>, progress: &Progress) -> Result<Vec<TaggedGame>> {
    let (mut reader, mut games) = (GameReader::default(), Vec::new());
    reader.read(file.as_ref(), &mut |game| {
        games.push(game);
        progress.check()
    })?;
    reader.skipped.warn(progress);
    Ok(games)
}

/// Solves a position of Othello exactly. Twenty empty squares take a fraction of a second, and each
/// further one more than doubles the time.
pub fn solve(position: &Position, cancel: &Cancel) -> Result<Solution> {
    crate::player::solve(position.into(), &*EvalTables::bundled()?, cancel, &|_| {})
}

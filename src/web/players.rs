//! A pool of recently used players, so that a move need not load a model or start an engine again.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::SystemTime;

use fliplab_core::error::Result;
use fliplab_core::game::Rules;
use fliplab_core::inputs;
use fliplab_core::player::PlayerSpec;
use fliplab_core::progress::Cancel;
use fliplab_lab::lab::{BOOK_WEIGHT, Lab, Player};

use super::lock;

const MAX_IDLE: usize = 4;

/// Everything that a player is built from.
#[derive(PartialEq)]
struct PlayerKey {
    spec: PlayerSpec,
    rules: Rules,
    /// The file of games that it has learned from.
    book: Option<PathBuf>,
    /// The size and the modification time of each file that it reads.
    stamps: Vec<Option<(u64, SystemTime)>>,
}

/// A player that serves one request at a time, so that its search can be stopped with that request.
pub(super) struct PooledPlayer {
    key: PlayerKey,
    /// Built on first use.
    player: Option<Player>,
    pub(super) cancel: Cancel,
}

impl PooledPlayer {
    pub(super) fn player(&mut self, lab: &Lab) -> Result<&Player> {
        let PlayerKey { spec, rules, book, .. } = &self.key;
        let lab = || lab.clone().with_cancel(self.cancel.clone());
        let player = match (self.player.take(), book) {
            (Some(player), _) => player,
            (None, Some(book)) => lab().book_player(spec, *rules, false, book, BOOK_WEIGHT)?.0,
            (None, None) => lab().build_player(spec, *rules, false)?,
        };
        Ok(self.player.insert(player))
    }
}

/// The idle players, most recently used first.
#[derive(Default)]
pub(super) struct PlayerPool(Mutex<VecDeque<PooledPlayer>>);

impl PlayerPool {
    /// Takes the idle player that matches, or else a new one. Only `give_back` keeps it for reuse.
    pub(super) fn take(
        &self,
        spec: PlayerSpec,
        book: Option<PathBuf>,
        rules: Rules,
    ) -> PooledPlayer {
        let stamp = |file: &PathBuf| {
            let metadata = file.metadata().ok()?;
            Some((metadata.len(), metadata.modified().ok()?))
        };
        let stamps = inputs::files(&spec).iter().chain(&book).map(stamp).collect();
        let key = PlayerKey { spec, rules, book, stamps };

        let mut idle = lock(&self.0);
        let known = idle.iter().position(|pooled| pooled.key == key);
        let known = known.and_then(|place| idle.remove(place));
        known.unwrap_or(PooledPlayer { key, player: None, cancel: Cancel::new() })
    }

    pub(super) fn give_back(&self, pooled: PooledPlayer) {
        let mut idle = lock(&self.0);
        idle.push_front(pooled);
        idle.truncate(MAX_IDLE);
    }
}

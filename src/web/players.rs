//! The players of the last few requests, so that a move loads no model and starts no engine anew.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use crate::error::Result;
use crate::game::Rules;
use crate::inputs;
use crate::lab::{BOOK_WEIGHT, Lab, Player};
use crate::player::PlayerSpec;

const KEPT: usize = 4;

/// All that makes a player.
#[derive(PartialEq)]
struct Seat {
    spec: PlayerSpec,
    rules: Rules,
    book: Option<PathBuf>,
    /// The size and the time of each file that it reads.
    stamps: Vec<Option<(u64, SystemTime)>>,
}

#[derive(Default)]
pub(super) struct Players(Mutex<VecDeque<(Seat, Player)>>);

impl Players {
    fn lock(&self) -> MutexGuard<'_, VecDeque<(Seat, Player)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts a `question` to the player of this `name`, which has learned from the games of a
    /// `book`. One that fails is made anew next time.
    pub(super) fn ask<T>(
        &self,
        lab: &Lab,
        name: &str,
        book: Option<PathBuf>,
        rules: Rules,
        question: impl FnOnce(&Player) -> Result<T>,
    ) -> Result<T> {
        let spec = PlayerSpec::parse_or_file(name)?;
        let stamp = |file: &PathBuf| {
            let about = file.metadata().ok()?;
            Some((about.len(), about.modified().ok()?))
        };
        let stamps = inputs::files(&spec).iter().chain(&book).map(stamp).collect();
        let seat = Seat { spec, rules, book, stamps };

        let known = self.lock().iter().find(|(own, _)| *own == seat).map(|(_, own)| own.clone());
        let player = match (known, &seat.book) {
            (Some(player), _) => player,
            (None, Some(book)) => lab.learner(&seat.spec, rules, false, book, BOOK_WEIGHT)?.0,
            (None, None) => lab.build(&seat.spec, rules, false)?,
        };

        let answer = question(&player);
        let mut kept = self.lock();
        kept.retain(|(own, _)| *own != seat);
        if answer.is_ok() {
            kept.push_front((seat, player));
            kept.truncate(KEPT);
        }
        answer
    }
}

//! Finds what a playing model will ask in many games, so that each foreign feature and a foreign
//! model are called once for all of them.

use std::sync::Mutex;

use super::memo::Memo;
use super::playing::Playing;
use crate::error::Result;
use crate::feature::{Batch, Label};
use crate::game::{History, Line, Moves};

impl Playing {
    /// The same player, with its answers at the ends of these `games` at hand.
    pub(super) fn prepared_for(&self, games: &[History]) -> Result<Self> {
        let panel = self.panel.measuring(|notes| {
            self.each_asked(games, |history, moves| {
                self.question.note(history, moves, notes);
                Ok(())
            })
        })?;

        let measured = Self {
            fitted: self.fitted.clone(),
            question: self.question.clone(),
            panel,
            looks_back: self.looks_back.clone(),
            fallback: self.fallback.clone(),
            memo: None,
        };
        let memo = self.fitted.wants_batches().then(|| measured.memo_of(games)).transpose()?;
        Ok(Self { memo, ..measured })
    }

    /// Shows `visit` what choosing a move in these `games` asks about: a decision with the moves
    /// that get a row each, or with none if it is one row.
    fn each_asked(
        &self,
        games: &[History],
        mut visit: impl FnMut(History, Moves) -> Result<()>,
    ) -> Result<()> {
        for &history in games.iter().filter(|game| game.position().legal.len() > 1) {
            let legal = history.position().legal;
            if matches!(self.question.label, Label::Rank | Label::Square) {
                visit(history, Moves::default())?;
            } else if self.judges_positions() {
                let mut line = Line::from(history);
                let mut look = |line: &mut Line| match line.position().is_over() {
                    true => Ok(()),
                    false => visit(line.history(), Moves::default()),
                };
                legal.iter().try_for_each(|mv| line.trying(mv, &mut look))?;
            } else {
                visit(history, legal)?;
            }
        }
        Ok(())
    }

    /// What the model says of all that.
    fn memo_of(&self, games: &[History]) -> Result<Mutex<Memo>> {
        let (mut memo, mut batch) = (Memo::default(), Batch::default());
        self.fitted.prepare(&mut memo, |note| {
            self.each_asked(games, |history, moves| {
                if self.pose_asked(history, moves, &mut batch)? {
                    note(batch.rows(history.age()).collect());
                }
                Ok(())
            })
        })?;
        Ok(Mutex::new(memo))
    }

    /// Fills `batch` with the rows of one such decision, and returns whether none was missing.
    fn pose_asked(&self, history: History, moves: Moves, batch: &mut Batch) -> Result<bool> {
        batch.clear();
        self.with_opinions(history, |opinions| match moves.is_empty() {
            true => self.question.pose(history, opinions, None, batch),
            false => self.question.pose_each(history, opinions, moves, batch),
        })
    }
}

//! What a question does for the features that a program has brought along: it tells them apart, and
//! foresees what those that are measured in bulk will be asked.

use super::context::{FeatureContext, GameContext};
use super::decision::Decision;
use super::encoder::Encoder;
use super::formula::Definition;
use super::measure::{Feature, Measure};
use super::row_buffer::RowBuffer;
use crate::disk;
use crate::error::Result;
use crate::game::{History, Line, Moves};
use crate::rng::Rng;

const FINGERPRINT_GAMES: usize = 50;

impl Encoder {
    /// Code cannot be hashed, but what it measures can. Any quick players will do for that.
    pub(super) fn fingerprint(&self) -> Result<String> {
        let players = self.definitions.values().filter_map(|definition| match definition {
            Definition::Player(feature) => Some(&feature.player),
            _ => None,
        });
        let mut rng = Rng::new(0, 0);
        let games =
            Vec::from_iter((0..FINGERPRINT_GAMES).map(|_| Line::random(self.rules, &mut rng)));

        let context = FeatureContext::with_stubs(players).prefetch(|requests| {
            for game in games.iter().map(Line::history) {
                for (turn, &mv) in game.moves.iter().enumerate() {
                    self.request_boards(game.at(turn), mv.into(), requests);
                }
            }
            Ok(())
        })?;

        let mut buffer = RowBuffer::default();
        for game in games.iter().map(Line::history) {
            let context = &context.for_game(None);
            for turn in 0..game.turn() {
                let (history, played) = (game.at(turn), game.played(turn));
                // A value that is undefined is reported when the dataset meets it.
                if let Ok(None) = self.rejects(history, context, played) {
                    let _ = self.encode(history, context, Some(played), &mut buffer);
                }
            }
        }
        Ok(disk::digest(&buffer.values))
    }

    /// What stands for those features where work is reused. A saved model has only the probe, which
    /// outlasts a change to their code that changes no value.
    pub fn identity(&self) -> Option<String> {
        let identities =
            Vec::from_iter(self.batch_features().flat_map(|feature| &feature.identities));
        match identities[..] {
            [] => self.fingerprint.clone(),
            _ => Some(disk::digest(&(&self.fingerprint, identities))),
        }
    }

    /// Whether it has such features, and none with an identity.
    pub fn has_compiled_features(&self) -> bool {
        !self.added.is_empty() && self.batch_features().next().is_none()
    }

    fn batch_features(&self) -> impl Iterator<Item = &Feature> {
        self.features.iter().chain(&self.filter).filter(|feature| !feature.identities.is_empty())
    }

    /// Whether decisions should be [noted](Self::note) before they are posed.
    #[inline]
    pub fn has_batch_features(&self) -> bool {
        self.batch_features().next().is_some()
    }

    /// Adds to the `requests` of [`Panel::measuring`] the boards that the end of `history` has to have
    /// measured: with each of some `moves`, or without any.
    pub fn request_boards(&self, history: History, moves: Moves, requests: &GameContext) {
        let with_moves = moves.iter().map(|mv| Some((mv, self.rules.play(history.position(), mv))));
        for played in with_moves.chain(moves.is_empty().then_some(None)) {
            let decision = Decision::new(history, requests, self.candidates, played);
            for feature in self.batch_features() {
                match &feature.measure {
                    Measure::Number(number) => _ = number(&decision),
                    Measure::Columns(_, fill) => fill(&decision, &mut Vec::new()),
                    Measure::Sparse { .. } => {}
                }
            }
        }
    }
}

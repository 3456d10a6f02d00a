//! How an encoder fingerprints the features that a program has registered, and requests the boards
//! that its batch features need.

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
    /// Code cannot be hashed, so this hashes its values on fixed games, with stubs for any players.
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
                // An undefined value is reported later, when the dataset is built.
                if let Ok(None) = self.rejects(history, context, played) {
                    let _ = self.encode(history, context, Some(played), &mut buffer);
                }
            }
        }
        Ok(disk::digest(&buffer.values))
    }

    /// Identifies the registered features in cache keys. A saved model holds only the fingerprint,
    /// which survives any change to their code that changes no value.
    pub fn identity(&self) -> Option<String> {
        let identities =
            Vec::from_iter(self.batch_features().flat_map(|feature| &feature.identities));
        match identities[..] {
            [] => self.fingerprint.clone(),
            _ => Some(disk::digest(&(&self.fingerprint, identities))),
        }
    }

    /// Whether the encoder has registered features, and none of them has an identity.
    pub fn has_compiled_features(&self) -> bool {
        !self.custom_features.is_empty() && self.batch_features().next().is_none()
    }

    fn batch_features(&self) -> impl Iterator<Item = &Feature> {
        self.features.iter().chain(&self.filter).filter(|feature| !feature.identities.is_empty())
    }

    /// Whether boards should be [requested](Self::request_boards) before they are encoded.
    #[inline]
    pub fn has_batch_features(&self) -> bool {
        self.batch_features().next().is_some()
    }

    /// Within [`FeatureContext::prefetch`], requests the boards that the end of `history` needs:
    /// with each of `moves`, or without a move if `moves` is empty.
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

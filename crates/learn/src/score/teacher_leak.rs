//! Measures whether a feature player, or the filter, knows the label. Comparing names is not
//! enough: one player can be written in many ways, and a teacher may play just as the games'
//! players do.

use fliplab_core::error::Result;
use fliplab_core::feature::{Answer, Encoder, FeaturePlayer, Ties};
use fliplab_core::game::{History, Move, Moves};
use fliplab_core::player::PlayerSpec;
use fliplab_core::stats;

use crate::dataset::{Data, WHOLE_GAME};

/// The number of decisions sampled, and the fewest hits that count as evidence.
const SAMPLE: usize = 300;
const MIN_HITS: usize = 10;

/// A player that misses the label more often in the sample is not the label's source.
const MAX_MISSES: usize = SAMPLE / 50;

/// A decision of the data, with its right answer.
struct LabelledDecision<'a> {
    encoder: &'a Encoder,
    game: usize,
    history: History<'a>,
    answer: Answer,
    ties: Ties,
}

impl LabelledDecision<'_> {
    fn accepts(&self, mv: Move) -> bool {
        let Ties(option) = self.encoder.ties(self.history.position(), mv.into());
        self.answer.accepts(option.trailing_zeros() as usize, self.ties)
    }

    /// Whether a player with these `values` of the legal moves gives the label. None if the move is
    /// forced, or several moves tie.
    fn is_given_by(&self, values: &[f32]) -> Option<bool> {
        let best = values.iter().copied().reduce(f32::max)?;
        if let Answer::Number(label) = self.answer {
            return Some((f64::from(best) - label).abs() < 1e-3);
        }
        let moves = self.history.position().legal.iter().zip(values);
        let chosen: Moves = moves.filter(|(_, value)| **value == best).map(|(mv, _)| mv).collect();
        let only = chosen.first().filter(|_| chosen.len() == 1 && values.len() > 1)?;
        Some(self.accepts(only))
    }
}

/// Passes one decision after another to `visit`, until it returns true.
fn sample(data: &Data, mut visit: impl FnMut(LabelledDecision) -> Result<bool>) -> Result<()> {
    let Some(encoder) = data.encoder() else { return Ok(()) };
    for game in 0..data.len() {
        let mut decisions = Vec::new();
        data.walk([game], WHOLE_GAME, |example| {
            decisions.push((example.turn, example.answer, example.ties));
            Ok(())
        })?;

        for (turn, answer, ties) in decisions {
            let Some(line) = data.line_to(game, turn)? else { continue };
            if visit(LabelledDecision { encoder, game, history: line.history(), answer, ties })? {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// The features that reveal the move values of the label's source: the `teacher`, or any player
/// that answers just as the label does.
pub(super) fn features_of_the_teacher(
    data: &Data,
    teacher: Option<&PlayerSpec>,
) -> Result<Vec<String>> {
    let Some(encoder) = data.encoder() else { return Ok(Vec::new()) };
    let mut leaks = Vec::new();
    for player in data.feature_players() {
        let features = encoder.features_revealing(&player.spec);
        let is_teacher =
            teacher.is_some_and(|teacher| teacher.equals_but_for_epsilon(&player.spec));
        if !features.is_empty() && (is_teacher || gives_the_label(player, data)?) {
            leaks.extend(features);
        }
    }
    Ok(leaks)
}

fn gives_the_label(player: &FeaturePlayer, data: &Data) -> Result<bool> {
    let (mut tries, mut hits, mut misses) = (0, 0, 0);
    sample(data, |decision| {
        let is_hit =
            decision.is_given_by(&player.values_in(Some(decision.game), decision.history)?);
        tries += 1;
        hits += usize::from(is_hit == Some(true));
        misses += usize::from(is_hit == Some(false));
        Ok(tries == SAMPLE || misses > MAX_MISSES)
    })?;
    Ok(hits >= MIN_HITS && misses * SAMPLE <= MAX_MISSES * (hits + misses))
}

/// Whether the filter sees the move played, and that move reveals the label. It does without a
/// teacher, and with a teacher that agrees with the games' players more often than by chance.
pub(super) fn filter_sees_the_label(data: &Data, has_teacher: bool) -> Result<bool> {
    let Some(encoder) = data.encoder().filter(|encoder| encoder.filters_by_move()) else {
        return Ok(false);
    };
    if !has_teacher {
        return Ok(true);
    }

    let (mut tries, mut hits, mut by_chance) = (0, 0, 0.0);
    sample(data, |decision| {
        let played = data.records()[decision.game].moves[decision.history.turn()];
        let legal = decision.history.position().legal;
        // Under `rank`, a move that is no candidate could never be the teacher's.
        let options = encoder.options(decision.history.position(), legal);
        if options.contains(played) {
            let right = options.iter().filter(|&mv| decision.accepts(mv)).count();
            tries += 1;
            hits += usize::from(decision.accepts(played));
            by_chance += right as f64 / options.len() as f64;
        }
        Ok(tries == 10 * SAMPLE)
    })?;
    Ok(stats::significantly_exceeds(hits, tries, by_chance / tries as f64))
}

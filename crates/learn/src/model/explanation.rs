//! Why a model gives a move its value.

use fliplab_core::error::Result;
use fliplab_core::feature::{Label, RowBuffer, candidate_of_column};
use fliplab_core::game::othello::FlipRanking;
use fliplab_core::game::{History, Line, Move};
use fliplab_core::player::Explanation;

use super::output::Output;
use super::player::ModelPlayer;

impl ModelPlayer {
    pub(super) fn explanation(&self, history: History, mv: Move) -> Result<Explanation> {
        if self.fitted.policy().is_some() {
            return Ok(Explanation::Opaque);
        }
        let (output, mut line) = (self.fitted.output(), Line::from(history));
        line.push(mv);
        let (after, mover) = (line.history(), history.position().side);

        let (decision, played, class) = match self.encoder.label {
            Label::Rank | Label::Square => match self.class_of(history, mv) {
                None => return Ok(Explanation::NotEvaluated(self.why_no_candidate(history, mv))),
                Some(_) if output == Output::Value => return Ok(Explanation::Opaque),
                class => (history, None, class),
            },
            _ if !self.evaluates_positions() => (history, Some(after.played(history.turn())), None),
            _ if after.position().is_over() => {
                let name = history.rules.move_name(mv);
                let why = format!("`{name}` ends the game, so its value is the result.");
                return Ok(Explanation::NotEvaluated(why));
            }
            _ => (after, None, None),
        };
        let sign = f64::from(mover.sign() * decision.position().side.sign());
        let read = |scores: &[f64]| match class {
            Some(class) => scores.get(class).copied().unwrap_or_default(),
            None => sign * output.preference(scores),
        };

        let mut buffer = RowBuffer::default();
        let is_complete = self.with_context(history, |game_context| {
            self.encoder.encode(decision, game_context, played, &mut buffer)
        })?;
        if !is_complete {
            let why = "A feature has no value in this position, so the model is not asked.";
            return Ok(Explanation::NotEvaluated(why.to_owned()));
        }

        let row = buffer.row(0, decision.moves_played());
        let Some(terms) = self.fitted.contributions(&self.encoder, row, read) else {
            return Ok(Explanation::Opaque);
        };
        let named = terms.into_iter().map(|(column, term)| (term_name(column, history), term));
        Ok(Explanation::Terms(named.collect()))
    }

    fn why_no_candidate(&self, history: History, mv: Move) -> String {
        let (name, count) = (history.rules.move_name(mv), self.encoder.candidates);
        if history.position().legal.len() < count {
            format!("With fewer than {count} moves the model is not asked: it flips most.")
        } else {
            format!("`{name}` was not a candidate: those are the {count} moves that flip most.")
        }
    }
}

/// A column such as `candidate2_d3` names a class of squares, which would be read as a move.
fn term_name(column: String, history: History) -> String {
    let in_words = |(rank, class)| {
        let mv = FlipRanking::of(history.position()).iter().nth(rank)?;
        Some(format!("{} is {class}", history.rules.move_name(mv)))
    };
    candidate_of_column(&column).and_then(in_words).unwrap_or(column)
}

//! Encodes a decision as rows. Datasets and play both get their rows here, so a model sees in play
//! what it saw in training.

use super::context::GameContext;
use super::decision::Decision;
use super::encoder::Encoder;
use super::expression::Expression;
use super::label::{DropReason, Label};
use super::measure::{Feature, Measure};
use super::row_buffer::RowBuffer;
use super::target::Answer;
use crate::error::{Error, Result};
use crate::game::othello::FlipRanking;
use crate::game::{Diagram, Grid, History, Move, Moves, Position};

impl Encoder {
    /// Why the filter drops the decision at the end of `history`, if it does.
    #[inline]
    pub fn rejects(
        &self,
        history: History,
        context: &GameContext,
        played: (Move, Position),
    ) -> Result<Option<DropReason>> {
        let Some(filter) = &self.filter else { return Ok(None) };
        rejection(filter, &Decision::new(history, context, self.candidates, Some(played)))
    }

    /// Adds one row to `buffer`: the decision at the end of `history`, with a move and the position
    /// that it leads to. Where a feature is missing, it adds nothing and returns false.
    pub fn encode(
        &self,
        history: History,
        context: &GameContext,
        played: Option<(Move, Position)>,
        buffer: &mut RowBuffer,
    ) -> Result<bool> {
        self.measure(&Decision::new(history, context, self.candidates, played), buffer)
    }

    #[inline(always)]
    fn measure(&self, decision: &Decision, buffer: &mut RowBuffer) -> Result<bool> {
        let (values, indicators) = (buffer.values.len(), buffer.indicators.len());
        let mut first_indicator = 0;
        for (feature, span) in self.features.iter().zip(&self.spans) {
            match &feature.measure {
                Measure::Number(number) => match number(decision) {
                    // Adding 0 turns -0 into 0, so that equal rows have equal bits.
                    Some(value) if value.abs() <= 1e100 => buffer.values.push(value + 0.0),
                    Some(_) => return Err(undefined(feature, decision.history)),
                    None => {}
                },
                Measure::Columns(_, fill) => fill(decision, &mut buffer.values),
                Measure::Sparse { size, fill, .. } => {
                    fill(decision, &mut buffer.indicators);
                    let added = &mut buffer.indicators[indicators + span.indicators.start..];
                    added.iter_mut().for_each(|indicator| *indicator += first_indicator);
                    first_indicator += *size as u32;
                }
            }

            // A feature that is missing leaves its span short.
            let ends = (values + span.values.end, indicators + span.indicators.end);
            if (buffer.values.len(), buffer.indicators.len()) != ends {
                buffer.values.truncate(values);
                buffer.indicators.truncate(indicators);
                return Ok(false);
            }
        }

        buffer.rows += 1;
        Ok(true)
    }

    /// Fills `buffer` with the rows of a decision whose answer is known, and returns that answer.
    /// `value` is the game's result or the position's value that the label needs, for the mover.
    #[inline(always)]
    pub fn encode_labelled(
        &self,
        history: History,
        context: &GameContext,
        ranking: Option<FlipRanking>,
        played: (Move, Position),
        value: Option<f64>,
        buffer: &mut RowBuffer,
    ) -> Result<Result<Answer, DropReason>> {
        buffer.clear();
        let (position, mv) = (history.position(), played.0);
        let decision =
            Decision::new(history, context, self.candidates, Some(played)).ranked(ranking);

        let answer = match self.label {
            Label::Rank if position.legal.len() < self.candidates => {
                return Ok(Err(DropReason::TooFewMoves));
            }
            Label::Rank => match decision.ranking().rank(mv) {
                class if class < self.candidates => Answer::Class { class, legal: None },
                _ => return Ok(Err(DropReason::NotACandidate)),
            },
            Label::Outcome => match value {
                None => return Ok(Err(DropReason::NoResult)),
                Some(0.0) => return Ok(Err(DropReason::Drawn)),
                Some(value) => Answer::Class { class: (value > 0.0).into(), legal: None },
            },
            Label::Margin | Label::Value => match value {
                None => return Ok(Err(DropReason::Unfinished)),
                Some(value) => Answer::Number(value + 0.0),
            },
            Label::Move => {
                Answer::Choice { played: position.legal.count_below(mv), among: position.legal }
            }
            Label::Square => Answer::Class { class: mv.index(), legal: Some(position.legal) },
        };

        let is_complete = match answer {
            Answer::Choice { among, .. } => self.encode_moves(history, context, among, buffer)?,
            _ => self.measure(&decision, buffer)?,
        };
        Ok(if is_complete { Ok(answer) } else { Err(DropReason::MissingValue) })
    }

    /// Fills `buffer` with the row of a position from a file, or returns why it is dropped.
    pub fn encode_position(
        &self,
        diagram: Diagram,
        context: &GameContext,
        buffer: &mut RowBuffer,
    ) -> Result<Option<DropReason>> {
        let Some(position) = diagram.position() else { return Ok(Some(DropReason::GameOver)) };
        let history = History { rules: self.rules, positions: &[position], moves: &[] };
        let mut decision = Decision::new(history, context, self.candidates, None);
        decision.has_colour = diagram.side.is_some();

        if let Some(filter) = &self.filter
            && let Some(why) = rejection(filter, &decision)?
        {
            return Ok(Some(why));
        }
        buffer.clear();
        Ok((!self.measure(&decision, buffer)?).then_some(DropReason::MissingValue))
    }

    /// Adds a row for each of `moves`, and returns whether none was missing.
    pub fn encode_moves(
        &self,
        history: History,
        context: &GameContext,
        moves: Moves,
        buffer: &mut RowBuffer,
    ) -> Result<bool> {
        if self.features.is_empty() {
            buffer.rows += moves.len();
            return Ok(true);
        }

        for mv in moves.iter() {
            let played = Some((mv, self.rules.play(history.position(), mv)));
            if !self.encode(history, context, played, buffer)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn rejection(filter: &Feature, decision: &Decision) -> Result<Option<DropReason>> {
    let Measure::Number(number) = &filter.measure else { return Ok(None) };
    Ok(match number(decision) {
        None => Some(DropReason::MissingValue),
        Some(value) if !value.is_finite() => return Err(undefined(filter, decision.history)),
        Some(value) => (value == 0.0).then_some(DropReason::Filtered),
    })
}

#[cold]
fn undefined(feature: &Feature, history: History) -> Error {
    let place = match (history.turn(), history.moves_played()) {
        (0, 0) => "at the start".to_owned(),
        (0, _) => {
            format!("in the position {}", Diagram::from(history.position()).marks(Grid::OTHELLO))
        }
        _ => format!("after the moves {}", history.transcript()),
    };
    Expression::undefined(&feature.name).at(place)
}

//! A model's most confident errors on the test rows, each with its position.

use fliplab_core::error::Result;
use fliplab_core::feature::Label;
use fliplab_core::game::othello::FlipRanking;
use fliplab_core::game::{Line, PositionText};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::predictions::{AnswerValue, Prediction};
use crate::dataset::Data;
use crate::model::Task;

const MAX_REPORTED: usize = 4;

/// More mistakes are kept than reported, because a small game reaches one position many times.
const CAPACITY: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mistake {
    #[serde(flatten)]
    pub position: PositionText,
    /// Who is to move, and so from whose side the answers are.
    pub side: String,
    /// The move of the game, if the model was shown it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub played: Option<String>,
    pub truth: NamedAnswer,
    pub predicted: NamedAnswer,
    /// The probability of the prediction, if the model gives one.
    pub probability: Option<f64>,
}

/// An answer: the name of a move or a class, or a number.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum NamedAnswer {
    Word(String),
    Number(f64),
}

/// The worst errors so far, worst first. Each game has at most one entry, or a single game that the
/// model misjudges would fill the list.
#[derive(Clone, Default)]
pub struct WorstMistakes(Vec<(f64, Prediction)>);

impl WorstMistakes {
    /// `severity` is how far the model was off, on any consistent scale. Ties go to the earlier.
    #[inline]
    pub(super) fn add(&mut self, severity: f64, prediction: Prediction) {
        let threshold = self.0.get(CAPACITY - 1).map_or(0.0, |(lowest, _)| *lowest);
        if severity > threshold {
            self.insert(severity, prediction);
        }
    }

    fn insert(&mut self, severity: f64, prediction: Prediction) {
        match self.0.iter().position(|(_, known)| known.game == prediction.game) {
            Some(same_game) if self.0[same_game].0 >= severity => return,
            Some(same_game) => drop(self.0.remove(same_game)),
            None => self.0.truncate(CAPACITY - 1),
        }
        let place = self.0.partition_point(|(other, _)| *other >= severity);
        self.0.insert(place, (severity, prediction));
    }

    pub(super) fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(severity, prediction)| self.add(severity, prediction));
    }

    /// The few worst mistakes, each in a different position. A table has no positions to show.
    pub fn mistakes(&self, data: &Data, task: &Task) -> Result<Vec<Mistake>> {
        let mut by_position = IndexMap::new();
        for (_, prediction) in &self.0 {
            let Some(line) = data.line_to(prediction.game, prediction.turn)? else { continue };
            by_position.entry(*line.position()).or_insert((line, prediction));
            if by_position.len() == MAX_REPORTED {
                break;
            }
        }
        Ok(by_position.values().map(|(line, wrong)| mistake(line, wrong, data, task)).collect())
    }
}

fn mistake(line: &Line, wrong: &Prediction, data: &Data, task: &Task) -> Mistake {
    let word = |mv| NamedAnswer::Word(task.game.move_name(mv));
    let class_word = |class: usize| match task.label() {
        Some(Label::Rank) => FlipRanking::of(line.position()).iter().nth(class).map(word),
        label => {
            Some(NamedAnswer::Word(label?.class_words(&task.target.class_names()).remove(class)))
        }
    };
    let named = |answer| match answer {
        AnswerValue::Move(mv) => word(mv),
        AnswerValue::Number(number) => NamedAnswer::Number(number),
        AnswerValue::Class(class) => class_word(class).unwrap_or(NamedAnswer::Number(class as f64)),
    };

    let is_shown_move =
        data.encoder().is_some_and(|encoder| encoder.sees_move() && !encoder.label.is_move());
    let played = data.records().get(wrong.game).and_then(|game| game.moves.get(wrong.turn));
    Mistake {
        position: line.history().into(),
        side: line.position().side.to_string().to_lowercase(),
        played: played.filter(|_| is_shown_move).map(|&mv| task.game.move_name(mv)),
        truth: named(wrong.truth),
        predicted: named(wrong.guess),
        probability: wrong.probability,
    }
}

#[cfg(test)]
mod tests {
    use fliplab_core::rng::Rng;

    use super::*;

    #[test]
    fn the_worst_are_those_that_sorting_all_errors_would_give() {
        let mut rng = Rng::new(1, 0);
        let error = |nth: usize| {
            let prediction = Prediction::new(nth / 10, nth % 10, [AnswerValue::Class(0); 2]);
            ((rng.draw() % 500) as f64, prediction)
        };
        let mut errors = Vec::from_iter((0..3000).map(error));

        let mut worst = WorstMistakes::default();
        for run in errors.chunks(700) {
            let mut part = WorstMistakes::default();
            run.iter().for_each(|&(severity, prediction)| part.add(severity, prediction));
            worst.merge(part);
        }

        errors.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut games = std::collections::HashSet::new();
        errors.retain(|(_, prediction)| games.insert(prediction.game));
        assert_eq!(worst.0, errors[..CAPACITY]);
    }
}

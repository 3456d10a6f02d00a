//! A policy and value network that a program supplies, as a player and as the guide of a search.

use std::sync::Arc;

use super::choice::Choice;
use super::evaluator::{Evaluation, Evaluator, GuideRole, PerMove, softmax};
use super::interface::Player;
use super::move_values::{MoveValues, Unit};
use crate::error::{Error, Result, bail};
use crate::game::{History, Moves, Position, Rules};

/// An array of any shape.
#[derive(Clone, Debug)]
pub struct Tensor {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// The numbers, in row-major order.
    pub values: Vec<f32>,
}

/// How a network sees the positions of a game: as planes of the mover's discs, the opponent's and
/// the legal moves. The stone game has one row, whose first plane marks how many stones are left.
#[derive(Clone, Copy)]
pub struct Planes(pub Rules);

impl Planes {
    /// The rows and the columns of a plane.
    fn size(self) -> [usize; 2] {
        let in_a_row = [1, self.0.action_count().max(self.0.max_moves() + 1)];
        self.0.grid().map_or(in_a_row, |grid| [grid.0.into(); 2])
    }

    /// The planes of these positions, of the shape N × 3 × rows × columns.
    pub fn of<'a>(self, positions: impl ExactSizeIterator<Item = &'a Position>) -> Tensor {
        let ([rows, columns], count) = (self.size(), positions.len());
        let area = rows * columns;
        let mut values = vec![0.0; count * 3 * area];
        for (position, planes) in positions.zip(values.chunks_mut(3 * area)) {
            let mut mark = |plane: usize, squares: u64| {
                Moves(squares)
                    .iter()
                    .for_each(|square| planes[plane * area + square.index()] = 1.0);
            };
            mark(2, position.legal.0);
            if self.0.grid().is_some() {
                mark(0, position.own);
                mark(1, position.opp);
            } else {
                planes[self.0.stones_left(position)] = 1.0;
            }
        }
        Tensor { shape: vec![count, 3, rows, columns], values }
    }
}

/// A network that a program has registered. As a player, it picks its likeliest legal move.
pub struct Network<F> {
    pub name: String,
    /// Takes [`Planes`], and returns a logit for every move and a value for each position.
    pub predict: F,
}

impl<F: Fn(Tensor) -> Result<(Tensor, Tensor)>> Network<F> {
    fn checked_evaluations(&self, games: &[History]) -> Result<Vec<Evaluation>> {
        let Some(&History { rules, .. }) = games.first() else { return Ok(Vec::new()) };
        let (count, actions) = (games.len(), rules.action_count());
        let (logits, values) =
            (self.predict)(Planes(rules).of(games.iter().map(History::position)))?;

        let as_board = rules.grid().map(|grid| vec![count, grid.0.into(), grid.0.into()]);
        logits.ensure_shape("logits", &[count, actions], as_board)?;
        values.ensure_shape("values", &[count], Some(vec![count, 1]))?;

        let answers = logits.values.chunks(actions).zip(&values.values);
        let evaluate = |(game, (logits, &value)): (&History, _)| {
            evaluation(game.position().legal, logits, value).map_err(|error| error.at(game.place()))
        };
        games.iter().zip(answers).map(evaluate).collect()
    }
}

/// Keeps the logits of the `legal` moves. A network may mask others itself, with minus infinity.
fn evaluation(legal: Moves, logits: &[f32], value: f32) -> Result<Evaluation> {
    // Without an early exit, this compiles to vector instructions.
    if !logits.iter().fold(true, |are_valid, &logit| are_valid & (logit < f32::INFINITY)) {
        let logit = if logits.contains(&f32::INFINITY) { f32::INFINITY } else { f32::NAN };
        bail!("it gave the logit {logit}, where a finite number is expected");
    }
    if !(-1.0..=1.0).contains(&value) {
        let cause = format!("it gave the value {value}, where a number from -1 to 1 is expected");
        return Err(Error::new(cause).help("a value is the mover's expected result, as from tanh"));
    }

    let logits = PerMove::from_iter(legal.iter().map(|mv| logits[mv.index()]));
    if !logits.iter().any(|logit| logit.is_finite()) {
        bail!("it gave every legal move the logit -inf, where a finite number is expected");
    }
    Ok(Evaluation { logits, value: value.into() })
}

impl Tensor {
    fn ensure_shape(&self, what: &str, expected: &[usize], also: Option<Vec<usize>>) -> Result<()> {
        let Self { shape, values } = self;
        if shape != expected && Some(shape) != also.as_ref() {
            bail!("its {what} have the shape {shape:?}, where {expected:?} is expected");
        }
        if values.len() != shape.iter().product::<usize>() {
            bail!("its {what} are {} numbers, which do not fill the shape {shape:?}", values.len());
        }
        Ok(())
    }
}

impl<F: Fn(Tensor) -> Result<(Tensor, Tensor)> + Send + Sync> Evaluator for Network<F> {
    fn value(&self, history: History) -> Result<f64> {
        Ok(self.evaluate(&[history])?[0].value)
    }

    fn evaluate(&self, games: &[History]) -> Result<Vec<Evaluation>> {
        let named = |error: Error| error.context(format!("the network `{}`", self.name));
        self.checked_evaluations(games).map_err(named)
    }

    fn is_slow_to_call(&self) -> bool {
        true
    }

    fn expected_result(&self, value: f64) -> f64 {
        value
    }
}

impl<F: Fn(Tensor) -> Result<(Tensor, Tensor)> + Send + Sync + 'static> Player for Network<F> {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        Ok(likeliest(history, allowed, &self.evaluate(&[history])?[0]))
    }

    fn choose_all(&self, games: &[History]) -> Result<Vec<Choice>> {
        let choose = |(&game, found): (&History, _)| likeliest(game, game.position().legal, &found);
        Ok(games.iter().zip(self.evaluate(games)?).map(choose).collect())
    }

    fn prefers_batches(&self) -> bool {
        true
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        let mut policy = self.evaluate(&[history])?.remove(0).logits;
        softmax(&mut policy);
        let chances = policy.into_iter().map(f64::from);
        Ok(MoveValues::new(Unit::Probability, history.position().legal, chances))
    }

    fn into_evaluator(self: Arc<Self>, _: GuideRole) -> Result<Arc<dyn Evaluator>> {
        Ok(self)
    }
}

fn likeliest(game: History, allowed: Moves, Evaluation { logits, .. }: &Evaluation) -> Choice {
    allowed.best_by(|mv| logits[game.position().legal.count_below(mv)].into()).into()
}

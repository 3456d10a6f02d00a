//! The values of an analysed position, as every front end writes them.

use fliplab_core::player::Unit;
use fliplab_core::text::count;

use super::analyse::{Analysed, Valued};
use crate::report::{share, signed};

#[doc(hidden)]
impl Analysed {
    /// Formats a value or a loss, with the precision that suits its unit.
    fn format(&self, value: Option<f64>) -> String {
        let Some(value) = value else { return "?".to_owned() };
        match self.unit {
            Unit::Probability | Unit::WinProbability => share(value),
            Unit::Result | Unit::Sum => signed(value, 0),
            Unit::Discs => signed(value, if self.exact { 0 } else { 1 }),
            Unit::Points => signed(value, 2),
        }
    }

    /// A move's value, with the number of games behind it.
    pub fn value_of(&self, valued: &Valued) -> String {
        match valued.count {
            Some(games @ 1..) => format!("{} of {}", self.format(valued.value), count(games)),
            _ => self.format(valued.value),
        }
    }

    /// The loss of the played move.
    pub fn formatted_loss(&self) -> String {
        self.format(self.loss).replace('+', "")
    }

    /// Black's advantage; `None` if the values only rank the moves.
    pub fn value_for_black(&self) -> Option<f64> {
        let best = self.moves.first()?.value?;
        let advantage = match self.unit {
            Unit::Discs | Unit::Points | Unit::Result => best,
            Unit::WinProbability => best - 0.5,
            Unit::Probability | Unit::Sum => return None,
        };
        Some(advantage * f64::from(self.position.side.sign()))
    }
}

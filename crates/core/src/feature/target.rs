//! The three kinds of prediction target, and the right answer to each.

use crate::error::{Result, bail};
use crate::game::{Move, Moves, Rules};

/// What kind of answer a label has.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// One of a few classes. A decision has one row.
    Class(Classes),
    /// One of the legal moves. A decision has a row for each, with class 1 for the move played.
    Choice,
    /// A quantity. A decision has one row.
    Number,
}

/// The right answer to one decision, or to one row of a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    /// Where the classes are squares, only the `legal` ones can be right.
    Class {
        class: usize,
        legal: Option<Moves>,
    },
    /// `played` is an index into the rows: one for each move of `among`, in ascending order.
    Choice {
        played: usize,
        among: Moves,
    },
    Number(f64),
}

/// The answers that tie for a teacher's best, all of which are right: a bit for each class, or for
/// each row of a choice. Without a teacher it is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ties(pub u64);

/// The classes of a label, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Classes {
    pub names: Vec<String>,
    /// Each class's value in a regression; none if the names are not numbers.
    pub numbers: Option<Vec<f64>>,
}

impl Classes {
    /// The classes 0, 1 and so on.
    pub fn counted(count: usize) -> Self {
        Self::named((0..count).map(|class| class.to_string()).collect())
    }

    /// A class for each move of a game.
    pub fn moves_of(rules: Rules) -> Self {
        let count = rules.action_count();
        let names = (0..count).map(|index| rules.move_name(Move(index as u8))).collect();
        Self { names, ..Self::counted(count) }
    }

    pub fn named(names: Vec<String>) -> Self {
        let number = |name: &String| name.parse().ok().filter(|number: &f64| number.is_finite());
        Self { numbers: names.iter().map(number).collect(), names }
    }
}

impl Target {
    /// The names of the classes that a row can have.
    pub fn class_names(&self) -> Vec<String> {
        match self {
            Self::Class(classes) => classes.names.clone(),
            Self::Choice => Classes::counted(2).names,
            Self::Number => Vec::new(),
        }
    }

    /// Fails for more than two non-numeric classes, which no regression can fit.
    pub fn ensure_numbers(&self) -> Result<()> {
        if matches!(self, Self::Class(Classes { numbers: None, names }) if names.len() > 2) {
            bail!("the label's values are words, and a regression needs numbers");
        }
        Ok(())
    }

    /// The number of scores that a model gives for a row.
    pub fn outputs(&self) -> usize {
        match self {
            Self::Class(classes) => classes.names.len(),
            Self::Choice => 2,
            Self::Number => 1,
        }
    }

    /// What a regression is to predict for a row of this [label](Answer::label).
    pub fn number(&self, label: f64) -> f64 {
        match self {
            Self::Class(Classes { numbers: Some(numbers), .. }) => numbers[label as usize],
            _ => label,
        }
    }
}

impl Answer {
    /// Whether a class, or a row of a choice, is this answer or one of its `ties`.
    #[inline]
    pub fn accepts(&self, option: usize, ties: Ties) -> bool {
        let is_answer = match *self {
            Self::Class { class, .. } => option == class,
            Self::Choice { played, .. } => option == played,
            Self::Number(_) => false,
        };
        is_answer || option < 64 && ties.0 >> option & 1 == 1
    }

    /// The label of one of the decision's rows, as it is stored: a class's number, or the quantity.
    #[inline]
    pub fn label(&self, row: usize) -> f64 {
        match *self {
            Self::Class { class, .. } => f64::from(class as u32),
            Self::Choice { played, .. } => f64::from(row == played),
            Self::Number(number) => number,
        }
    }
}

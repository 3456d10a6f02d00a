//! What a model predicts of a decision: the labels, and why a decision may have none.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::text::{count, ordinal};

/// What a model predicts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    /// Which of the candidates was played.
    Rank,
    /// Whether the mover won.
    Outcome,
    /// Which move was played, with one row for each legal move.
    Move,
    /// Which square was played.
    Square,
    /// The game's final margin, for the mover.
    Margin,
    /// The position's value, according to a teacher or a file of positions.
    Value,
}

impl Label {
    const ALL: [Self; 6] =
        [Self::Rank, Self::Outcome, Self::Move, Self::Square, Self::Margin, Self::Value];

    pub fn name(self) -> &'static str {
        ["rank", "outcome", "move", "square", "margin", "value"][self as usize]
    }

    /// Whether it names a move.
    pub fn is_move(self) -> bool {
        matches!(self, Self::Rank | Self::Move | Self::Square)
    }

    /// Whether it follows from the game's result.
    pub fn is_result(self) -> bool {
        matches!(self, Self::Outcome | Self::Margin)
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Margin | Self::Value)
    }

    /// Readable names for the classes, which datasets and predictions give as `numbers`.
    pub fn class_words(self, numbers: &[String]) -> Vec<String> {
        let word = |(class, number): (usize, &String)| match (self, class) {
            (Self::Outcome, 0) => "loss".to_owned(),
            (Self::Outcome, _) => "win".to_owned(),
            (Self::Move, 0) => "not played".to_owned(),
            (Self::Move, _) => "played".to_owned(),
            (Self::Rank, 0) => "most flips".to_owned(),
            (Self::Rank, _) => format!("{} most", ordinal(class + 1)),
            _ => number.clone(),
        };
        numbers.iter().enumerate().map(word).collect()
    }

    /// The label under which a teacher's answers are stored, in one row a decision.
    pub fn for_teacher_labels(self) -> Self {
        if self == Self::Move { Self::Square } else { self }
    }
}

/// `rows.label` as it is written: one of the labels of games, or any column of a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String", into = "String")]
pub enum LabelSpec {
    /// In a table, it is the column of that name.
    Known(Label),
    Column(String),
}

impl LabelSpec {
    pub fn name(&self) -> &str {
        match self {
            Self::Known(label) => label.name(),
            Self::Column(name) => name,
        }
    }

    /// The label for a dataset of games, where a column's name is an error.
    pub fn of_games(&self) -> Result<Label> {
        match self {
            Self::Known(label) => Ok(*label),
            Self::Column(name) => Err(Error::unknown("label", name, Label::ALL.map(Label::name))),
        }
    }

    pub fn is(&self, label: Label) -> bool {
        *self == Self::Known(label)
    }
}

impl From<String> for LabelSpec {
    fn from(name: String) -> Self {
        let known = Label::ALL.into_iter().find(|label| label.name() == name);
        known.map_or(Self::Column(name), Self::Known)
    }
}

impl From<LabelSpec> for String {
    fn from(label: LabelSpec) -> Self {
        label.name().to_owned()
    }
}

/// Why a decision gives no row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DropReason {
    TooFewMoves,
    NotACandidate,
    MissingValue,
    Drawn,
    NoResult,
    Repeated,
    ByRule,
    Filtered,
    Unfinished,
    NoScore,
    GameOver,
    RandomOpening,
    NotSampled,
}

impl std::fmt::Display for DropReason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::TooFewMoves => "with too few moves",
            Self::NotACandidate => "where the move was no candidate",
            Self::MissingValue => "with a missing value",
            Self::Drawn => "of drawn games",
            Self::NoResult => "of games without a result",
            Self::Unfinished => "of games that were not played to the end",
            Self::NoScore => "without a score",
            Self::GameOver => "where the game is over",
            Self::RandomOpening => "as random opening moves",
            Self::NotSampled => "outside the sample of `per_game`",
            Self::Repeated => "as repeats",
            Self::ByRule => "by a skip rule",
            Self::Filtered => "by the filter",
        })
    }
}

/// The number of dropped decisions or rows, by reason.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dropped(pub BTreeMap<DropReason, usize>);

impl Dropped {
    #[inline]
    pub fn add(&mut self, why: DropReason, count: usize) {
        if count > 0 {
            *self.0.entry(why).or_default() += count;
        }
    }

    /// The error for a dataset whose rows were all dropped.
    pub fn no_rows_error(&self) -> Error {
        let reasons = self.0.iter().map(|(why, rows)| format!("{} {why}", count(rows)));
        let reasons = Vec::from_iter(reasons).join(", ");

        if self.0.contains_key(&DropReason::Filtered) {
            return Error::new(format!("`rows.where` leaves no rows (dropped: {reasons})"))
                .under(["rows", "where"]);
        }
        let error = Error::new(format!("there are no rows (dropped: {reasons})"));
        if self.0.contains_key(&DropReason::MissingValue) {
            return error
                .help("remove the features that this data lacks, such as a colour or a rating");
        }
        error
    }

    pub fn merge(&mut self, more: &Self) {
        for (&why, &count) in &more.0 {
            self.add(why, count);
        }
    }
}

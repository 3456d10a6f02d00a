//! A feature: what it measures, what it depends on, and how its values are stored.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::batch::{BatchFeature, Boards};
use super::decision::Decision;
use super::label::Label;
use crate::error::Result;
use crate::game::{Rules, Term};

/// A named measurement, taken from the side of the player who is to move.
#[derive(Clone)]
pub struct Feature {
    #[doc(hidden)]
    pub name: String,
    #[doc(hidden)]
    pub about: String,
    pub(super) scope: Scope,
    #[doc(hidden)]
    pub reads: Reads,
    /// Whether the value is invariant under the board's symmetries.
    #[doc(hidden)]
    pub symmetric: bool,
    pub(crate) column_type: ColumnType,
    /// Whether it reads earlier moves besides the one played.
    pub(super) looks_back: bool,
    /// The terms behind the indicators, if an engine can look them up.
    #[doc(hidden)]
    pub terms: Vec<Term>,
    /// The identity of each batch feature that this feature uses.
    pub(super) identities: Vec<String>,
    pub(super) measure: Measure,
}

/// The games that have a feature.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Any,
    Boards,
    Othello,
    Stones,
}

/// What a feature depends on, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reads {
    /// The position alone, so it can also be measured after the move, as `NAME_after`.
    Position,
    /// The position, with its turn and its legal moves.
    State,
    /// The game so far.
    History,
    /// The move played, too.
    Move,
}

/// The narrowest type that holds every value of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnType {
    Int8,
    Int16,
    Float,
}

pub(super) type Fill<T> = Arc<dyn Fn(&Decision, &mut Vec<T>) + Send + Sync>;
pub(super) type Number = Arc<dyn Fn(&Decision) -> Option<f64> + Send + Sync>;
pub(super) type Names = Arc<dyn Fn(Rules, usize) -> Vec<String> + Send + Sync>;

#[derive(Clone)]
pub(super) enum Measure {
    /// One number, which may be missing.
    Number(Number),
    /// Several columns, named from the rules and the candidate count. Too few values mean missing.
    Columns(Names, Fill<f64>),
    /// `size` indicators, of which `active` are on in each row.
    Sparse { size: usize, active: usize, fill: Fill<u32> },
}

impl Feature {
    /// A feature of an Othello position. It is also available as `NAME_after`, on the position that
    /// the move leads to, so `measure` should read only the discs.
    pub fn of_position(
        name: &str,
        about: &str,
        measure: impl Fn(&Decision) -> f64 + Send + Sync + 'static,
    ) -> Self {
        let feature = Self::of_history(name, about, move |decision| Some(measure(decision)));
        Self { reads: Reads::Position, ..feature }
    }

    /// A feature of an Othello game so far. Where it gives `None`, the row is dropped and counted.
    pub fn of_history(
        name: &str,
        about: &str,
        measure: impl Fn(&Decision) -> Option<f64> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, about, Reads::History, Measure::Number(Arc::new(measure)))
    }

    /// A batch feature of an Othello position. It has an `_after` twin.
    ///
    /// `measure` returns `columns` values for each board, row by row. Several columns are named
    /// `NAME_0`, `NAME_1` and so on. A row with a NaN is dropped and counted. Datasets and fits are
    /// reused only under the same `identity`.
    #[doc(hidden)]
    pub fn of_boards(
        name: &str,
        identity: &str,
        columns: NonZeroUsize,
        measure: impl Fn(Boards) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        let feature =
            BatchFeature { name: name.into(), columns: columns.get(), measure: Box::new(measure) };
        Self::of_batch(feature, identity, Reads::Position)
    }

    /// Like [`Self::of_boards`], but it also sees the move, and so leaks a label that is that move.
    #[doc(hidden)]
    pub fn of_moves(
        name: &str,
        identity: &str,
        columns: NonZeroUsize,
        measure: impl Fn(Boards) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        let feature =
            BatchFeature { name: name.into(), columns: columns.get(), measure: Box::new(measure) };
        Self::of_batch(feature, identity, Reads::Move)
    }

    fn of_batch(feature: BatchFeature, identity: &str, reads: Reads) -> Self {
        let (name, columns, feature) = (feature.name.clone(), feature.columns, Arc::new(feature));
        let names = Vec::from_iter((0..columns).map(|nth| format!("{name}_{nth}")));
        let sees_move = reads == Reads::Move;

        let measure = if columns == 1 {
            Measure::Number(Arc::new(move |decision| {
                Some(decision.batch_values(&feature, sees_move)?[0])
            }))
        } else {
            let fill = move |decision: &Decision, out: &mut Vec<f64>| {
                let values = decision.batch_values(&feature, sees_move);
                out.extend(values.as_deref().unwrap_or_default());
            };
            Measure::Columns(Arc::new(move |_, _| names.clone()), Arc::new(fill))
        };
        Self { identities: vec![identity.to_owned()], ..Self::new(&name, "", reads, measure) }
    }

    pub(super) fn new(name: &str, about: &str, reads: Reads, measure: Measure) -> Self {
        Self {
            name: name.to_owned(),
            about: about.to_owned(),
            scope: Scope::Othello,
            reads,
            symmetric: false,
            column_type: ColumnType::Float,
            looks_back: false,
            terms: Vec::new(),
            identities: Vec::new(),
            measure,
        }
    }

    #[doc(hidden)]
    pub fn leaks(&self, label: Label) -> bool {
        self.reads == Reads::Move && matches!(label, Label::Rank | Label::Square)
    }

    /// Whether it cannot be measured without the moves that led to the position.
    #[doc(hidden)]
    pub fn needs_game(&self) -> bool {
        self.reads == Reads::History || self.looks_back
    }

    #[doc(hidden)]
    pub fn is_sparse(&self) -> bool {
        matches!(self.measure, Measure::Sparse { .. })
    }

    /// The names of its dense columns.
    #[doc(hidden)]
    pub fn columns(&self, rules: Rules, candidates: usize) -> Vec<String> {
        match &self.measure {
            Measure::Number(_) => vec![self.name.clone()],
            Measure::Columns(names, _) => names(rules, candidates),
            Measure::Sparse { .. } => Vec::new(),
        }
    }

    /// The same measurement, taken after the move and still from the mover's side.
    pub(super) fn after(self) -> Self {
        let measure =
            self.measure.taken_at(|decision| decision.after(), |column| column + "_after");
        Self { name: self.name + "_after", reads: Reads::Move, measure, ..self }
    }

    /// The same measurement as if the candidate of this `number` were played, so that it no longer
    /// sees the real move. Its columns begin with `name`.
    pub(super) fn of_candidate(self, number: usize, name: &str) -> Self {
        let reads = if self.needs_game() { Reads::History } else { Reads::State };
        let prefix = name.to_owned();
        let measure = self.measure.taken_at(
            move |decision| decision.with_candidate(number),
            move |column| format!("{prefix}_{column}"),
        );
        // Candidates that flip equally many discs are ordered by their squares.
        Self { reads, measure, symmetric: false, terms: Vec::new(), ..self }
    }
}

impl Measure {
    /// This measure, taken at the `other` decision. It is missing where there is none.
    fn taken_at(
        self,
        other: impl for<'a> Fn(&Decision<'a>) -> Option<Decision<'a>> + Send + Sync + 'static,
        rename: impl Fn(String) -> String + Send + Sync + 'static,
    ) -> Self {
        match self {
            Self::Number(number) => Self::Number(Arc::new(move |at| number(&other(at)?))),
            Self::Columns(names, fill) => Self::Columns(
                Arc::new(move |rules, candidates| {
                    names(rules, candidates).into_iter().map(&rename).collect()
                }),
                Arc::new(move |at, out| other(at).iter().for_each(|at| fill(at, out))),
            ),
            Self::Sparse { size, active, fill } => {
                let fill: Fill<u32> =
                    Arc::new(move |at, out| other(at).iter().for_each(|at| fill(at, out)));
                Self::Sparse { size, active, fill }
            }
        }
    }
}

impl ColumnType {
    pub fn bytes(self) -> usize {
        match self {
            Self::Int8 => 1,
            Self::Int16 => 2,
            Self::Float => 8,
        }
    }
}

impl Label {
    pub fn column_type(self) -> ColumnType {
        if self == Self::Value { ColumnType::Float } else { ColumnType::Int8 }
    }
}

impl Scope {
    pub(super) fn includes(self, rules: Rules) -> bool {
        match self {
            Self::Any => true,
            Self::Boards => rules.grid().is_some(),
            Self::Othello => rules == Rules::Othello,
            Self::Stones => matches!(rules, Rules::Stones(_)),
        }
    }
}

//! Features that are measured on many boards at once, as those of another language have to be.
//!
//! Whoever has many decisions notes what each will need, and has all that measured. That only saves
//! calls: a board that was not noted is measured alone.

use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use crate::error::{Result, bail};
use crate::game::Move;

/// What a [feature of boards](crate::Feature::of_boards) is given. Every list has them in the same
/// order, and bit 0 is a1.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Boards {
    /// The mover's discs.
    pub own: Vec<u64>,
    /// The opponent's discs.
    pub opp: Vec<u64>,
    /// The square of the move that is judged; empty unless the feature sees the move.
    pub moves: Vec<u8>,
}

/// One of those boards.
pub(super) type Sight = (u64, u64, Option<Move>);

type Measure = dyn Fn(Boards) -> Result<Vec<f64>> + Send + Sync;

pub(super) struct Bulk {
    pub(super) name: String,
    pub(super) columns: usize,
    pub(super) measure: Box<Measure>,
}

impl Bulk {
    /// The values of one sight after another. NaN stands for one that is missing.
    pub(super) fn values<'a>(
        &self,
        sights: impl ExactSizeIterator<Item = &'a Sight> + Clone,
    ) -> Result<Vec<f64>> {
        let (name, wanted) = (&self.name, sights.len() * self.columns);
        let boards = Boards {
            own: sights.clone().map(|&(own, ..)| own).collect(),
            opp: sights.clone().map(|&(_, opp, _)| opp).collect(),
            moves: sights.filter_map(|&(.., mv)| Some(mv?.0)).collect(),
        };

        let values = (self.measure)(boards)?;
        if values.len() != wanted {
            bail!("the feature `{name}` gave {} values, where {wanted} are due", values.len());
        }
        if let Some(value) = values.iter().find(|value| value.abs() > 1e100) {
            bail!("the feature `{name}` gave {value:e}, and a value must be within ±1e100");
        }
        // Adding 0 turns -0 into 0, so that equal rows have equal bits.
        Ok(values.into_iter().map(|value| value + 0.0).collect())
    }
}

/// The sights of each such feature, and once they are [measured](Self::measure) their values.
#[derive(Default)]
pub(super) struct Measurements(Vec<Table>);

struct Table {
    bulk: Arc<Bulk>,
    sights: IndexSet<Sight, FixedState>,
    values: Vec<f64>,
}

impl Measurements {
    pub(super) fn note(&mut self, bulk: &Arc<Bulk>, sight: Sight) {
        match self.0.iter_mut().find(|table| Arc::ptr_eq(&table.bulk, bulk)) {
            Some(table) => _ = table.sights.insert(sight),
            None => self.0.push(Table {
                bulk: bulk.clone(),
                sights: IndexSet::from_iter([sight]),
                values: Vec::new(),
            }),
        }
    }

    pub(super) fn measure(mut self) -> Result<Self> {
        for table in &mut self.0 {
            table.values = table.bulk.values(table.sights.iter())?;
        }
        Ok(self)
    }

    pub(super) fn get(&self, bulk: &Arc<Bulk>, sight: Sight) -> Option<&[f64]> {
        let table = self.0.iter().find(|table| Arc::ptr_eq(&table.bulk, bulk))?;
        table.values.chunks(bulk.columns).nth(table.sights.get_index_of(&sight)?)
    }
}

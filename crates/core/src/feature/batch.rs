//! Batch features, which measure many boards in one call, as those written in Python have to.
//!
//! A caller with many decisions requests the boards that each needs, and prefetches them together.
//! That only saves calls: a board that was not requested is measured alone.

use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use crate::error::{Result, bail};
use crate::game::Move;

/// The boards that a batch feature is given, as parallel lists. In a bitboard, bit 0 is a1.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Boards {
    /// The mover's discs.
    pub own: Vec<u64>,
    /// The opponent's discs.
    pub opp: Vec<u64>,
    /// The square of the move that is evaluated; empty unless the feature sees the move.
    pub moves: Vec<u8>,
}

/// One board of a batch: the mover's discs, the opponent's, and any move that is evaluated.
pub(super) type BoardKey = (u64, u64, Option<Move>);

type BatchFn = dyn Fn(Boards) -> Result<Vec<f64>> + Send + Sync;

pub(super) struct BatchFeature {
    pub(super) name: String,
    pub(super) columns: usize,
    pub(super) measure: Box<BatchFn>,
}

impl BatchFeature {
    /// The values of all `boards`, row by row. NaN marks a missing value.
    pub(super) fn values<'a>(
        &self,
        boards: impl ExactSizeIterator<Item = &'a BoardKey> + Clone,
    ) -> Result<Vec<f64>> {
        let (name, wanted) = (&self.name, boards.len() * self.columns);
        let given = Boards {
            own: boards.clone().map(|&(own, ..)| own).collect(),
            opp: boards.clone().map(|&(_, opp, _)| opp).collect(),
            moves: boards.filter_map(|&(.., mv)| Some(mv?.0)).collect(),
        };

        let values = (self.measure)(given)?;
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

/// Each batch feature's requested boards and, after [`Self::measure`], their values.
#[derive(Default)]
pub(super) struct Prefetched(Vec<FeatureValues>);

struct FeatureValues {
    feature: Arc<BatchFeature>,
    boards: IndexSet<BoardKey, FixedState>,
    values: Vec<f64>,
}

impl Prefetched {
    pub(super) fn request(&mut self, feature: &Arc<BatchFeature>, board: BoardKey) {
        match self.0.iter_mut().find(|table| Arc::ptr_eq(&table.feature, feature)) {
            Some(table) => _ = table.boards.insert(board),
            None => self.0.push(FeatureValues {
                feature: feature.clone(),
                boards: IndexSet::from_iter([board]),
                values: Vec::new(),
            }),
        }
    }

    pub(super) fn measure(mut self) -> Result<Self> {
        for table in &mut self.0 {
            table.values = table.feature.values(table.boards.iter())?;
        }
        Ok(self)
    }

    pub(super) fn get(&self, feature: &Arc<BatchFeature>, board: BoardKey) -> Option<&[f64]> {
        let table = self.0.iter().find(|table| Arc::ptr_eq(&table.feature, feature))?;
        table.values.chunks(feature.columns).nth(table.boards.get_index_of(&board)?)
    }
}

//! The tables that a report opens with, in every form.

use super::table::Table;
use super::{overview, ranking_table, replication};
use crate::experiment::Results;

/// Any ranking, of at most `places` fits of several experiments, and then their variants' scores.
pub(super) fn main_tables(results: &Results, places: usize) -> Vec<Table> {
    let mut tables = vec![ranking_table::table(results, places)];
    tables.extend(replication::tables(results).unwrap_or_else(|| vec![overview::table(results)]));
    tables.retain(|table| !table.rows.is_empty());
    tables
}

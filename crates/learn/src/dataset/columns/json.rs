//! A table in JSON, as a data frame. polars' own reader knows neither pandas' layouts nor lines.

use fliplab_core::error::{Error, Result};
use fliplab_core::feature::MAX_COLUMNS;
use fliplab_core::record::GameFile;
use indexmap::IndexMap;

use super::Batch;

impl Batch {
    /// A column for each key. A row without that key has no value there.
    pub(in crate::dataset) fn of_json(file: GameFile) -> Result<Self> {
        let name = file.name.clone();
        let (mut columns, mut places) = (IndexMap::<String, Vec<String>>::new(), Vec::new());
        file.json_rows(&mut |names, cells, place| {
            for (name, &cell) in names.iter().zip(cells) {
                let column = columns.entry(name.clone()).or_default();
                column.resize(places.len(), String::new());
                column.push(cell.to_owned());
            }
            if columns.len() > MAX_COLUMNS {
                let cause = format!("the table is past the limit of {MAX_COLUMNS} columns");
                return Err(Error::new(cause).at(place.within(&name)));
            }
            places.push(place);
            Ok(())
        })?;

        columns.values_mut().for_each(|column| column.resize(places.len(), String::new()));
        let shapes = places.into_iter().map(|place| (place, columns.len())).collect();
        let (names, cells): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        Self::of_cells(&name, names.into(), cells, shapes)
    }
}

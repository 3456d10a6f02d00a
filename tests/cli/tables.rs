//! Seeded tables whose truth is known.

use rand_mt::Mt;

/// Three uniform columns, and a class.
pub(crate) type Row = ([f64; 3], bool);

/// The lines of a config that reads such a table from `t.csv`.
pub(crate) const READS_TABLE: &str =
    "table.file = 't.csv'\nrows = { label = 'y', features = ['a', 'b', 'c'] }\n";

fn draws(count: usize, seed: u32) -> impl Iterator<Item = [f64; 4]> {
    let mut random = Mt::new(seed);
    // Such values are exact in the 32 bits that scikit-learn's trees have.
    (0..count).map(move |_| [(); 4].map(|()| f64::from(random.next_u32() % 1024) / 1024.0))
}

/// Half of the rows have each class, whatever their values.
pub(crate) fn noise(count: usize, seed: u32) -> Vec<Row> {
    draws(count, seed).enumerate().map(|(row, [a, b, c, _])| ([a, b, c], row % 2 == 0)).collect()
}

/// The class is `a + b > 1`, but for one row in ten.
pub(crate) fn signal(count: usize, seed: u32) -> Vec<Row> {
    draws(count, seed).map(|[a, b, c, luck]| ([a, b, c], (a + b > 1.0) != (luck < 0.1))).collect()
}

/// With a column `g`, which deals the rows into so many `groups`.
pub(crate) fn csv(rows: &[Row], groups: usize) -> String {
    let line = |(row, ([a, b, c], y)): (usize, &Row)| {
        format!("{a},{b},{c},{},{}\n", u8::from(*y), row % groups)
    };
    "a,b,c,y,g\n".to_owned() + &String::from_iter(rows.iter().enumerate().map(line))
}

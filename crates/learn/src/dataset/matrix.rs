//! Rows of numbers in memory. Most features are small whole numbers, which take a byte each.

use ndarray::Array2;

/// Rows of one width, one after another.
#[derive(Clone, Default)]
pub struct Matrix {
    values: MatrixValues,
    rows: usize,
    width: usize,
}

#[derive(Clone)]
enum MatrixValues {
    /// Used until a value does not fit in a byte.
    Bytes(Vec<i8>),
    Floats(Vec<f64>),
}

impl Default for MatrixValues {
    fn default() -> Self {
        Self::Bytes(Vec::new())
    }
}

/// Converts a small whole number to a byte. Adding 1.5 × 2⁵² puts it in the low bits of the
/// mantissa, which avoids the range check of a cast.
#[inline(always)]
pub(super) fn as_byte(value: f64) -> i8 {
    (value + 1.5 * (1u64 << 52) as f64).to_bits() as i8
}

/// Grows by an eighth, because doubling would reserve far more address space than is ever used.
fn append<T>(values: &mut Vec<T>, more: impl ExactSizeIterator<Item = T>) {
    if values.capacity() < values.len() + more.len() {
        values.reserve_exact(more.len() + values.len() / 8);
    }
    values.extend(more);
}

impl Matrix {
    pub fn len(&self) -> usize {
        self.rows
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// All values, if each is held in a byte.
    pub(crate) fn bytes(&self) -> Option<&[i8]> {
        if let MatrixValues::Bytes(bytes) = &self.values { Some(bytes) } else { None }
    }

    pub(crate) fn push(&mut self, row: &[f64]) {
        let fits = |all: bool, &value: &f64| all & (f64::from(as_byte(value)) == value);
        if let Some(bytes) = self.bytes().filter(|_| !row.iter().fold(true, fits)) {
            self.values = MatrixValues::Floats(bytes.iter().copied().map(f64::from).collect());
        }

        match &mut self.values {
            MatrixValues::Bytes(bytes) => append(bytes, row.iter().copied().map(as_byte)),
            MatrixValues::Floats(floats) => append(floats, row.iter().copied()),
        }
        (self.rows, self.width) = (self.rows + 1, row.len());
    }

    /// Adds the values of a row to `out`.
    #[inline]
    pub(crate) fn read(&self, row: usize, out: &mut Vec<f64>) {
        let span = row * self.width..(row + 1) * self.width;
        match &self.values {
            MatrixValues::Bytes(bytes) => out.extend(bytes[span].iter().copied().map(f64::from)),
            MatrixValues::Floats(floats) => out.extend(&floats[span]),
        }
    }

    pub(crate) fn row(&self, row: usize) -> Vec<f64> {
        let mut values = Vec::new();
        self.read(row, &mut values);
        values
    }

    /// Whether a row has these `values`.
    #[inline]
    pub(super) fn row_equals(&self, row: usize, values: &[f64]) -> bool {
        let span = row * self.width..(row + 1) * self.width;
        match &self.values {
            MatrixValues::Bytes(bytes) => {
                bytes[span].iter().zip(values).all(|(&a, &b)| f64::from(a) == b)
            }
            MatrixValues::Floats(floats) => floats[span] == *values,
        }
    }

    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = f64> {
        (0..self.rows).map(move |row| match &self.values {
            MatrixValues::Bytes(bytes) => bytes[row * self.width + column].into(),
            MatrixValues::Floats(floats) => floats[row * self.width + column],
        })
    }

    /// The given rows as floats.
    pub(crate) fn floats(&self, rows: impl ExactSizeIterator<Item = usize>) -> Array2<f64> {
        let shape = (rows.len(), self.width);
        let mut values = Vec::with_capacity(shape.0 * shape.1);
        rows.for_each(|row| self.read(row, &mut values));
        Array2::from_shape_vec(shape, values).unwrap_or_default()
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        fn of<T: Copy>(values: &[T], rows: &[usize], width: usize) -> Vec<T> {
            let mut chosen = Vec::with_capacity(rows.len() * width);
            rows.iter().for_each(|row| chosen.extend(&values[row * width..][..width]));
            chosen
        }

        let values = match &self.values {
            MatrixValues::Bytes(bytes) => MatrixValues::Bytes(of(bytes, rows, self.width)),
            MatrixValues::Floats(floats) => MatrixValues::Floats(of(floats, rows, self.width)),
        };
        Self { values, rows: rows.len(), width: self.width }
    }
}

impl<R: AsRef<[f64]>> FromIterator<R> for Matrix {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut matrix = Self::default();
        rows.into_iter().for_each(|row| matrix.push(row.as_ref()));
        matrix
    }
}

/// Serialised as one flat list of values.
impl serde::Serialize for Matrix {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.values {
            MatrixValues::Bytes(bytes) => bytes.serialize(serializer),
            MatrixValues::Floats(floats) => floats.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_back_as_they_went_in_and_only_small_whole_numbers_are_bytes() {
        for last in [-128.0, 128.0, 0.5, -256.0, 1e100] {
            let rows = [[1.0, -1.0], [127.0, 0.0], [3.0, last]];
            let matrix = Matrix::from_iter(rows);

            assert_eq!(matrix.bytes().is_some(), last == -128.0, "{last}");
            assert_eq!(matrix.floats(0..3), ndarray::arr2(&rows));
            assert!(matrix.select(&[2, 0]).column(1).eq([last, -1.0]));
        }
    }
}

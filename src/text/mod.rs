//! Text on its way in and out. Every file that people write is decoded here, and only here.

mod decode;
mod delimited;
mod format;
mod ignored;
#[cfg(test)]
pub(crate) mod mutations;
mod normalize;
mod number;

pub(crate) use decode::{
    LineReader, MAX_SMALL_FILE_BYTES, decoded, display_path, encoding_of, open, read_small,
};
pub(crate) use delimited::{BLANKS, RowReader, SEARCHED_LINES, TableBody, split_by_each_separator};
pub(crate) use format::{
    amount, amount_beside, bytes, count, csv_line, elide_middle, escape_controls, escape_formula,
    ordinal, plural, signed_digits, wrap,
};
pub(crate) use ignored::IgnoredLines;
pub(crate) use normalize::{normalize, normalize_name, same_name, to_half_width};
pub(crate) use number::{DecimalMark, NumberParser};

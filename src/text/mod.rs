//! Text on its way in and out. Every file that people write is decoded here, and only here.

mod decode;
mod delimited;
#[cfg(test)]
pub(crate) mod mutations;
mod notice;
mod number;
mod show;
mod words;

pub(crate) use decode::{
    LineReader, MAX_SMALL_FILE_BYTES, decoded, display_path, encoding_of, open, read_small,
};
pub(crate) use delimited::{BLANKS, RowReader, SEARCHED_LINES, TableBody, split_by_each_separator};
pub(crate) use notice::IgnoredLines;
pub(crate) use number::{DecimalMark, NumberParser};
pub(crate) use show::{
    amount, amount_beside, bytes, count, csv_line, elide_middle, escape_controls, escape_formula,
    ordinal, plural, signed_digits, wrap,
};
pub(crate) use words::{normalize, normalize_name, same_name, to_half_width};

//! Text on its way in and out. Every file that people write is decoded here, and only here.

mod decode;
mod delimited;
#[cfg(test)]
pub(crate) mod mutations;
mod notice;
mod number;
mod show;
mod words;

pub(crate) use decode::{LARGEST_SMALL_FILE, Text, decoded, encoding_of, open, read_small, shown};
pub(crate) use delimited::{BLANKS, Body, Delimited, SEARCHED_LINES, readings};
pub(crate) use notice::PassedOver;
pub(crate) use number::{DecimalMark, Numbers};
pub(crate) use show::{
    abridged, amount, amount_beside, bytes, count, csv_line, inert, ordinal, plural, printable,
    signed_digits, wrap,
};
pub(crate) use words::{folded, folded_name, narrowed, same_name};

//! Text on its way in and out. Every file that people write is decoded here, and only here.

mod decode;
mod delimited;
#[cfg(test)]
pub(crate) mod mutations;
mod number;
mod show;

pub(crate) use decode::{Text, read_small};
pub(crate) use delimited::{Delimited, SEARCHED_LINES, folded, same_name};
pub(crate) use number::{DecimalMark, Numbers};
pub(crate) use show::{bytes, count, csv_line, plural, printable};

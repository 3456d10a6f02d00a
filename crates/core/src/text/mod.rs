//! Text input and output. Every file that people write is decoded here, and only here.

mod decode;
mod delimited;
mod format;
mod ignored;
mod layout;
pub mod mutations;
mod normalize;
mod number;

pub use decode::{LineReader, MAX_SMALL_FILE_BYTES, open, read_small};
pub(crate) use decode::{decoded, display_path, encoding_of};
pub(crate) use delimited::BLANKS;
pub use delimited::{RowShape, TableBody, ensure_width, is_missing, is_spreadsheet_error};
pub use format::{
    amount, amount_beside, bytes, count, csv_line, elide_middle, escape_controls, escape_formula,
    ordinal, plural, signed_digits, wrap,
};
pub use ignored::IgnoredLines;
pub use layout::{Layout, SEARCHED_LINES};
pub(crate) use layout::{split_by_each_separator, trimmed};
pub(crate) use normalize::to_half_width;
pub use normalize::{normalize, normalize_name, same_name};
pub use number::{DecimalMark, NumberParser};

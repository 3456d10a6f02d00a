//! Parquet's dictionary encoding, for the two kinds of column that make up nearly all of a dataset.
//!
//! polars encodes one value at a time, which takes longer than playing the games. Here the
//! dictionary is every number from the minimum to the maximum, so an index costs one subtraction.

use polars::prelude::{Column, DataType};
use polars_parquet::parquet::CowBuffer;
use polars_parquet::parquet::encoding::uleb128;
use polars_parquet::parquet::page::{DataPage, DataPageHeader, DataPageHeaderV1, DictPage};
use polars_parquet::write::{Descriptor, Encoding, Page};

use super::part::RESULT;

/// The pages of a column without nulls; none if it is better left to polars.
pub(super) fn encode(column: &Column, descriptor: &Descriptor) -> Option<Vec<Page>> {
    let (min, span, indices) = match column.dtype() {
        DataType::Int8 if column.name() != RESULT => packed(column.try_i8()?.cont_slice().ok()?)?,
        DataType::UInt32 => runs(column.try_u32()?.cont_slice().ok()?)?,
        _ => return None,
    };

    let dictionary = (0..=span).flat_map(|index| min.wrapping_add(index).to_le_bytes()).collect();
    let header = DataPageHeader::V1(DataPageHeaderV1 {
        num_values: column.len().try_into().ok()?,
        encoding: Encoding::RleDictionary.into(),
        definition_level_encoding: Encoding::Rle.into(),
        repetition_level_encoding: Encoding::Rle.into(),
        statistics: None,
    });

    let dictionary = DictPage::new(CowBuffer::Owned(dictionary), span as usize + 1, false);
    let data = DataPage::new(header, CowBuffer::Owned(indices), descriptor.clone(), column.len());
    Some(vec![Page::Dict(dictionary), Page::Data(data)])
}

/// The minimum, the largest index, and the encoded indices, whose first byte is their bit width.
type Encoded = (u32, u32, Vec<u8>);

fn push_header(bytes: &mut Vec<u8>, header: usize) {
    let mut digits = [0; 10];
    let length = uleb128::encode(header as u64, &mut digits);
    bytes.extend(&digits[..length]);
}

/// One bit-packed run: a block of eight indices takes `width` bytes.
fn packed(values: &[i8]) -> Option<Encoded> {
    let (min, max) = (values.iter().copied().min()?, values.iter().copied().max()?);
    let span = max.abs_diff(min);
    let width = span.max(1).ilog2() as usize + 1;
    let (blocks, rest) = values.as_chunks::<8>();
    let last = (!rest.is_empty()).then(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&min)));
    let mut bytes = vec![width as u8];
    push_header(&mut bytes, values.len().div_ceil(8) << 1 | 1);

    for block in blocks.iter().chain(&last) {
        let word = u64::from_le_bytes(block.map(|value| value.wrapping_sub(min) as u8));
        let word = word & 0x00ff_00ff_00ff_00ff | (word >> 8 & 0x00ff_00ff_00ff_00ff) << width;
        let word =
            word & 0x0000_ffff_0000_ffff | (word >> 16 & 0x0000_ffff_0000_ffff) << (2 * width);
        bytes.extend((word & 0xffff_ffff | word >> 32 << (4 * width)).to_le_bytes());
        bytes.truncate(bytes.len() - (8 - width));
    }
    Some((i32::from(min) as u32, span.into(), bytes))
}

/// Run-length encoding, for the column of game numbers.
fn runs(values: &[u32]) -> Option<Encoded> {
    let (min, mut span, mut bytes) = (*values.first()?, 0, vec![16]);
    for run in values.chunk_by(u32::eq) {
        let index = u16::try_from(run[0].checked_sub(min)?).ok()?;
        push_header(&mut bytes, run.len() << 1);
        bytes.extend(index.to_le_bytes());
        span = span.max(index.into());
    }
    Some((min, span, bytes))
}

//! A column of a block as bytes. Whole numbers take as few bytes each as the largest needs, and most
//! figures are whole numbers of tenths. Reading that is little more than copying it.
//!
//! This is a stored format, so a change needs a new version of the schema.

use std::borrow::Cow;

use firstink_analysis::table::{Labels, Values};
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

/// Up to here, tenths are exact in a floating-point number.
const MAX_TENTHS: f64 = 9e15;

#[derive(Serialize, Deserialize)]
enum Encoded<'a> {
    Labels {
        text: &'a str,
        #[serde(borrow)]
        ends: Packed<'a>,
        codes: Packed<'a>,
    },
    /// An offset of 0 stands for no number, and any other is added to `base`.
    Tenths { base: f64, offsets: Packed<'a> },
    /// Eight bytes for each number.
    Floats(&'a Bytes),
}

/// Whole numbers, in little-endian order.
#[derive(Serialize, Deserialize)]
enum Packed<'a> {
    Same { value: u32, count: usize },
    U8(#[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>),
    U16(#[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>),
    U32(#[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>),
}

pub fn encode(values: &Values) -> Vec<u8> {
    let floats: Vec<u8>;
    let encoded = match values {
        Values::Labels(labels) => Encoded::Labels {
            text: &labels.text,
            ends: Packed::of(&labels.ends),
            codes: Packed::of(&labels.codes),
        },
        Values::Numbers(numbers) => match as_tenths(numbers) {
            Some(tenths) => tenths,
            None => {
                floats = numbers.iter().flat_map(|it| it.to_le_bytes()).collect();
                Encoded::Floats(Bytes::new(&floats))
            }
        },
    };
    postcard::to_allocvec(&encoded).unwrap_or_default()
}

/// `None` unless every number would come back exactly.
fn as_tenths(numbers: &[f64]) -> Option<Encoded<'static>> {
    let least = numbers.iter().copied().fold(f64::INFINITY, f64::min);
    let base = (least * 10.0).round() - 1.0;
    let offset_of = |&number: &f64| {
        if number.is_nan() {
            return Some(0);
        }
        let offset = ((number * 10.0).round() - base) as u32;
        (offset > 0 && from_tenths(base, offset) == number).then_some(offset)
    };
    let offsets: Vec<_> = numbers.iter().map(offset_of).collect::<Option<_>>()?;
    (base.abs() < MAX_TENTHS).then(|| Encoded::Tenths {
        base,
        offsets: Packed::of(&offsets),
    })
}

#[inline]
fn from_tenths(base: f64, offset: u32) -> f64 {
    let number = (base + f64::from(offset)) / 10.0;
    if offset == 0 { f64::NAN } else { number }
}

/// `None` if the bytes are no column of so many rows.
pub fn decode(bytes: &[u8], row_count: usize) -> Option<Values> {
    let numbers: Vec<_> = match postcard::from_bytes(bytes).ok()? {
        Encoded::Labels { text, ends, codes } => {
            let labels = Labels {
                text: text.into(),
                ends: ends.unpack(row_count, |end| end),
                codes: codes.unpack(row_count, |code| code),
            };
            let is_valid = labels.codes.len() == row_count
                && (codes.greatest() as usize) < labels.code_count();
            return is_valid.then_some(Values::Labels(labels));
        }
        Encoded::Tenths { base, offsets } => offsets.unpack(row_count, |it| from_tenths(base, it)),
        Encoded::Floats(bytes) => {
            let (floats, _) = bytes.as_chunks();
            floats.iter().map(|&it| f64::from_le_bytes(it)).collect()
        }
    };
    (numbers.len() == row_count).then_some(Values::Numbers(numbers))
}

impl Packed<'_> {
    fn of(numbers: &[u32]) -> Self {
        let greatest = numbers.iter().max().copied().unwrap_or(0);
        let all = numbers.iter().copied();
        if numbers.iter().all(|&number| number == greatest) {
            Self::Same {
                value: greatest,
                count: numbers.len(),
            }
        } else if greatest <= u8::MAX.into() {
            Self::U8(all.map(|it| it as u8).collect())
        } else if greatest <= u16::MAX.into() {
            Self::U16(all.flat_map(|it| (it as u16).to_le_bytes()).collect())
        } else {
            Self::U32(all.flat_map(u32::to_le_bytes).collect())
        }
    }

    /// `max_count` keeps a damaged count from taking all memory. No valid column has more numbers.
    fn unpack<T: Clone>(&self, max_count: usize, convert: impl Fn(u32) -> T) -> Vec<T> {
        match self {
            Self::Same { value, count } => vec![convert(*value); max_count.min(*count)],
            Self::U8(bytes) => bytes.iter().map(|&it| convert(it.into())).collect(),
            Self::U16(bytes) => shorts(bytes).map(|it| convert(it.into())).collect(),
            Self::U32(bytes) => words(bytes).map(convert).collect(),
        }
    }

    fn greatest(&self) -> u32 {
        match self {
            Self::Same { value, .. } => *value,
            Self::U8(bytes) => bytes.iter().copied().fold(0, u8::max).into(),
            Self::U16(bytes) => shorts(bytes).fold(0, u16::max).into(),
            Self::U32(bytes) => words(bytes).fold(0, u32::max),
        }
    }
}

fn shorts(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it))
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it))
}

#[cfg(test)]
mod tests {
    use super::{Labels, Values, decode, encode};

    #[test]
    fn every_number_comes_back_exactly() {
        let columns: [&[f64]; 7] = [
            &[0.1, 25.4, f64::NAN],
            &[-3.3, 6000.7, 0.0],
            &[1.8e12, 1.8e12 + 0.3, 1.8e12 + 9e6],
            &[0.0, 1.8e12, f64::NAN],
            &[0.1 + 0.2, 1.0, 2.0],
            &[9e15, 9e15 - 1.0, 9e15 - 2.0],
            &[7.0, 7.0, 7.0],
        ];
        let bits = |numbers: &[f64]| Vec::from_iter(numbers.iter().map(|it| it.to_bits()));
        for numbers in columns {
            let decoded = decode(&encode(&Values::Numbers(numbers.into())), 3).unwrap();
            assert_eq!(bits(decoded.numbers()), bits(numbers));
        }
    }

    #[test]
    fn a_damaged_column_is_refused() {
        let labels = |codes: [u32; 2]| {
            encode(&Values::Labels(Labels {
                text: "ab".into(),
                ends: vec![1, 2],
                codes: codes.into(),
            }))
        };
        let valid = labels([2, 0]);
        assert!(decode(&valid, 2).is_some());
        assert!(decode(&valid, 3).is_none());
        assert!(decode(&valid[..valid.len() - 1], 2).is_none());
        assert!(decode(&labels([3, 0]), 2).is_none());
    }
}

//! Decodes one PLY record, in any encoding. Every value is read as an f64, which holds them all.

use super::header::{Element, Scalar};
use crate::import::fault::Checked;
use crate::import::input::Input;
use crate::import::text::Words;

/// The values of one record, by property index. It is reused from record to record.
pub(super) struct Record {
    fields: Vec<Field>,
}

struct Field {
    length_type: Option<Scalar>,
    scalar: Scalar,
    /// Values that nobody wants are stepped over.
    wanted: bool,
    value: f64,
    length: usize,
    list: Vec<f64>,
}

impl Record {
    /// A record that decodes the `wanted` properties, and the length of every list.
    pub fn new(element: &Element, wanted: &[usize]) -> Self {
        let fields = element.properties.iter().enumerate().map(|(index, property)| Field {
            length_type: property.length,
            scalar: property.scalar,
            wanted: wanted.contains(&index),
            value: 0.0,
            length: 0,
            list: Vec::new(),
        });
        Self { fields: fields.collect() }
    }

    pub fn value(&self, property: usize) -> f64 {
        self.fields[property].value
    }

    pub fn length(&self, property: usize) -> usize {
        self.fields[property].length
    }

    pub fn list(&self, property: usize) -> &[f64] {
        &self.fields[property].list
    }

    /// Replaces its values with the next record's.
    #[inline]
    pub fn read(&mut self, values: &mut impl Values) -> Checked<()> {
        for field in &mut self.fields {
            match field.length_type {
                None if field.wanted => field.value = values.read(field.scalar)?,
                None => values.skip(field.scalar, 1)?,
                Some(length_type) => {
                    field.length = values.read_length(length_type)?;
                    if field.wanted {
                        field.list.clear();
                        for _ in 0..field.length {
                            field.list.push(values.read(field.scalar)?);
                        }
                    } else {
                        values.skip(field.scalar, field.length)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// A sequence of values whose types the header gives.
pub(super) trait Values {
    fn read(&mut self, scalar: Scalar) -> Checked<f64>;
    fn skip(&mut self, scalar: Scalar, count: usize) -> Checked<()>;

    /// The length of the list that follows.
    #[inline(always)]
    fn read_length(&mut self, scalar: Scalar) -> Checked<usize> {
        let length = self.read(scalar)?;
        if f64::from(length as u32) != length {
            return Err(format!("a list cannot have {length} values"));
        }
        Ok(length as u32 as usize)
    }
}

const SHORT_LINE: &str = "the line has fewer values than the header declares; the file may be cut off";

impl Values for Words<'_> {
    fn read(&mut self, _: Scalar) -> Checked<f64> {
        crate::import::text::number(self.next().ok_or(SHORT_LINE)?)
    }

    fn skip(&mut self, _: Scalar, count: usize) -> Checked<()> {
        if self.take(count).count() == count { Ok(()) } else { Err(SHORT_LINE.into()) }
    }
}

/// What is left of a binary body.
pub(super) struct Binary<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

const CUT_OFF: &str = "the file ends here; it is cut off, or its header claims more than it holds";

impl Binary<'_> {
    /// The next value's bytes, in little-endian order.
    #[inline]
    fn take<const SIZE: usize>(&mut self) -> Checked<[u8; SIZE]> {
        let (&value, rest) = self.bytes.split_first_chunk().ok_or(CUT_OFF)?;
        self.bytes = rest;
        let mut value = value;
        if self.big_endian {
            value.reverse();
        }
        Ok(value)
    }
}

impl Values for Binary<'_> {
    #[inline(always)]
    fn read(&mut self, scalar: Scalar) -> Checked<f64> {
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.take()?) as f64,
            Scalar::U64 => u64::from_le_bytes(self.take()?) as f64,
            Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    #[inline]
    fn skip(&mut self, scalar: Scalar, count: usize) -> Checked<()> {
        self.bytes = self.bytes.get(scalar.size().saturating_mul(count)..).ok_or(CUT_OFF)?;
        Ok(())
    }
}

/// A place in a binary body that stays in the file, for stepping over lists that may be too long to hold.
pub(super) struct Cursor<'a> {
    pub input: &'a Input,
    pub offset: usize,
    pub big_endian: bool,
}

impl Values for Cursor<'_> {
    fn read(&mut self, scalar: Scalar) -> Checked<f64> {
        let bytes = self.input.read_up_to(self.offset, scalar.size()).map_err(|error| error.to_string())?;
        self.offset += bytes.len();
        Binary { bytes: &bytes, big_endian: self.big_endian }.read(scalar)
    }

    fn skip(&mut self, scalar: Scalar, count: usize) -> Checked<()> {
        let end = self.offset.saturating_add(scalar.size().saturating_mul(count));
        self.offset = Some(end).filter(|&end| end <= self.input.len()).ok_or(CUT_OFF)?;
        Ok(())
    }
}

//! Finds each element's records in a PLY body, in blocks that can be decoded in parallel.
//!
//! This also proves that the file holds what its header claims, before anything is allocated for it.

use std::ops::Range;

use rayon::prelude::*;

use super::header::{Element, Encoding, Header};
use super::record::{Binary, Record};
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::text::Text;

const RECORDS_PER_BLOCK: usize = 1 << 14;

/// An element and its data.
pub(super) struct Table<'a> {
    pub element: &'a Element,
    pub blocks: Vec<Block<'a>>,
    encoding: Encoding,
}

/// Consecutive records of one element.
#[derive(Clone)]
pub(super) struct Block<'a> {
    data: Text<'a>,
    pub records: Range<usize>,
}

impl<'a> Table<'a> {
    /// Calls `visit` with each record of `block`, of which only the `wanted` properties are decoded.
    pub fn read(&self, block: &Block, wanted: &[usize], mut visit: impl FnMut(&Record) -> Checked<()>) -> Parsed<()> {
        let mut record = Record::new(self.element, wanted);
        if self.encoding == Encoding::Ascii {
            for (index, line) in block.records.clone().zip(block.data) {
                let mut words = line.words();
                let result = record.read(&mut words).and_then(|()| match words.next() {
                    Some(_) => Err("the line has more values than the header declares".into()),
                    None => visit(&record),
                });
                result.map_err(|cause| line.fault(format!("{} {index}: {cause}", self.element.name)))?;
            }
        } else {
            let mut values = self.binary(block.data.bytes);
            for index in block.records.clone() {
                record.read(&mut values).and_then(|()| visit(&record)).map_err(|cause| self.fault(index, cause))?;
            }
        }
        Ok(())
    }

    fn binary(&self, bytes: &'a [u8]) -> Binary<'a> {
        Binary { bytes, big_endian: self.encoding == Encoding::BigEndian }
    }

    fn fault(&self, record: usize, cause: String) -> Fault {
        Fault::new(format_args!("{} {record}", self.element.name), cause)
    }

    /// The bytes that these records take, if they start at `bytes`.
    fn measure(&self, bytes: &'a [u8], records: Range<usize>) -> Parsed<usize> {
        let (mut record, mut values) = (Record::new(self.element, &[]), self.binary(bytes));
        for index in records {
            record.read(&mut values).map_err(|cause| self.fault(index, cause))?;
        }
        Ok(bytes.len() - values.bytes.len())
    }

    /// Takes its records from the front of a binary body.
    fn take_binary(&mut self, body: &mut Text<'a>) -> Parsed<()> {
        let Element { count, ref properties, ref name } = *self.element;
        let least: usize = properties.iter().map(|property| property.length.unwrap_or(property.scalar).size()).sum();
        if count.saturating_mul(least) > body.bytes.len() {
            let cause = format!("the header claims {count}, but only {} bytes are left", body.bytes.len());
            return Err(Fault::new(format_args!("element {name}"), cause + "; the file may be cut off"));
        }
        let blocks = (0..count.div_ceil(RECORDS_PER_BLOCK)).into_par_iter();
        let blocks = blocks.map(|block| block * RECORDS_PER_BLOCK..count.min((block + 1) * RECORDS_PER_BLOCK));

        // Where a list starts depends on all the lists before it. But nearly always every record is as long as the
        // first, so each block is measured, in parallel, where it would then be. A wrong guess is measured again.
        let (start, stride) = (*body, self.measure(body.bytes, 0..1)?);
        let has_lists = properties.iter().any(|property| property.length.is_some());
        let guess = |records: Range<usize>| {
            let at = records.start.saturating_mul(stride);
            let length = match has_lists {
                true => start.bytes.get(at..).and_then(|bytes| self.measure(bytes, records.clone()).ok()),
                false => Some(records.len() * stride),
            };
            (records, at, length)
        };
        for (records, at, length) in blocks.map(guess).collect::<Vec<_>>() {
            let length = match length {
                Some(length) if at == body.offset - start.offset => length,
                _ => self.measure(body.bytes, records.clone())?,
            };
            self.blocks.push(Block { data: body.split_front(length), records });
        }
        Ok(())
    }

    /// Takes its records, one a line, from a stack of chunks with their line counts.
    fn take_lines(&mut self, chunks: &mut Vec<(Text<'a>, usize)>) -> Parsed<()> {
        let (mut found, count) = (0, self.element.count);
        while found < count {
            let Some((data, lines)) = chunks.pop() else {
                let cause = format!("the header claims {count}, but the file ends after {found}; it may be cut off");
                return Err(Fault::new(format_args!("element {}", self.element.name), cause));
            };
            let taken = lines.min(count - found);
            if taken < lines {
                let mut rest = data;
                rest.nth(taken - 1);
                chunks.push((rest, lines - taken));
            }
            self.blocks.push(Block { data, records: found..found + taken });
            found += taken;
        }
        Ok(())
    }
}

/// The table of every element that has data, and whether anything is left over after them.
pub(super) fn locate<'a>(header: &'a Header, mut body: Text<'a>) -> Parsed<(Vec<Table<'a>>, bool)> {
    let elements = header.elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty());
    let mut tables: Vec<_> =
        elements.map(|element| Table { element, blocks: Vec::new(), encoding: header.encoding }).collect();
    if header.encoding == Encoding::Ascii {
        let mut chunks = body.chunks(|_| true).into_par_iter().rev().map(|chunk| (chunk, chunk.count())).collect();
        tables.iter_mut().try_for_each(|table| table.take_lines(&mut chunks))?;
        Ok((tables, chunks.iter().any(|&(_, lines)| lines > 0)))
    } else {
        tables.iter_mut().try_for_each(|table| table.take_binary(&mut body))?;
        Ok((tables, body.next().is_some()))
    }
}

//! The records of one PLY element, in blocks that can be read and decoded in parallel.

use std::ops::Range;

use super::header::{Element, Encoding};
use super::record::{Binary, Cursor, Record};
use crate::import::chunks;
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::input::Input;
use crate::import::text::Text;
use crate::import::workspace::Workspace;

/// An element and where its data lies.
pub(super) struct Table<'a> {
    pub element: &'a Element,
    pub blocks: Vec<Block>,
    pub encoding: Encoding,
    pub input: &'a Input,
    pub workspace: Workspace<'a>,
}

/// Consecutive records of one element: about a chunk of the file, or a single record that is longer.
pub(super) struct Block {
    pub bytes: Range<usize>,
    pub records: Range<usize>,
}

impl Table<'_> {
    pub fn windows(&self) -> impl Iterator<Item = &[Block]> {
        self.workspace.windows(&self.blocks, |block| block.bytes.len())
    }

    /// Calls `visit` with each record of `block`, of which only the `wanted` properties are decoded.
    pub fn read(&self, block: &Block, wanted: &[usize], visit: impl FnMut(&Record) -> Checked<()>) -> Parsed<()> {
        self.load(block, |data| self.decode(data, block.records.clone(), wanted, visit))
    }

    /// Like [`Self::read`], for the records whose index is a multiple of `step`.
    pub fn read_every(
        &self,
        step: usize,
        block: &Block,
        wanted: &[usize],
        mut visit: impl FnMut(&Record),
    ) -> Parsed<()> {
        let chosen = block.records.start.next_multiple_of(step)..block.records.end;
        if chosen.is_empty() {
            return Ok(());
        }
        self.load(block, |mut data| {
            let mut next = block.records.start;
            for index in chosen.step_by(step) {
                self.skip(&mut data, next..index)?;
                self.decode(data, index..index + 1, wanted, |record| {
                    visit(record);
                    Ok(())
                })?;
                next = index;
            }
            Ok(())
        })
    }

    fn load(&self, block: &Block, parse: impl FnOnce(Text) -> Parsed<()>) -> Parsed<()> {
        if self.encoding != Encoding::Ascii && block.bytes.len() > self.workspace.longest_record_bytes() {
            return Err(self.fault(block.records.start, chunks::too_long("record", self.workspace)));
        }
        chunks::parse(self.input, &block.bytes, parse)
    }

    fn decode(
        &self,
        data: Text,
        records: Range<usize>,
        wanted: &[usize],
        mut visit: impl FnMut(&Record) -> Checked<()>,
    ) -> Parsed<()> {
        let mut record = Record::new(self.element, wanted);
        if self.encoding == Encoding::Ascii {
            for (index, line) in records.zip(data) {
                let mut words = line.words();
                let result = record.read(&mut words).and_then(|()| match words.next() {
                    Some(_) => Err("the line has more values than the header declares".into()),
                    None => visit(&record),
                });
                result.map_err(|cause| line.fault(format!("{} {index}: {cause}", self.element.name)))?;
            }
        } else {
            let mut values = self.binary(data.bytes);
            for index in records {
                record.read(&mut values).and_then(|()| visit(&record)).map_err(|cause| self.fault(index, cause))?;
            }
        }
        Ok(())
    }

    /// Removes these records from the front of `data`.
    pub fn skip(&self, data: &mut Text, records: Range<usize>) -> Parsed<()> {
        if self.encoding == Encoding::Ascii {
            data.take(records.len()).for_each(drop);
        } else if self.element.has_lists() {
            let (mut record, mut values) = (Record::new(self.element, &[]), self.binary(data.bytes));
            for index in records {
                record.read(&mut values).map_err(|cause| self.fault(index, cause))?;
            }
            data.split_front(data.bytes.len() - values.bytes.len());
        } else {
            data.split_front(records.len() * self.element.least_record_bytes());
        }
        Ok(())
    }

    pub fn binary<'bytes>(&self, bytes: &'bytes [u8]) -> Binary<'bytes> {
        Binary { bytes, big_endian: self.encoding == Encoding::BigEndian }
    }

    pub fn cursor(&self, offset: usize) -> Cursor<'_> {
        Cursor { input: self.input, offset, big_endian: self.encoding == Encoding::BigEndian }
    }

    /// A fault in a binary record.
    pub fn fault(&self, record: usize, cause: String) -> Fault {
        Fault::new(format_args!("{} {record}", self.element.name), cause)
    }
}

//! Finds each element's records in a PLY body, and cuts them into blocks.
//!
//! This also proves that the file holds what its header claims, before anything is allocated for it.

use std::ops::Range;

use rayon::prelude::*;

use super::header::{Element, Encoding, Header};
use super::record::Record;
use super::table::{Block, Table};
use crate::import::fault::{Fault, Parsed};
use crate::import::input::{Input, SCAN_BYTES};
use crate::import::text::is_blank;
use crate::import::workspace::Workspace;
use crate::import::{chunks, parts};

/// The table of every element that has data, and whether anything is left over after them.
pub(super) fn tables<'a>(
    header: &'a Header,
    input: &'a Input,
    body_start: usize,
    workspace: Workspace<'a>,
) -> Parsed<(Vec<Table<'a>>, bool)> {
    let elements = header.elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty());
    let table = |element| Table { element, blocks: Vec::new(), encoding: header.encoding, input, workspace };
    let mut tables: Vec<_> = elements.map(table).collect();
    if header.encoding == Encoding::Ascii {
        let ranges = chunks::cut(input, body_start, workspace, |_| true)?.into_par_iter().rev();
        let count_lines = |range| chunks::parse(input, &range, |text| Ok(text.count())).map(|lines| (range, lines));
        let mut stack = parts::in_order(ranges.map(count_lines))?;
        tables.iter_mut().try_for_each(|table| take_lines(table, &mut stack))?;
        return Ok((tables, stack.iter().any(|&(_, lines)| lines > 0)));
    }
    let end = tables.iter_mut().try_fold(body_start, |start, table| take_binary(table, start))?;
    for range in parts::ranges(end..input.len(), SCAN_BYTES) {
        if !input.read(range)?.iter().all(|&byte| is_blank(byte)) {
            return Ok((tables, true));
        }
    }
    Ok((tables, false))
}

/// Takes a table's records, one a line, from a stack of chunks with their line counts.
fn take_lines(table: &mut Table, stack: &mut Vec<(Range<usize>, usize)>) -> Parsed<()> {
    let (mut found, count) = (0, table.element.count);
    while found < count {
        let Some((mut bytes, lines)) = stack.pop() else {
            let cause = format!("the header claims {count}, but the file ends after {found}; it may be cut off");
            return Err(Fault::new(format_args!("element {}", table.element.name), cause));
        };
        let records = found..count.min(found + lines);
        if records.len() < lines {
            let end = end_of(table, &bytes, records.clone())?;
            stack.push((end..bytes.end, lines - records.len()));
            bytes.end = end;
        }
        found = records.end;
        table.blocks.push(Block { bytes, records });
    }
    Ok(())
}

/// Takes a table's records from a binary body at `start`, and returns where they end.
fn take_binary(table: &mut Table, start: usize) -> Parsed<usize> {
    let (&Element { count, ref name, .. }, left) = (table.element, table.input.len() - start);
    if count.saturating_mul(table.element.least_record_bytes()) > left {
        let cause = format!("the header claims {count}, but only {left} bytes are left; the file may be cut off");
        return Err(Fault::new(format_args!("element {name}"), cause));
    }
    table.blocks = even_blocks(table, start)?;
    loop {
        let (offset, record) = table.blocks.last().map_or((start, 0), |last| (last.bytes.end, last.records.end));
        if record == count {
            return Ok(offset);
        }
        table.blocks.push(measure_block(table, offset, record)?);
    }
}

/// The leading blocks that lie where they would if every record were as long as the first.
///
/// Where a list starts depends on all the lists before it. But nearly always that guess is right, and it can be
/// checked in parallel.
fn even_blocks(table: &Table, start: usize) -> Parsed<Vec<Block>> {
    let (input, stride) = (table.input, end_of_record(table, start, 0)? - start);
    let count = table.element.count.min((input.len() - start) / stride);
    let records_per_block = table.workspace.chunk_bytes() / stride;
    if records_per_block == 0 {
        return Ok(Vec::new());
    }
    let block =
        |records: Range<usize>| Block { bytes: start + records.start * stride..start + records.end * stride, records };
    let mut blocks: Vec<Block> = parts::ranges(0..count, records_per_block).map(block).collect();
    if table.element.has_lists() {
        let is_wrong = |block: &Block| end_of(table, &block.bytes, block.records.clone()).ok() != Some(block.bytes.end);
        blocks.truncate(blocks.par_iter().position_first(is_wrong).unwrap_or(blocks.len()));
    }
    Ok(blocks)
}

/// The block of as many records as fit into a chunk, or else of one.
fn measure_block(table: &Table, offset: usize, first: usize) -> Parsed<Block> {
    let chunk = table.input.read_up_to(offset, table.workspace.chunk_bytes())?;
    let (mut record, mut values) = (Record::new(table.element, &[]), table.binary(&chunk));
    let mut block = Block { bytes: offset..offset, records: first..first };
    while block.records.end < table.element.count && record.read(&mut values).is_ok() {
        block.bytes.end = offset + chunk.len() - values.bytes.len();
        block.records.end += 1;
    }
    if block.records.is_empty() {
        block = Block { bytes: offset..end_of_record(table, offset, first)?, records: first..first + 1 };
    }
    Ok(block)
}

/// Where records end that start with `bytes` and lie within them.
fn end_of(table: &Table, bytes: &Range<usize>, records: Range<usize>) -> Parsed<usize> {
    chunks::parse(table.input, bytes, |mut data| table.skip(&mut data, records).map(|()| data.offset))
}

/// Where a binary record of any length ends.
fn end_of_record(table: &Table, offset: usize, index: usize) -> Parsed<usize> {
    let mut cursor = table.cursor(offset);
    Record::new(table.element, &[]).read(&mut cursor).map_err(|cause| table.fault(index, cause))?;
    Ok(cursor.offset)
}

//! Cuts a text file into chunks that can be parsed apart, reading only a little around each cut.

use std::ops::Range;

use super::fault::{Fault, Parsed};
use super::input::Input;
use super::text::Text;
use super::workspace::Workspace;

/// A few lines, which is nearly always enough to find a cut.
const FIRST_LOOK_BYTES: usize = 1024;

/// Where the text of a file starts, after any byte-order mark.
pub(super) fn text_start(input: &Input) -> Parsed<usize> {
    Ok(Text::of_file(&input.read_up_to(0, 3)?)?.offset)
}

/// The chunks from `start` to the end of the file, each ending after a line that `may_end_chunk` accepts.
pub(super) fn cut(
    input: &Input,
    mut start: usize,
    workspace: Workspace,
    may_end_chunk: impl Fn(Text) -> bool,
) -> Parsed<Vec<Range<usize>>> {
    let end_after = |offset: usize| {
        let mut look_bytes = FIRST_LOOK_BYTES;
        loop {
            let mut rest = Text { bytes: &input.read_up_to(offset, look_bytes)?, offset };
            // Neither the first line nor the last is known to be whole, and half a line cannot be judged.
            rest.next();
            if rest.any(&may_end_chunk) && !rest.bytes.is_empty() {
                return Ok(rest.offset);
            } else if offset + look_bytes >= input.len() {
                return Ok(input.len());
            } else if look_bytes >= workspace.longest_record_bytes() {
                return Err(Fault::on_line(offset + look_bytes / 2, too_long("statement", workspace)));
            }
            look_bytes = (2 * look_bytes).min(workspace.longest_record_bytes());
        }
    };
    let mut chunks = Vec::new();
    while start < input.len() {
        let end = end_after(start + workspace.chunk_bytes())?;
        chunks.push(start..end);
        start = end;
    }
    Ok(chunks)
}

/// Reads a chunk, and gives it to `parse`.
pub(super) fn parse<T>(input: &Input, chunk: &Range<usize>, parse: impl FnOnce(Text) -> Parsed<T>) -> Parsed<T> {
    parse(Text { bytes: &input.read(chunk.clone())?, offset: chunk.start })
}

/// Why a statement or a record is refused.
pub(super) fn too_long(what: &str, workspace: Workspace) -> String {
    let bytes = workspace.longest_record_bytes();
    format!("the {what} is too long for the memory limit, which has room for {bytes} bytes of it; allow more memory")
}

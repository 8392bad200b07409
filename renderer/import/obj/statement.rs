//! Splits OBJ and MTL text into statements: a keyword and its arguments, perhaps continued over several lines.

use crate::import::fault::{Checked, Parsed};
use crate::import::text::{Keyword, Text, Words};

/// Whether the next line belongs to this one. A comment may end in a Windows path without meaning that.
pub(super) fn is_continued(line: &[u8]) -> bool {
    line.ends_with(b"\\") && !line.starts_with(b"#") && !line.windows(2).any(|pair| matches!(pair, b" #" | b"\t#"))
}

/// Calls `visit` with each statement's keyword, in lower case, and its arguments.
pub(super) fn for_each(mut text: Text, mut visit: impl FnMut(&[u8], Words) -> Checked<()>) -> Parsed<()> {
    let mut joined = Vec::new();
    while let Some(first) = text.next() {
        let mut words = first.words();
        if is_continued(first.bytes) {
            joined.clear();
            let mut line = first;
            while is_continued(line.bytes) {
                joined.extend(line.bytes[..line.bytes.len() - 1].trim_ascii_end());
                joined.push(b' ');
                line = text.next().ok_or_else(|| line.fault("the file is cut off after a continued line"))?;
            }
            joined.extend(line.bytes);
            words = Words(&joined);
        }
        if let Some(keyword) = words.next() {
            visit(Keyword::new(keyword).as_bytes(), words).map_err(|cause| first.fault(cause))?;
        }
    }
    Ok(())
}

/// The rest of a statement as a name, which may hold spaces, without a comment after it.
pub(super) fn name<'a>(arguments: &Words<'a>) -> &'a [u8] {
    let rest = arguments.rest();
    // `Material #25` is what 3ds Max calls a material, so only a `#` that stands alone starts a comment here.
    let comment = rest.windows(3).position(|three| matches!(three, [b' ' | b'\t', b'#', b' ' | b'\t']));
    rest[..comment.unwrap_or(rest.len())].trim_ascii_end()
}

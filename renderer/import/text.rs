//! Lines, words and numbers of the text formats.
//!
//! Everything works on bytes: keywords and numbers are ASCII, so comments and names may be in any 8-bit encoding.

use super::fault::{Checked, Fault, Parsed};

/// A stretch of a text file. As an iterator, it gives its lines that are not blank, trimmed.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub bytes: &'a [u8],
    /// Where `bytes` starts in the file.
    pub offset: usize,
}

impl<'a> Text<'a> {
    /// A whole file, without its byte-order mark.
    pub fn of_file(bytes: &'a [u8]) -> Parsed<Self> {
        match bytes {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(Fault::on_line(0, "the text is UTF-16; save it as UTF-8")),
            [0xef, 0xbb, 0xbf, bytes @ ..] => Ok(Self { bytes, offset: 3 }),
            _ => Ok(Self { bytes, offset: 0 }),
        }
    }

    /// Removes the first `length` bytes, and returns them.
    pub fn split_front(&mut self, length: usize) -> Self {
        let (front, rest) = self.bytes.split_at(length);
        let front = Self { bytes: front, offset: self.offset };
        *self = Self { bytes: rest, offset: self.offset + length };
        front
    }

    pub fn words(self) -> Words<'a> {
        Words(self.bytes)
    }

    /// A fault on the line where this starts.
    pub fn fault(self, cause: impl Into<String>) -> Fault {
        Fault::on_line(self.offset, cause)
    }
}

impl Iterator for Text<'_> {
    type Item = Self;

    /// Leaves the line's own break unread, since binary data may follow it.
    fn next(&mut self) -> Option<Self> {
        self.split_front(leading_blanks(self.bytes));
        if self.bytes.is_empty() {
            return None;
        }
        let line = self.split_front(memchr::memchr2(b'\n', b'\r', self.bytes).unwrap_or(self.bytes.len()));
        let blanks = line.bytes.iter().rev().take_while(|&&byte| is_blank(byte)).count();
        Some(Self { bytes: &line.bytes[..line.bytes.len() - blanks], ..line })
    }
}

/// Spaces, tabs, line breaks and DOS's end-of-file mark. Not NUL, which is a sign of a damaged file.
pub(super) fn is_blank(byte: u8) -> bool {
    (1..=b' ').contains(&byte)
}

fn leading_blanks(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|&&byte| is_blank(byte)).count()
}

/// The words of one line, up to one that starts a `#` comment.
#[derive(Clone)]
pub(super) struct Words<'a>(pub &'a [u8]);

impl<'a> Words<'a> {
    /// The rest of the line as it stands, for names that may hold spaces.
    pub fn rest(&self) -> &'a [u8] {
        &self.0[leading_blanks(self.0)..]
    }

    /// The next word as a number.
    pub fn number(&mut self) -> Checked<f64> {
        number(self.next().ok_or("the line ends where a number should be")?)
    }

    /// Reads all the remaining words into `values`, and returns how many there were.
    pub fn numbers(self, values: &mut [f64]) -> Checked<usize> {
        let (mut count, most) = (0, values.len());
        for word in self {
            *values.get_mut(count).ok_or_else(|| format!("there are more than {most} numbers"))? = number(word)?;
            count += 1;
        }
        Ok(count)
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest();
        if matches!(rest.first(), None | Some(b'#')) {
            return None;
        }
        let (word, rest) = rest.split_at(rest.iter().position(|&byte| is_blank(byte)).unwrap_or(rest.len()));
        self.0 = rest;
        Some(word)
    }
}

/// A word in lower case, to be matched against keywords.
pub(super) struct Keyword {
    letters: [u8; 24],
    length: usize,
}

impl Keyword {
    /// Keeps only the start of a long word, which is still longer than any keyword.
    pub fn new(word: &[u8]) -> Self {
        let mut letters = [0; 24];
        for (letter, byte) in letters.iter_mut().zip(word) {
            *letter = byte.to_ascii_lowercase();
        }
        Self { letters, length: word.len().min(letters.len()) }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.letters[..self.length]
    }
}

/// A decimal number, which may be infinite or NaN.
pub(super) fn number(word: &[u8]) -> Checked<f64> {
    fast_float2::parse(word).or_else(|_| {
        // Microsoft's C library prints non-finite values in ways of its own.
        let unsigned = Keyword::new(word.strip_prefix(b"-").unwrap_or(word));
        let spellings: [&[u8]; 5] = [b"nan(", b"1.#qnan", b"1.#snan", b"1.#ind", b"1.#inf"];
        if spellings.iter().any(|start| unsigned.as_bytes().starts_with(start)) {
            Ok(f64::NAN)
        } else if word.contains(&b',') {
            Err(format!("{} has a comma; numbers need a decimal point, and spaces between them", quoted(word)))
        } else {
            Err(format!("{} is not a number", quoted(word)))
        }
    })
}

/// A file's name as text. Windows tools write it in their code page, so what is not UTF-8 is taken as Latin-1.
pub(super) fn path_text(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), String::from)
}

/// A word from a file, made short and printable for a message.
pub(super) fn quoted(word: &[u8]) -> String {
    const LONGEST: usize = 60;
    let shown = String::from_utf8_lossy(&word[..word.len().min(LONGEST)]).replace(char::is_control, "\u{fffd}");
    format!("'{shown}{}'", if word.len() > LONGEST { "..." } else { "" })
}

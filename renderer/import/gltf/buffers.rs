//! Finds a glTF's bytes: in the chunks of a GLB, in data URIs, and in files beside it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};
use percent_encoding::percent_decode_str;

use super::document::{Buffer, BufferView, Whole};
use crate::ImageSource;
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::file;
use crate::import::input::Input;
use crate::import::text::quoted;

/// A glTF may have more buffer files than a process may hold open.
const MOST_OPEN_FILES: usize = 32;

/// A stretch of an input that has not been read.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    input: &'a Input,
    start: usize,
    pub length: usize,
}

impl<'a> Span<'a> {
    fn whole(input: &'a Input) -> Self {
        Self { input, start: 0, length: input.len() }
    }

    /// `None` if that runs past its end.
    pub fn part(self, offset: usize, length: usize) -> Option<Self> {
        (offset.checked_add(length)? <= self.length).then(|| Self { start: self.start + offset, length, ..self })
    }

    pub fn read(self, range: Range<usize>) -> crate::Result<Cow<'a, [u8]>> {
        debug_assert!(range.end <= self.length);
        self.input.read(self.start + range.start..self.start + range.end)
    }

    /// These bytes as an image. Those of a file stay there.
    pub fn as_image(self) -> ImageSource {
        let (start, end) = (self.start, self.start + self.length);
        match self.input {
            Input::Memory(bytes) => ImageSource::Encoded(bytes[start..end].into()),
            Input::File { path, .. } => ImageSource::PartOfFile(path.clone(), start as u64..end as u64),
        }
    }
}

/// The JSON of a glTF or GLB, and the latter's binary chunk. The content tells them apart, not the name.
pub(super) fn unpack(input: &Input) -> Parsed<(Vec<u8>, Option<Span<'_>>)> {
    if *input.read_up_to(0, 4)? != *b"glTF" {
        return Ok((input.read(0..input.len())?.into(), None));
    }
    let word = |at: usize| {
        let word = input.read_up_to(at, 4)?.first_chunk().map(|&word| u32::from_le_bytes(word) as usize);
        word.ok_or_else(|| Fault::new(format_args!("byte {}", input.len()), "the file is cut off inside a header"))
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(Fault::new("header", format!("this is GLB version {version}, and only version 2 is read")));
    }
    if length > input.len() {
        let cause = format!("it claims {length} bytes, but the file holds {}; it may be cut off", input.len());
        return Err(Fault::new("header", cause));
    }

    let (mut at, mut json, mut binary) = (12, None, None);
    while at + 8 <= length {
        let size = word(at)?;
        let data = Span { input, start: 0, length }.part(at + 8, size).ok_or_else(|| {
            Fault::new(format_args!("byte {at}"), format!("a chunk claims {size} bytes, more than the file has left"))
        })?;
        match &*input.read(at + 4..at + 8)? {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        at += 8 + size;
    }
    let json = json.ok_or_else(|| Fault::new("byte 12", "there is no JSON chunk"))?;
    let mut json = json.read(0..json.length)?.into_owned();
    // The padding should be spaces, but some writers use zeros.
    while json.pop_if(|byte| *byte == 0).is_some() {}
    Ok((json, binary))
}

/// Where the content of every buffer lies. Only that of data URIs, and what was unpacked, is in memory.
#[derive(Default)]
pub(super) struct Buffers<'a> {
    sources: Vec<Content<'a>>,
    /// Each buffer's source and length. Buffers that name the same file share a source.
    buffers: Vec<(usize, usize)>,
    files: HashMap<PathBuf, usize>,
}

enum Content<'a> {
    BinaryChunk(Span<'a>),
    Own(Input),
}

impl Content<'_> {
    fn span(&self) -> Span<'_> {
        match self {
            Self::BinaryChunk(span) => *span,
            Self::Own(input) => Span::whole(input),
        }
    }
}

impl<'a> Buffers<'a> {
    /// A buffer that `is_fallback` marks is not looked for, and is empty.
    pub fn load(
        buffers: &[Buffer],
        is_fallback: &[bool],
        folder: &Path,
        mut binary_chunk: Option<Span<'a>>,
    ) -> Parsed<Self> {
        let mut loaded = Self::default();
        for (index, buffer) in buffers.iter().enumerate() {
            let binary_chunk = binary_chunk.take();
            if is_fallback[index] {
                loaded.add_unpacked(Vec::new());
                continue;
            }
            (loaded.add(buffer, folder, binary_chunk))
                .map_err(|cause| Fault::new(format_args!("buffer {index}"), cause))?;
        }
        Ok(loaded)
    }

    fn add(&mut self, buffer: &Buffer, folder: &Path, binary_chunk: Option<Span<'a>>) -> Checked<()> {
        let source = match buffer.uri.as_deref() {
            None => {
                let span = binary_chunk.ok_or("it has no URI, and is not the binary chunk of a GLB")?;
                self.keep(Content::BinaryChunk(span))
            }
            Some(uri) => match embedded_data(uri) {
                Some(data) => self.keep(Content::Own(Input::Memory(data?))),
                None if uri.split_once(':').is_some_and(|(_, rest)| rest.starts_with("//")) => {
                    return Err(format!("{} is not read; only paths and data URIs are", quoted(uri.as_bytes())));
                }
                None => self.keep_file(folder, uri)?,
            },
        };
        let (claimed, held) = (buffer.byte_length.0, self.sources[source].span().length);
        if claimed > held {
            return Err(format!("it claims {claimed} bytes, but its data has {held} and may be cut off"));
        }
        self.buffers.push((source, claimed));
        Ok(())
    }

    /// Adds a buffer that the file does not list, and returns its index.
    pub fn add_unpacked(&mut self, bytes: Vec<u8>) -> Whole {
        let length = bytes.len();
        let source = self.keep(Content::Own(Input::Memory(bytes)));
        self.buffers.push((source, length));
        Whole(self.buffers.len() - 1)
    }

    fn keep(&mut self, source: Content<'a>) -> usize {
        self.sources.push(source);
        self.sources.len() - 1
    }

    fn keep_file(&mut self, folder: &Path, uri: &str) -> Checked<usize> {
        let path = find_file(folder, uri);
        let identity = file::identity(&path);
        if let Some(&source) = self.files.get(&identity) {
            return Ok(source);
        }
        let mut input = Input::open(&path).map_err(|error| error.to_string())?;
        if self.files.len() >= MOST_OPEN_FILES {
            input.close();
        }
        let source = self.keep(Content::Own(input));
        self.files.insert(identity, source);
        Ok(source)
    }

    pub fn get(&self, buffer: Whole) -> Checked<Span<'_>> {
        let &(source, length) = buffer.pick(&self.buffers, "buffers")?;
        Ok(Span { length, ..self.sources[source].span() })
    }

    pub fn view(&self, views: &[BufferView], index: Whole) -> Checked<Span<'_>> {
        let view = index.pick(views, "bufferViews")?;
        (self.get(view.buffer)?.part(view.byte_offset.0, view.byte_length.0))
            .ok_or_else(|| format!("buffer view {} runs past the end of its buffer", index.0))
    }

    /// All the bytes that really exist, which is the yardstick for what the JSON may claim.
    pub fn total_bytes(&self) -> usize {
        self.sources.iter().map(|source| source.span().length).sum()
    }
}

pub(super) fn decode_path(uri: &str) -> String {
    percent_decode_str(uri).decode_utf8_lossy().into_owned()
}

/// The file that a URI names. Some exporters do not encode theirs, and then a `%` is meant as it stands.
pub(super) fn find_file(folder: &Path, uri: &str) -> PathBuf {
    let decoded = file::find(folder, &decode_path(uri));
    if decoded.exists() {
        decoded
    } else {
        Some(file::find(folder, uri)).filter(|path| path.exists()).unwrap_or(decoded)
    }
}

/// The content of a data URI. `None` for any other.
pub(super) fn embedded_data(uri: &str) -> Option<Checked<Vec<u8>>> {
    data_in(uri).map(decode_data)
}

/// The same, not yet decoded.
pub(super) fn data_in(uri: &str) -> Option<&str> {
    uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("data")).map(|(_, data)| data)
}

/// Decodes what follows `data:`.
fn decode_data(uri: &str) -> Checked<Vec<u8>> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        general_purpose::PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let (kind, data) = uri.split_once(',').ok_or("its data URI has no comma")?;
    let data: Cow<[u8]> = percent_decode_str(data).into();
    if kind.to_ascii_lowercase().ends_with(";base64") {
        BASE64.decode(data).map_err(|error| format!("its data URI is not valid base64: {error}"))
    } else {
        Ok(data.into_owned())
    }
}

//! Finds a glTF's bytes: in the chunks of a GLB, in data URIs, and in files beside it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};
use percent_encoding::percent_decode_str;

use super::document::{Buffer, Whole};
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::file;
use crate::import::text::{Text, quoted};

/// The JSON of a glTF or GLB, and the latter's binary chunk. The content tells them apart, not the name.
pub(super) fn unpack(bytes: &[u8]) -> Parsed<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((Text::of_file(bytes)?.bytes, None));
    }
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).map(|&word| u32::from_le_bytes(word) as usize);
        word.ok_or_else(|| Fault::new(format_args!("byte {}", bytes.len()), "the file is cut off inside a header"))
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(Fault::new("header", format!("this is GLB version {version}, and only version 2 is read")));
    }
    if length > bytes.len() {
        let cause = format!("it claims {length} bytes, but the file holds {}; it may be cut off", bytes.len());
        return Err(Fault::new("header", cause));
    }

    let (mut at, mut json, mut binary) = (12, None, None);
    while at + 8 <= length {
        let size = word(at)?;
        let data = bytes[at + 8..length].get(..size).ok_or_else(|| {
            Fault::new(format_args!("byte {at}"), format!("a chunk claims {size} bytes, more than the file has left"))
        })?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        at += 8 + size;
    }
    let mut json = json.ok_or_else(|| Fault::new("byte 12", "there is no JSON chunk"))?;
    // The padding should be spaces, but some writers use zeros.
    while let [rest @ .., 0] = json {
        json = rest;
    }
    Ok((Text::of_file(json)?.bytes, binary))
}

/// The content of every buffer.
#[derive(Default)]
pub(super) struct Buffers<'a> {
    sources: Vec<Cow<'a, [u8]>>,
    /// Each buffer's source and length. Buffers that name the same file share a source.
    buffers: Vec<(usize, usize)>,
    files: HashMap<PathBuf, usize>,
}

impl<'a> Buffers<'a> {
    pub fn load(buffers: &[Buffer], folder: &Path, mut binary_chunk: Option<&'a [u8]>) -> Parsed<Self> {
        let mut loaded = Self::default();
        for (index, buffer) in buffers.iter().enumerate() {
            (loaded.add(buffer, folder, binary_chunk.take()))
                .map_err(|cause| Fault::new(format_args!("buffer {index}"), cause))?;
        }
        Ok(loaded)
    }

    fn add(&mut self, buffer: &Buffer, folder: &Path, binary_chunk: Option<&'a [u8]>) -> Checked<()> {
        let source = match buffer.uri.as_deref() {
            None => self.keep(binary_chunk.ok_or("it has no URI, and is not the binary chunk of a GLB")?.into()),
            Some(uri) => match uri.split_once(':') {
                Some((scheme, data)) if scheme.eq_ignore_ascii_case("data") => self.keep(decode_data(data)?.into()),
                Some((_, rest)) if rest.starts_with("//") => {
                    return Err(format!("{} is not read; only paths and data URIs are", quoted(uri.as_bytes())));
                }
                _ => self.keep_file(folder, uri)?,
            },
        };
        let (claimed, held) = (buffer.byte_length.0, self.sources[source].len());
        if claimed > held {
            return Err(format!("it claims {claimed} bytes, but its data has {held} and may be cut off"));
        }
        self.buffers.push((source, claimed));
        Ok(())
    }

    fn keep(&mut self, source: Cow<'a, [u8]>) -> usize {
        self.sources.push(source);
        self.sources.len() - 1
    }

    fn keep_file(&mut self, folder: &Path, uri: &str) -> Checked<usize> {
        let path = file::find(folder, &percent_decode_str(uri).decode_utf8_lossy());
        let identity = file::identity(&path);
        if let Some(&source) = self.files.get(&identity) {
            return Ok(source);
        }
        let source = self.keep(file::read(&path).map_err(|error| error.to_string())?.into());
        self.files.insert(identity, source);
        Ok(source)
    }

    pub fn get(&self, buffer: Whole) -> Checked<&[u8]> {
        let &(source, length) = buffer.pick(&self.buffers, "buffers")?;
        Ok(&self.sources[source][..length])
    }

    /// All the bytes that really exist, which is the yardstick for what the JSON may claim.
    pub fn total_bytes(&self) -> usize {
        self.sources.iter().map(|source| source.len()).sum()
    }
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

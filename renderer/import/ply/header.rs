//! The header of a PLY file: which elements follow, and how their properties are stored.

use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::input::Input;
use crate::import::text::{Keyword, Text, Words, path_text, quoted};

/// Only this much of a file is searched for the end of its header.
const LONGEST_HEADER_BYTES: usize = 1 << 20;

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The images that comments name, as MeshLab's do.
    pub texture_files: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

/// A table of `count` records, each with the same properties. Names are in lower case.
pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Property {
    pub name: String,
    /// For a list, the type of the length that comes before its values.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    fn parse(word: &[u8]) -> Checked<Self> {
        Ok(match Keyword::new(word).as_bytes() {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"int64" => Self::I64,
            b"uint64" => Self::U64,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return Err(format!("{} is not a PLY type", quoted(word))),
        })
    }

    /// Its bytes in a binary file.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

impl Element {
    pub fn has_lists(&self) -> bool {
        self.properties.iter().any(|property| property.length.is_some())
    }

    /// The bytes of a binary record whose lists, if it has any, are empty.
    pub fn least_record_bytes(&self) -> usize {
        self.properties.iter().map(|property| property.length.unwrap_or(property.scalar).size()).sum()
    }

    /// The index of the property of this name that holds one value.
    pub fn scalar(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|property| property.name == name && property.length.is_none())
    }

    /// The index of the list that has one of these names.
    pub fn list(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|property| names.contains(&&*property.name) && property.length.is_some())
    }
}

impl Header {
    /// The header, and where the body starts.
    pub fn read(input: &Input) -> Parsed<(Self, usize)> {
        let head = input.read_up_to(0, LONGEST_HEADER_BYTES)?;
        let (mut text, is_whole_file) = (Text::of_file(&head)?, head.len() == input.len());
        if !text.next().is_some_and(|line| line.bytes.eq_ignore_ascii_case(b"ply")) {
            return Err(Fault::on_line(0, "a PLY file starts with the line 'ply'"));
        }
        // Where CR alone ends the lines, a line feed after the last one is already binary data.
        let breaks_at_cr = text.bytes.starts_with(b"\r") && !text.bytes.starts_with(b"\r\n");

        let (mut encoding, mut elements, mut texture_files) = (None, Vec::new(), Vec::new());
        while let Some(line) = text.next().filter(|_| is_whole_file || text.bytes.len() >= b"\r\n".len()) {
            let mut words = line.words();
            let Some(word) = words.next() else { continue };
            let mut read_line = || match Keyword::new(word).as_bytes() {
                b"format" => parse_encoding(&mut words).map(|parsed| encoding = Some(parsed)),
                b"element" => parse_element(&mut words).map(|element| elements.push(element)),
                b"property" => add_property(&mut words, elements.last_mut()),
                b"comment" | b"obj_info" => {
                    if words.next().is_some_and(|word| word.eq_ignore_ascii_case(b"TextureFile")) {
                        let path = path_text(words.rest()).replace('"', "");
                        texture_files.extend((!path.is_empty()).then_some(path));
                    }
                    Ok(())
                }
                _ => Err(format!("{} is not a header keyword, and no 'end_header' came before it", quoted(word))),
            };
            if !word.eq_ignore_ascii_case(b"end_header") {
                read_line().map_err(|cause| line.fault(cause))?;
                continue;
            }
            let encoding = encoding.ok_or_else(|| line.fault("the header has no 'format' line"))?;
            let is_crlf = text.bytes.starts_with(b"\r\n") && !breaks_at_cr;
            text.split_front(if is_crlf { 2 } else { text.bytes.len().min(1) });
            return Ok((Self { encoding, elements, texture_files }, text.offset));
        }
        Err(text.fault(match is_whole_file {
            true => "the file is cut off before 'end_header'".into(),
            false => format!("there is no 'end_header' in the first {LONGEST_HEADER_BYTES} bytes"),
        }))
    }
}

fn parse_encoding(words: &mut Words) -> Checked<Encoding> {
    let word = words.next().unwrap_or_default();
    match Keyword::new(word).as_bytes() {
        b"ascii" => Ok(Encoding::Ascii),
        b"binary_little_endian" => Ok(Encoding::LittleEndian),
        b"binary_big_endian" => Ok(Encoding::BigEndian),
        _ => Err(format!("the format {} is not ascii, binary_little_endian or binary_big_endian", quoted(word))),
    }
}

fn parse_name(words: &mut Words) -> Checked<String> {
    Ok(String::from_utf8_lossy(words.next().ok_or("a name is missing")?).to_ascii_lowercase())
}

fn parse_element(words: &mut Words) -> Checked<Element> {
    let name = parse_name(words)?;
    let word = words.next().unwrap_or_default();
    let count: u32 = (String::from_utf8_lossy(word).parse())
        .map_err(|_| format!("the count {} is not a whole number from 0 to {}", quoted(word), u32::MAX))?;
    Ok(Element { name, count: count as usize, properties: Vec::new() })
}

fn add_property(words: &mut Words, element: Option<&mut Element>) -> Checked<()> {
    let element = element.ok_or("a property comes before any element")?;
    let mut next = || words.next().ok_or("a type is missing");
    let (length, scalar) = match next()? {
        word if word.eq_ignore_ascii_case(b"list") => (Some(Scalar::parse(next()?)?), Scalar::parse(next()?)?),
        word => (None, Scalar::parse(word)?),
    };
    element.properties.push(Property { name: parse_name(words)?, length, scalar });
    Ok(())
}

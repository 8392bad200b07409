//! The only reads and writes of the host's memory.
//!
//! Each is as safe as the header's contract makes it: a pointer is null or valid for what its function says. What can
//! be checked besides, is.

use std::ffi::{CStr, c_char, c_void};
use std::path::PathBuf;

use glam::DAffine3;

use crate::{Error, Result};

pub fn invalid<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::InvalidArgument(cause.into()))
}

fn check<T>(pointer: *const T, name: &str) -> Result<()> {
    match (pointer.is_null(), pointer.is_aligned()) {
        (true, _) => invalid(format!("{name} is null")),
        (_, false) => invalid(format!("{name} is not aligned")),
        _ => Ok(()),
    }
}

/// One of our own objects.
pub fn object<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: see the module.
    check(pointer, name).map(|()| unsafe { &*pointer })
}

pub fn object_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: see the module. The threading rules keep other calls away from it.
    check(pointer, name).map(|()| unsafe { &mut *pointer })
}

/// Takes back an object that [`Out::give`] gave out.
pub fn take<T>(pointer: *mut T) -> Option<T> {
    // SAFETY: see the module.
    check(pointer, "").ok().map(|()| *unsafe { Box::from_raw(pointer) })
}

pub fn slice<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count.checked_mul(size_of::<T>()).filter(|&bytes| isize::try_from(bytes).is_ok()) {
        None => invalid(format!("{name} cannot have {count} entries")),
        Some(0) => Ok(&[]),
        // SAFETY: see the module.
        Some(_) => check(first, name).map(|()| unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// Null stands for none.
pub fn text<'a>(first: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: see the module.
    let text = (!first.is_null()).then(|| unsafe { CStr::from_ptr(first) }.to_str());
    text.transpose().or_else(|_| invalid(format!("{name} is not UTF-8")))
}

pub fn path(first: *const c_char) -> Result<PathBuf> {
    text(first, "the path")?.map_or_else(|| invalid("the path is null"), |path| Ok(path.into()))
}

/// The size that a struct starts with. Once a struct has grown, the least is that of its first version.
fn stated_size<T>(first: *const T, name: &str) -> Result<usize> {
    match *object(first.cast::<u32>(), name)? as usize {
        size if size < size_of::<T>() => {
            invalid(format!("{name} has a size of {size}; set it to sizeof, {}", size_of::<T>()))
        }
        size => check(first, name).map(|()| size),
    }
}

/// A struct that starts with its size, and of which any bytes are a value.
pub fn sized<T: Copy>(first: *const T, name: &str) -> Result<T> {
    let bytes = slice(first.cast::<u8>(), stated_size(first, name)?, name)?;
    if bytes[size_of::<T>()..].iter().any(|&byte| byte != 0) {
        return Err(Error::Unsupported(format!("{name} sets a field that this version of Grainwork lacks")));
    }
    object(first, name).copied()
}

/// The same, where null stands for all zeros.
pub fn sized_or_zero<T: Copy>(first: *const T, name: &str) -> Result<T> {
    // SAFETY: these structs hold only numbers, pointers, booleans and optional functions.
    if first.is_null() { Ok(unsafe { std::mem::zeroed() }) } else { sized(first, name) }
}

/// The entries of an array of those. The first one's size is the stride.
fn entries<T>(first: *const T, count: usize, name: &'static str) -> Result<impl Iterator<Item = Result<*const T>>> {
    let stride = if count == 0 { 0 } else { stated_size(first, name)? };
    slice(first.cast::<u8>(), count.saturating_mul(stride), name)?;
    Ok((0..count).map(move |index| first.wrapping_byte_add(index * stride)).map(move |entry| {
        match stated_size(entry, name)? {
            size if size == stride => Ok(entry),
            _ => invalid(format!("the entries of {name} differ in size")),
        }
    }))
}

pub fn sized_array<T: Copy>(
    first: *const T,
    count: usize,
    name: &'static str,
) -> Result<impl Iterator<Item = Result<T>>> {
    Ok(entries(first, count, name)?.map(move |entry| sized(entry?, name)))
}

/// The entry of a list of named values that a C enum stands for.
pub fn choice<T: Copy>(all: &[T], index: u32, name: &str) -> Result<T> {
    all.get(index as usize).copied().map_or_else(|| invalid(format!("{index} is no {name}")), Ok)
}

pub fn index_of<T: PartialEq>(all: &[T], value: T) -> u32 {
    all.iter().position(|known| *known == value).unwrap_or_default() as u32
}

/// All zeros are the identity.
#[inline(always)]
pub fn transform(columns: &[f64; 12]) -> DAffine3 {
    // Comparing all twelve every time would be a fifth of what a move costs.
    #[cold]
    #[inline(never)]
    fn or_identity(columns: &[f64; 12]) -> &[f64; 12] {
        if *columns == [0.0; 12] { &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0] } else { columns }
    }
    DAffine3::from_cols_array(if columns[0] == 0.0 { or_identity(columns) } else { columns })
}

/// `value`, unless it is zero and that stands for the default.
pub fn or<T: PartialEq + Default>(value: T, default: T, is_literal: bool) -> T {
    if value == T::default() && !is_literal { default } else { value }
}

/// The same where the default is to have none.
pub fn optional<T: PartialEq + Default>(value: T, is_literal: bool) -> Option<T> {
    (value != T::default() || is_literal).then_some(value)
}

/// Room for results. It is checked before the work, so that nothing is made and then lost.
pub struct Out<T>(*mut T, usize);

impl<T> Out<T> {
    pub fn new(first: *mut T, name: &str) -> Result<Self> {
        Self::array(first, 1, name)
    }

    pub fn array(first: *mut T, count: usize, name: &str) -> Result<Self> {
        slice(first.cast::<std::mem::MaybeUninit<T>>(), count, name).map(|_| Self(first, count))
    }

    /// For a struct whose size the host has set. What a later version adds to it is left as it is.
    pub fn sized(first: *mut T, name: &str) -> Result<(Self, u32)> {
        stated_size(first, name).map(|size| (Self(first, 1), size as u32))
    }

    /// The same for each entry of an array.
    pub fn sized_array(first: *mut T, count: usize, name: &'static str) -> Result<impl Iterator<Item = (Self, u32)>> {
        let outs = entries(first, count, name)?.map(|entry| Self::sized(entry?.cast_mut(), name));
        outs.collect::<Result<Vec<_>>>().map(Vec::into_iter)
    }

    pub fn set(self, value: T) {
        self.fill([value]);
    }

    pub fn fill(self, values: impl IntoIterator<Item = T>) {
        for (index, value) in (0..self.1).zip(values) {
            // SAFETY: see the module. The index is within the count.
            unsafe { self.0.add(index).write(value) };
        }
    }
}

impl Out<u8> {
    pub fn bytes(data: *mut c_void, room: usize, needed: usize) -> Result<Self> {
        if room < needed {
            return invalid(format!("there is room for {room} bytes, and {needed} are needed"));
        }
        Self::array(data.cast(), needed, "data")
    }
}

impl<T> Out<*mut T> {
    /// Hands an object to the host.
    pub fn give(self, object: T) {
        self.set(Box::into_raw(Box::new(object)));
    }
}

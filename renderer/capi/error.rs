//! How calls fail, and what they log.

use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Result};

/// The bytes of an error's message, with its final zero.
pub const GW_MESSAGE_BYTES: usize = 1024;

/// How a call ended. The values never change, and later versions may add more.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum gw_result {
    GW_OK = 0,
    /// A pointer is null, a struct is short, a value is out of range, or a handle is stale or another renderer's.
    GW_ERROR_INVALID_ARGUMENT = 1,
    /// A file could not be read or written.
    GW_ERROR_IO = 2,
    /// A file's content is wrong.
    GW_ERROR_BAD_FILE = 3,
    /// A limit of Grainwork or of the device would be exceeded.
    GW_ERROR_LIMIT_EXCEEDED = 4,
    /// There is no Vulkan driver, or the device or this version of Grainwork lacks something.
    GW_ERROR_UNSUPPORTED = 5,
    GW_ERROR_OUT_OF_MEMORY = 6,
    /// A Vulkan call failed in another way.
    GW_ERROR_VULKAN = 7,
    /// Every later call on the renderer says so again. Destroying it still works.
    GW_ERROR_DEVICE_LOST = 8,
    /// The validation layer was asked for, and reported something.
    GW_ERROR_VALIDATION = 9,
    /// A fault in Grainwork. Destroy what the call was given.
    GW_ERROR_INTERNAL = 10,
}

/// Written only by a call that fails.
#[repr(C)]
pub struct gw_error {
    pub code: gw_result,
    /// The cause and, where there is one, the remedy.
    pub message: [c_char; GW_MESSAGE_BYTES],
}

/// Takes warnings, on the thread that has called Grainwork. Without a function, they are dropped.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_log {
    pub warn: Option<unsafe extern "C" fn(user: *mut c_void, message: *const c_char)>,
    pub user: *mut c_void,
}

impl gw_log {
    pub(super) fn send(&self, message: impl ToString) {
        let message = CString::new(message.to_string().replace('\0', "\\0")).unwrap_or_default();
        // SAFETY: the host gave the function for this, and the message outlives the call.
        self.warn.inspect(|warn| unsafe { warn(self.user, message.as_ptr()) });
    }
}

/// As much of `text` as fits, cut between two characters, and a final zero.
pub(super) fn fixed_text<const N: usize>(text: &str) -> [c_char; N] {
    let bytes = &text.as_bytes()[..text.floor_char_boundary(N - 1)];
    std::array::from_fn(|index| bytes.get(index).map_or(0, |&byte| byte as c_char))
}

fn code_of(error: &Error) -> gw_result {
    match error {
        Error::InvalidArgument(_) => gw_result::GW_ERROR_INVALID_ARGUMENT,
        Error::Io { .. } => gw_result::GW_ERROR_IO,
        Error::BadFile { .. } => gw_result::GW_ERROR_BAD_FILE,
        Error::LimitExceeded(_) => gw_result::GW_ERROR_LIMIT_EXCEEDED,
        Error::Unsupported(_) => gw_result::GW_ERROR_UNSUPPORTED,
        Error::OutOfMemory(_) => gw_result::GW_ERROR_OUT_OF_MEMORY,
        Error::Vulkan { .. } => gw_result::GW_ERROR_VULKAN,
        Error::DeviceLost { .. } => gw_result::GW_ERROR_DEVICE_LOST,
        Error::Validation(_) => gw_result::GW_ERROR_VALIDATION,
    }
}

/// Runs a function's body, and lets no panic out.
pub(super) fn call(error: *mut gw_error, body: impl FnOnce() -> Result<()>) -> gw_result {
    let (code, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return gw_result::GW_OK,
        Ok(Err(failure)) => (code_of(&failure), failure.to_string()),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            (gw_result::GW_ERROR_INTERNAL, format!("a fault in Grainwork: {}", cause.unwrap_or("it panicked")))
        }
    };
    if !error.is_null() {
        // SAFETY: the header's contract.
        unsafe { error.write(gw_error { code, message: fixed_text(&message) }) };
    }
    code
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn gw_version() -> *const c_char {
    let version = CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes());
    version.unwrap_or_default().as_ptr()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_and_a_long_message_is_cut_between_characters() {
        let mut error = gw_error { code: gw_result::GW_OK, message: [1; _] };
        assert!(call(&raw mut error, || panic!("{}", "ö".repeat(2000))) == gw_result::GW_ERROR_INTERNAL);
        let bytes = error.message.map(|byte| byte as u8);
        let message = CStr::from_bytes_until_nul(&bytes).unwrap().to_str().unwrap();
        assert!(message.starts_with("a fault in Grainwork: öö") && message.len() > 1020);
    }
}

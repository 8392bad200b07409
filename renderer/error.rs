//! The one error type of the library.

use std::path::PathBuf;

/// The result of anything in this library that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong. The message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        cause: std::io::Error,
    },
    /// A file's content is wrong, or is something that Grainwork does not read.
    #[error("{}: {place}: {cause}", path.display())]
    #[non_exhaustive]
    BadFile {
        /// The file.
        path: PathBuf,
        /// Where in it, such as `line 12` or `accessor 3`.
        place: String,
        /// What is wrong there.
        cause: String,
    },
    /// An argument is out of range, or a handle names something that was removed.
    #[error("{0}")]
    InvalidArgument(String),
    /// A limit of Grainwork or of the device would be exceeded.
    #[error("{0}")]
    LimitExceeded(String),
    /// There is no Vulkan driver, or the device lacks something that is needed.
    #[error("{0}")]
    Unsupported(String),
    /// The device or the host ran out of memory.
    #[error("out of memory for {0}")]
    OutOfMemory(String),
    /// A Vulkan call failed.
    #[error("{call} failed: {cause}")]
    #[non_exhaustive]
    Vulkan {
        /// The function that failed.
        call: &'static str,
        /// The `VkResult`, in words.
        cause: String,
    },
    /// The device has been lost. Every later change and frame says so again, and dropping the renderer still works.
    #[error("the Vulkan device was lost{}; destroy the renderer, and make another", after(last_pass))]
    #[non_exhaustive]
    DeviceLost {
        /// The last pass that the GPU began, if a frame had reached it.
        last_pass: Option<String>,
    },
    /// The validation layer was asked for, and reported this.
    #[error("Vulkan validation reported:\n{0}")]
    Validation(String),
}

fn after(pass: &Option<String>) -> String {
    pass.as_ref().map_or(String::new(), |pass| format!(", and the last pass that began was '{pass}'"))
}

impl Error {
    /// Says which entry of a list was the wrong argument.
    #[cold]
    pub(crate) fn at_entry(self, place: usize) -> Self {
        if let Self::InvalidArgument(cause) = self {
            Self::InvalidArgument(format!("entry {place}: {cause}"))
        } else {
            self
        }
    }
}

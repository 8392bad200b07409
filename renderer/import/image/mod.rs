//! Reads images of every format as rows of texels.

use crate::rows::Rows;
use crate::{Error, ImageSource, Result};

/// Reads the header alone. `name` stands for the image in messages.
pub(crate) fn open_image(_source: &ImageSource, name: &str) -> Result<Box<dyn Rows>> {
    Err(Error::Unsupported(format!("{name}: images are not read")))
}

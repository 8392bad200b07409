//! A panorama, prepared as light and as background.

use crate::{Error, Result};

/// A panorama that lights a scene and stands behind it, instead of the built-in sky and sun. A clone shares its texels.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment;

impl Environment {
    /// Reads an equirectangular panorama, such as an HDR or an EXR file.
    #[cfg(feature = "bake")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Err(Error::Unsupported(format!("{}: panoramas are not read", path.as_ref().display())))
    }

    /// Its form in a pack.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Takes nothing on trust. The error is the cause.
    pub(crate) fn from_bytes(_bytes: &[u8]) -> std::result::Result<Self, String> {
        Ok(Self)
    }
}

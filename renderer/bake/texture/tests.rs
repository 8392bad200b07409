//! Compares pages, decoded by `bcdec_rs`, with the images that they were baked from.

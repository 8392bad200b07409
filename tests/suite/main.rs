//! The integration tests, in one binary so that they link once.

mod import;
mod scene_file;
mod support;

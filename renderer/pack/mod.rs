//! The records that the baker writes and the runtime reads.

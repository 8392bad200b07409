//! Keeps uniform buffers from the one driver that is slow with them.
//!
//! Mesa 22's lavapipe, which Debian 12 has, writes their values into a shader and compiles it anew for every dispatch.
//! It leaves storage buffers alone.

use super::Device;
use crate::words::{CLASS_STORAGE_BUFFER, CLASS_UNIFORM, change_class, rewritten};

impl Device {
    pub(super) fn binds_uniforms_as_storage(&self) -> bool {
        self.adapter.info.driver.starts_with("llvmpipe Mesa 22.")
    }
}

/// Makes every uniform buffer of a SPIR-V module a storage buffer with the same layout.
pub(super) fn into_storage(module: &[u32]) -> Vec<u32> {
    rewritten(module, |opcode, operands| {
        change_class(opcode, operands, CLASS_UNIFORM, CLASS_STORAGE_BUFFER);
        Some(opcode)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_class_of_uniform_pointers_and_variables_changes() {
        let module = |class| {
            let header = [0x0723_0203, 0x0001_0600, 0, 32, 0];
            let (pointer, variable) = ([4 << 16 | 32, 2, class, 2], [4 << 16 | 59, 2, 2, class]);
            // A pointer to push constants, and a constant whose words look like a pointer's.
            let others = [4 << 16 | 32, 3, 9, 2, 6 << 16 | 44, 1, 4, 4 << 16 | 32, 2, 2];
            [&header[..], &others, &pointer, &variable].concat()
        };
        assert_eq!(into_storage(&module(2)), module(12));
    }
}

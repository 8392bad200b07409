//! Keeps uniform buffers from the one driver that is slow with them.
//!
//! Mesa 22's lavapipe, which Debian 12 has, writes their values into a shader and compiles it anew for every dispatch.
//! It leaves storage buffers alone.

use super::Device;

const HEADER_WORDS: usize = 5;
const OP_TYPE_POINTER: u32 = 32;
const OP_VARIABLE: u32 = 59;
const CLASS_UNIFORM: u32 = 2;
const CLASS_STORAGE_BUFFER: u32 = 12;

impl Device {
    pub(super) fn binds_uniforms_as_storage(&self) -> bool {
        self.adapter.info.driver.starts_with("llvmpipe Mesa 22.")
    }
}

/// Makes every uniform buffer of a SPIR-V module a storage buffer with the same layout.
pub(super) fn into_storage(module: &mut [u32]) {
    let mut start = HEADER_WORDS;
    while let Some(&first) = module.get(start) {
        match (first & 0xffff, &mut module[start + 1..]) {
            (OP_TYPE_POINTER, [_, class @ CLASS_UNIFORM, ..]) | (OP_VARIABLE, [_, _, class @ CLASS_UNIFORM, ..]) => {
                *class = CLASS_STORAGE_BUFFER;
            }
            _ => {}
        }
        start += (first >> 16) as usize;
    }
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
        let mut words = module(2);
        into_storage(&mut words);
        assert_eq!(words, module(12));
    }
}

//! The numbers in SPIR-V's specification that we read, and a walk over a module's instructions.

#![allow(dead_code, reason = "the build and the library both have this file, and each needs a part")]

pub const HEADER_WORDS: usize = 5;

pub const OP_UNDEF: u32 = 1;
pub const OP_NAME: u32 = 5;
pub const OP_STRING: u32 = 7;
pub const OP_LINE: u32 = 8;
pub const OP_EXT_INST: u32 = 12;
pub const OP_ENTRY_POINT: u32 = 15;
pub const OP_EXECUTION_MODE: u32 = 16;
pub const OP_TYPE_INT: u32 = 21;
pub const OP_TYPE_POINTER: u32 = 32;
pub const OP_CONSTANT_TRUE: u32 = 41;
pub const OP_CONSTANT_FALSE: u32 = 42;
pub const OP_CONSTANT: u32 = 43;
pub const OP_SPEC_CONSTANT_TRUE: u32 = 48;
pub const OP_SPEC_CONSTANT_FALSE: u32 = 49;
pub const OP_SPEC_CONSTANT: u32 = 50;
pub const OP_SPEC_CONSTANT_OP: u32 = 52;
pub const OP_FUNCTION: u32 = 54;
pub const OP_FUNCTION_END: u32 = 56;
pub const OP_VARIABLE: u32 = 59;
pub const OP_IMAGE_TEXEL_POINTER: u32 = 60;
pub const OP_LOAD: u32 = 61;
pub const OP_STORE: u32 = 62;
pub const OP_ACCESS_CHAIN: u32 = 65;
pub const OP_ARRAY_LENGTH: u32 = 68;
pub const OP_DECORATE: u32 = 71;
pub const OP_MEMBER_DECORATE: u32 = 72;
pub const OP_VECTOR_SHUFFLE: u32 = 79;
pub const OP_COMPOSITE_CONSTRUCT: u32 = 80;
pub const OP_COMPOSITE_EXTRACT: u32 = 81;
pub const OP_COMPOSITE_INSERT: u32 = 82;
pub const OP_IMAGE_SAMPLE_EXPLICIT_LOD: u32 = 88;
pub const OP_IMAGE_FETCH: u32 = 95;
pub const OP_IMAGE_READ: u32 = 98;
pub const OP_IMAGE_WRITE: u32 = 99;
pub const OP_BITCAST: u32 = 124;
pub const OP_I_ADD: u32 = 128;
pub const OP_I_SUB: u32 = 130;
pub const OP_I_MUL: u32 = 132;
pub const OP_U_DIV: u32 = 134;
pub const OP_U_MOD: u32 = 137;
pub const OP_LOGICAL_EQUAL: u32 = 164;
pub const OP_LOGICAL_NOT_EQUAL: u32 = 165;
pub const OP_LOGICAL_OR: u32 = 166;
pub const OP_LOGICAL_AND: u32 = 167;
pub const OP_LOGICAL_NOT: u32 = 168;
pub const OP_SELECT: u32 = 169;
pub const OP_I_EQUAL: u32 = 170;
pub const OP_I_NOT_EQUAL: u32 = 171;
pub const OP_U_GREATER_THAN: u32 = 172;
pub const OP_U_LESS_THAN: u32 = 176;
pub const OP_SHIFT_RIGHT_LOGICAL: u32 = 194;
pub const OP_SHIFT_LEFT_LOGICAL: u32 = 196;
pub const OP_BITWISE_OR: u32 = 197;
pub const OP_BITWISE_AND: u32 = 199;
pub const OP_NOT: u32 = 200;
pub const OP_CONTROL_BARRIER: u32 = 224;
pub const OP_MEMORY_BARRIER: u32 = 225;
pub const OP_ATOMIC_STORE: u32 = 228;
pub const OP_ATOMIC_EXCHANGE: u32 = 229;
pub const OP_ATOMIC_XOR: u32 = 242;
pub const OP_PHI: u32 = 245;
pub const OP_LOOP_MERGE: u32 = 246;
pub const OP_SELECTION_MERGE: u32 = 247;
pub const OP_LABEL: u32 = 248;
pub const OP_BRANCH: u32 = 249;
pub const OP_BRANCH_CONDITIONAL: u32 = 250;
pub const OP_SWITCH: u32 = 251;
pub const OP_RETURN: u32 = 253;
pub const OP_UNREACHABLE: u32 = 255;
pub const OP_NO_LINE: u32 = 317;
pub const OP_EXECUTION_MODE_ID: u32 = 331;
pub const OP_COPY_LOGICAL: u32 = 400;

pub const MODE_LOCAL_SIZE: u32 = 17;
pub const MODE_LOCAL_SIZE_ID: u32 = 38;

pub const CLASS_UNIFORM: u32 = 2;
pub const CLASS_STORAGE_BUFFER: u32 = 12;

pub const DECORATION_SPEC_ID: u32 = 1;
pub const DECORATION_BLOCK: u32 = 2;
pub const DECORATION_BUFFER_BLOCK: u32 = 3;
pub const DECORATION_NON_WRITABLE: u32 = 24;
pub const DECORATION_NON_READABLE: u32 = 25;
pub const DECORATION_BINDING: u32 = 33;

/// Each instruction's opcode and operands.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let instruction = rest.split_off(..(*rest.first()? >> 16) as usize)?;
        Some((instruction[0] & 0xffff, &instruction[1..]))
    })
}

/// A literal string, which is ASCII in our modules.
pub fn text(words: &[u32]) -> String {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|byte| *byte != 0).map(char::from).collect()
}

/// A copy in which `change` may alter each instruction's operands. It returns the new opcode, or none to drop the instruction.
pub fn rewritten(module: &[u32], mut change: impl FnMut(u32, &mut [u32]) -> Option<u32>) -> Vec<u32> {
    let mut words = module[..HEADER_WORDS].to_vec();
    for (opcode, operands) in instructions(module) {
        let mut operands = operands.to_vec();
        if let Some(opcode) = change(opcode, &mut operands) {
            words.push((operands.len() as u32 + 1) << 16 | opcode);
            words.extend(operands);
        }
    }
    words
}

/// Where an instruction declares a pointer or a variable of one storage class, gives it another.
pub fn change_class(opcode: u32, operands: &mut [u32], from: u32, to: u32) {
    if let (OP_TYPE_POINTER, [_, class, ..]) | (OP_VARIABLE, [_, _, class, ..]) = (opcode, operands)
        && *class == from
    {
        *class = to;
    }
}

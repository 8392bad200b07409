//! What reflection needs from raw SPIR-V words, and a rewrite that spirv-reflect can read.

use std::collections::HashSet;

use crate::words::*;

/// A specialisation constant.
pub struct Specialization {
    pub id: u32,
    pub name: String,
    pub is_bool: bool,
}

/// A module as glslang writes it.
pub struct Module(pub Vec<u32>);

impl Module {
    fn operands_of(&self, wanted: u32) -> impl Iterator<Item = &[u32]> {
        instructions(&self.0).filter(move |(opcode, _)| *opcode == wanted).map(|(_, operands)| operands)
    }

    /// The variables that code refers to. An include may declare many more.
    pub fn used_variables(&self) -> HashSet<u32> {
        instructions(&self.0)
            .filter(|(opcode, _)| [OP_LOAD, OP_ACCESS_CHAIN, OP_ARRAY_LENGTH, OP_IMAGE_TEXEL_POINTER].contains(opcode))
            .map(|(_, operands)| operands[2])
            .collect()
    }

    /// Whether a variable, or the first member of its block, has a decoration.
    pub fn is_decorated(&self, variable: u32, block: u32, decoration: u32) -> bool {
        self.operands_of(OP_DECORATE).any(|operands| operands[..2] == [variable, decoration])
            || self.operands_of(OP_MEMBER_DECORATE).any(|operands| operands[..3] == [block, 0, decoration])
    }

    /// The workgroup's width and height, or zeros in a stage that has none.
    pub fn workgroup_size(&self) -> [u32; 2] {
        let constant = |id: u32| {
            self.operands_of(OP_CONSTANT).find(|operands| operands[1] == id).map_or(0, |operands| operands[2])
        };
        instructions(&self.0)
            .find_map(|instruction| match instruction {
                (OP_EXECUTION_MODE, &[_, MODE_LOCAL_SIZE, x, y, _]) => Some([x, y]),
                (OP_EXECUTION_MODE_ID, &[_, MODE_LOCAL_SIZE_ID, x, y, _]) => Some([constant(x), constant(y)]),
                _ => None,
            })
            .unwrap_or_default()
    }

    fn name_of(&self, id: u32) -> String {
        self.operands_of(OP_NAME)
            .find(|operands| operands[0] == id)
            .map_or(String::new(), |operands| text(&operands[1..]))
    }

    /// For each descriptor that code refers to: its block's name or else its own, and the index of the word with its number.
    #[allow(dead_code, reason = "the library has this file too, for what it compiles at run time")]
    pub fn used_bindings(&self) -> Vec<(String, usize)> {
        let (used, mut end, mut bindings) = (self.used_variables(), HEADER_WORDS, Vec::new());
        for (opcode, operands) in instructions(&self.0) {
            end += 1 + operands.len();
            if let (OP_DECORATE, &[variable, DECORATION_BINDING, _]) = (opcode, operands)
                && used.contains(&variable)
            {
                let pointer = self.operands_of(OP_VARIABLE).find(|it| it[1] == variable).map(|it| it[0]);
                let block =
                    self.operands_of(OP_TYPE_POINTER).find(|it| Some(it[0]) == pointer).map(|it| self.name_of(it[2]));
                bindings
                    .push((block.filter(|name| !name.is_empty()).unwrap_or_else(|| self.name_of(variable)), end - 1));
            }
        }
        bindings
    }

    pub fn specializations(&self) -> Vec<Specialization> {
        self.operands_of(OP_DECORATE)
            .filter(|operands| operands[1] == DECORATION_SPEC_ID)
            .map(|operands| Specialization {
                id: operands[2],
                name: self.name_of(operands[0]),
                is_bool: !self.operands_of(OP_SPEC_CONSTANT).any(|constant| constant[1] == operands[0]),
            })
            .collect()
    }

    /// The module's declarations alone, in the Vulkan 1.0 dialect. spirv-reflect aborts on anything newer.
    pub fn declarations_for_reflection(&self) -> Vec<u32> {
        let storage_blocks: HashSet<u32> = self
            .operands_of(OP_TYPE_POINTER)
            .filter(|operands| operands[1] == CLASS_STORAGE_BUFFER)
            .map(|operands| operands[2])
            .collect();
        let mut is_past_declarations = false;
        rewritten(&self.0, |opcode, operands| {
            is_past_declarations |= opcode == OP_FUNCTION;
            change_class(opcode, operands, CLASS_STORAGE_BUFFER, CLASS_UNIFORM);
            match (opcode, operands) {
                _ if is_past_declarations => None,
                (OP_ENTRY_POINT | OP_EXECUTION_MODE | OP_EXECUTION_MODE_ID, _) => None,
                // A function's constant arrays have this, and they are gone with the function.
                (OP_DECORATE, [_, DECORATION_NON_WRITABLE]) => None,
                // Each plain constant's opcode lies equally far below its specialisable twin's.
                (OP_SPEC_CONSTANT_TRUE | OP_SPEC_CONSTANT_FALSE | OP_SPEC_CONSTANT, _) => {
                    Some(opcode - (OP_SPEC_CONSTANT - OP_CONSTANT))
                }
                (OP_DECORATE, [block, decoration @ DECORATION_BLOCK]) if storage_blocks.contains(block) => {
                    *decoration = DECORATION_BUFFER_BLOCK;
                    Some(opcode)
                }
                _ => Some(opcode),
            }
        })
    }
}

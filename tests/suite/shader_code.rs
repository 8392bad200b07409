//! The compiled shaders have no form that a compiler or a driver is known to get wrong.

use std::collections::{HashMap, HashSet};
use std::fs;

use crate::support::files::{files_under, root, sources};
use words::*;

#[path = "../../shader_build/words.rs"]
mod words;

/// Without the numbers that follow them.
fn ids(opcode: u32, operands: &[u32]) -> &[u32] {
    match opcode {
        OP_LINE | OP_LOOP_MERGE | OP_SELECTION_MERGE => &[],
        OP_SWITCH => &operands[..1],
        OP_COMPOSITE_EXTRACT | OP_IMAGE_WRITE => &operands[..3],
        OP_COMPOSITE_INSERT | OP_VECTOR_SHUFFLE | OP_IMAGE_FETCH | OP_IMAGE_READ => &operands[..4],
        _ => operands,
    }
}

/// The file and the line of each load from a buffer in a loop that reaches the code after it, but by a phi in it or at its end.
fn loads_that_outlive_their_loop(module: &[u32]) -> HashSet<(String, u32)> {
    let code = Vec::from_iter(instructions(module));
    let (mut strings, mut types, mut in_buffers) = (HashMap::new(), HashSet::new(), HashSet::new());
    // The labels at which the open loops end, and for each value the loop and the line of a load that it comes from.
    let (mut loops, mut loaded, mut line, mut found) = (Vec::new(), HashMap::new(), [0; 2], HashSet::new());
    for block in code.chunk_by(|_, (opcode, _)| *opcode != OP_LABEL) {
        let ended = loops.pop_if(|end| *end == block[0].1[0]);
        loops.extend(block.iter().filter(|(opcode, _)| *opcode == OP_LOOP_MERGE).map(|(_, operands)| operands[0]));
        for &(opcode, operands) in block {
            match (opcode, operands) {
                (OP_STRING, [id, words @ ..]) => _ = strings.insert(*id, text(words)),
                (OP_LINE, &[file, number, _]) => line = [file, number],
                (OP_TYPE_POINTER, &[id, CLASS_UNIFORM | CLASS_STORAGE_BUFFER, _]) => _ = types.insert(id),
                (OP_ACCESS_CHAIN, &[kind, id, ..]) if types.contains(&kind) => _ = in_buffers.insert(id),
                _ => {}
            }
            let mut origins = Vec::from_iter(ids(opcode, operands).iter().filter_map(|id| loaded.get(id).copied()));
            if opcode == OP_PHI {
                origins.retain(|(end, _)| !loops.contains(end) && ended != Some(*end));
            }
            if opcode == OP_LOAD && in_buffers.contains(&operands[2]) {
                origins.extend(loops.last().map(|end| (*end, line)));
            }
            for (_, [file, number]) in origins.extract_if(.., |(end, _)| !loops.contains(end)) {
                found.insert((strings[&file].clone(), number));
            }
            let has_result = ![OP_STORE, OP_BRANCH_CONDITIONAL, OP_SWITCH, OP_IMAGE_WRITE].contains(&opcode);
            let innermost = origins.into_iter().max_by_key(|(end, _)| loops.iter().position(|open| open == end));
            loaded.extend(innermost.filter(|_| has_result).map(|origin| (operands[1], origin)));
        }
    }
    found
}

/// On Mesa 22's lavapipe, such a value turns to 0 in a thread that leaves the loop before its neighbours. The optimiser
/// also makes them, when it reuses a uniform that a loop's head has read.
#[test]
fn nothing_that_a_loop_loads_on_its_way_out_is_used_after_it() {
    // The folder may still have the modules of shaders that are gone.
    let used = include_str!(concat!(env!("OUT_DIR"), "/shaders.rs"));
    let mut modules = files_under(env!("OUT_DIR").as_ref(), &["spv"]);
    modules.retain(|file| used.contains(file.file_name().unwrap().to_str().unwrap()));
    assert!(modules.len() > 60);
    let words = |file| bytemuck::pod_collect_to_vec::<u8, u32>(&fs::read(file).unwrap());
    let found = modules.into_iter().flat_map(|file| loads_that_outlive_their_loop(&words(file)));
    assert_eq!(HashSet::from_iter(found), HashSet::new());
}

/// Debian 12's glslang garbles other letters in the source that it embeds for profilers.
#[test]
fn the_sources_are_ascii() {
    for file in sources(&root().join("shaders_glsl")) {
        assert!(fs::read(&file).unwrap().is_ascii(), "{}", file.display());
    }
}

//! Counts what is left of one of our shaders once its specialisation constants are known.
//!
//! The build has inlined everything into one function, so this is constant propagation over its blocks, and then a
//! search for the instructions that a store or an open branch needs.

use std::collections::{HashMap, HashSet};

use crate::words::*;

/// What is known of an ID. Only booleans and scalar integers of 32 bits are followed.
#[derive(Clone, Copy, PartialEq)]
enum Value {
    /// No path that is open so far gives it one.
    Unseen,
    Known(u32),
    /// With the bits that may be set, since shaders ask whether a material's bit is among the scene's.
    Varying(u32),
}

use Value::{Known, Unseen, Varying};

const ANY: Value = Varying(u32::MAX);

impl Value {
    fn within(bits: u32) -> Self {
        if bits == 0 { Known(0) } else { Varying(bits) }
    }

    fn varies(self) -> bool {
        matches!(self, Varying(_))
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Unseen, value) | (value, Unseen) => value,
            _ if self == other => self,
            (Known(a) | Varying(a), Known(b) | Varying(b)) => Varying(a | b),
        }
    }
}

/// One of the function's, with the label of its block.
#[derive(Clone, Copy)]
struct Instruction<'a> {
    block: u32,
    opcode: u32,
    result: Option<u32>,
    /// Those after its type and its result.
    operands: &'a [u32],
}

struct Folder {
    /// By ID.
    values: Vec<Value>,
    is_reached: Vec<bool>,
    /// From one block to another.
    edges: HashSet<(u32, u32)>,
    /// By an edge and the ID of a boolean, the value that it must have there. `a || b` is such a branch and a phi.
    on_edges: HashMap<(u32, u32, u32), Value>,
}

/// `constants` go by their names in GLSL, and the others keep their defaults.
pub fn count(code: &[u8], constants: &[(&str, u32)]) -> u32 {
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(code);
    let (mut all, ids) = (instructions(&words).peekable(), words[3] as usize);
    let declarations = Vec::from_iter(std::iter::from_fn(|| all.next_if(|(opcode, _)| *opcode != OP_LABEL)));
    let body = body_of(all);
    let (values, is_reached) = (vec![ANY; ids], vec![false; ids]);
    let mut folder = Folder { values, is_reached, edges: HashSet::new(), on_edges: conditions_on_edges(&body) };
    folder.declare(&declarations, constants);
    folder.propagate(&body);
    folder.count_needed(&body)
}

fn body_of<'a>(all: impl Iterator<Item = (u32, &'a [u32])>) -> Vec<Instruction<'a>> {
    let (mut body, mut block) = (Vec::new(), 0);
    for (opcode, operands) in all {
        match opcode {
            OP_LABEL => block = operands[0],
            OP_LINE | OP_NO_LINE | OP_LOOP_MERGE | OP_SELECTION_MERGE | OP_FUNCTION_END => {}
            OP_RETURN | OP_UNREACHABLE => {}
            OP_STORE
            | OP_IMAGE_WRITE
            | OP_CONTROL_BARRIER
            | OP_MEMORY_BARRIER
            | OP_ATOMIC_STORE
            | OP_BRANCH
            | OP_BRANCH_CONDITIONAL
            | OP_SWITCH => body.push(Instruction { block, opcode, result: None, operands }),
            _ => body.push(Instruction { block, opcode, result: Some(operands[1]), operands: &operands[2..] }),
        }
    }
    body
}

fn conditions_on_edges(body: &[Instruction]) -> HashMap<(u32, u32, u32), Value> {
    let (mut opposites, mut found) = (HashMap::new(), HashMap::new());
    for &Instruction { block, opcode, result, operands } in body {
        match (opcode, operands) {
            (OP_LOGICAL_NOT, &[opposite]) => opposites.extend(result.map(|id| (id, opposite))),
            (OP_BRANCH_CONDITIONAL, &[condition, yes, no, ..]) if yes != no => {
                for (target, holds) in [(yes, 1), (no, 0)] {
                    found.insert((block, target, condition), Known(holds));
                    found.extend(opposites.get(&condition).map(|&id| ((block, target, id), Known(1 - holds))));
                }
            }
            _ => {}
        }
    }
    found
}

/// Whether it only names, gathers or picks values, which takes a GPU no work.
fn is_free(opcode: u32) -> bool {
    matches!(opcode, OP_VECTOR_SHUFFLE | OP_COMPOSITE_CONSTRUCT | OP_COMPOSITE_EXTRACT | OP_COMPOSITE_INSERT)
        || matches!(opcode, OP_UNDEF | OP_VARIABLE | OP_PHI | OP_BITCAST | OP_COPY_LOGICAL)
}

fn fold(opcode: u32, a: Value, b: Value) -> Value {
    let (a, b) = match (opcode, a, b) {
        (_, Unseen, _) | (_, _, Unseen) => return Unseen,
        (_, Known(a), Known(b)) => (a, b),
        (OP_BITWISE_AND | OP_LOGICAL_AND, Known(a) | Varying(a), Known(b) | Varying(b)) => return Value::within(a & b),
        // One of which nothing is known may have 64 bits.
        (OP_SHIFT_LEFT_LOGICAL, Varying(bits), Known(by @ ..32)) if a != ANY => return Value::within(bits << by),
        (OP_LOGICAL_OR, Known(1), _) | (OP_LOGICAL_OR, _, Known(1)) => return Known(1),
        _ => return ANY,
    };
    let result = match opcode {
        OP_I_ADD => Some(a.wrapping_add(b)),
        OP_I_SUB => Some(a.wrapping_sub(b)),
        OP_I_MUL => Some(a.wrapping_mul(b)),
        OP_U_DIV => a.checked_div(b),
        OP_U_MOD => a.checked_rem(b),
        OP_SHIFT_RIGHT_LOGICAL => a.checked_shr(b),
        OP_SHIFT_LEFT_LOGICAL => a.checked_shl(b),
        OP_BITWISE_OR | OP_LOGICAL_OR => Some(a | b),
        OP_BITWISE_AND | OP_LOGICAL_AND => Some(a & b),
        OP_NOT => Some(!a),
        OP_LOGICAL_NOT => Some(a ^ 1),
        OP_I_EQUAL | OP_LOGICAL_EQUAL => Some((a == b).into()),
        OP_I_NOT_EQUAL | OP_LOGICAL_NOT_EQUAL => Some((a != b).into()),
        OP_U_GREATER_THAN => Some((a > b).into()),
        OP_U_LESS_THAN => Some((a < b).into()),
        _ => None,
    };
    result.map_or(ANY, Known)
}

impl Folder {
    fn value(&self, id: u32) -> Value {
        self.values[id as usize]
    }

    fn declare(&mut self, declarations: &[(u32, &[u32])], constants: &[(&str, u32)]) {
        let (mut given, mut integer_types) = (Vec::new(), Vec::new());
        for &(opcode, operands) in declarations {
            let value = match (opcode, operands) {
                (OP_NAME, [id, text @ ..]) => {
                    let name = bytemuck::cast_slice::<u32, u8>(text).split(|&byte| byte == 0).next();
                    given.extend(constants.iter().find(|it| Some(it.0.as_bytes()) == name).map(|it| (*id, it.1)));
                    continue;
                }
                (OP_TYPE_INT, &[id, 32, _]) => {
                    integer_types.push(id);
                    continue;
                }
                (OP_CONSTANT_TRUE | OP_SPEC_CONSTANT_TRUE, _) => Known(1),
                (OP_CONSTANT_FALSE | OP_SPEC_CONSTANT_FALSE, _) => Known(0),
                (OP_CONSTANT | OP_SPEC_CONSTANT, &[kind, _, value]) if integer_types.contains(&kind) => Known(value),
                (OP_SPEC_CONSTANT_OP, &[_, _, opcode, ref operands @ ..]) => {
                    self.evaluate(Instruction { block: 0, opcode, result: None, operands })
                }
                _ => continue,
            };
            let id = operands[1];
            self.values[id as usize] = given.iter().find(|it| it.0 == id).map_or(value, |it| Known(it.1));
        }
    }

    /// Those of a phi's values whose edges are open, each with the block that it comes from.
    fn arrivals(&self, phi: Instruction) -> impl Iterator<Item = (u32, u32)> {
        let pairs = phi.operands.chunks(2).map(|pair| (pair[0], pair[1]));
        pairs.filter(move |&(_, from)| self.edges.contains(&(from, phi.block)))
    }

    /// Calls `visit` with each ID that it reads, as far as it is known which those are.
    fn inputs(&self, instruction: Instruction, mut visit: impl FnMut(u32)) {
        let Instruction { opcode, operands, .. } = instruction;
        let ids = match (opcode, operands) {
            (OP_PHI, _) => return self.arrivals(instruction).for_each(|(id, _)| visit(id)),
            (OP_SELECT, &[condition, yes, no]) if let Known(holds) = self.value(condition) => {
                return visit(if holds != 0 { yes } else { no });
            }
            // The rest of their operands are numbers or labels.
            (OP_VARIABLE, _) => &operands[1..],
            (OP_EXT_INST, _) => &operands[2..],
            (OP_LOAD | OP_COMPOSITE_EXTRACT | OP_BRANCH_CONDITIONAL | OP_SWITCH, _) => &operands[..1],
            (OP_STORE | OP_VECTOR_SHUFFLE | OP_COMPOSITE_INSERT, _) => &operands[..2],
            (OP_IMAGE_WRITE, _) => &operands[..3],
            (OP_IMAGE_SAMPLE_EXPLICIT_LOD | OP_IMAGE_FETCH | OP_IMAGE_READ, [image, place, _, more @ ..]) => {
                visit(*image);
                visit(*place);
                more
            }
            _ => operands,
        };
        ids.iter().copied().filter(|&id| (id as usize) < self.values.len()).for_each(visit);
    }

    fn evaluate(&self, instruction: Instruction) -> Value {
        match (instruction.opcode, instruction.operands) {
            (OP_SELECT, &[condition, yes, no]) => match self.value(condition) {
                Unseen => Unseen,
                Known(holds) => self.value(if holds != 0 { yes } else { no }),
                Varying(_) => self.value(yes).or(self.value(no)),
            },
            (OP_PHI, _) => {
                let on_edge =
                    |(id, from)| self.on_edges.get(&(from, instruction.block, id)).copied().unwrap_or(self.value(id));
                self.arrivals(instruction).map(on_edge).fold(Unseen, Value::or)
            }
            (opcode @ (OP_NOT | OP_LOGICAL_NOT), &[a]) => fold(opcode, self.value(a), self.value(a)),
            (opcode @ OP_I_ADD..=OP_NOT, &[a, b]) => fold(opcode, self.value(a), self.value(b)),
            _ => ANY,
        }
    }

    /// The blocks that it may go to.
    fn targets(&self, Instruction { opcode, operands, .. }: Instruction) -> Vec<u32> {
        match (opcode, operands) {
            (OP_BRANCH, _) => operands.to_vec(),
            (OP_BRANCH_CONDITIONAL, &[condition, yes, no, ..]) => match self.value(condition) {
                Unseen => Vec::new(),
                Known(holds) => vec![if holds != 0 { yes } else { no }],
                Varying(_) => vec![yes, no],
            },
            (OP_SWITCH, &[selector, default, ref cases @ ..]) => match self.value(selector) {
                Unseen => Vec::new(),
                Known(value) => vec![cases.chunks(2).find(|case| case[0] == value).map_or(default, |case| case[1])],
                Varying(_) => cases.chunks(2).map(|case| case[1]).chain([default]).collect(),
            },
            _ => Vec::new(),
        }
    }

    /// Less and less is known of each value, and edges only open, so this ends.
    fn propagate(&mut self, body: &[Instruction]) {
        body.iter().filter_map(|it| it.result).for_each(|id| self.values[id as usize] = Unseen);
        self.is_reached[body[0].block as usize] = true;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &instruction in body {
                match instruction.result {
                    _ if !self.is_reached[instruction.block as usize] => {}
                    Some(id) if self.value(id) == ANY => {}
                    Some(id) => {
                        let value = self.value(id).or(self.evaluate(instruction));
                        has_changed |= std::mem::replace(&mut self.values[id as usize], value) != value;
                    }
                    None => {
                        for target in self.targets(instruction) {
                            has_changed |= self.edges.insert((instruction.block, target));
                            self.is_reached[target as usize] = true;
                        }
                    }
                }
            }
        }
    }

    fn count_needed(&self, body: &[Instruction]) -> u32 {
        let (mut unneeded, mut needed) = (vec![None; self.values.len()], Vec::new());
        for &instruction in body.iter().filter(|it| self.is_reached[it.block as usize]) {
            match (instruction.opcode, instruction.result) {
                (OP_BRANCH | OP_BRANCH_CONDITIONAL | OP_SWITCH, _) if self.targets(instruction).len() < 2 => {}
                (OP_ATOMIC_EXCHANGE..=OP_ATOMIC_XOR, _) | (_, None) => needed.push(instruction),
                (_, Some(id)) => unneeded[id as usize] = Some(instruction).filter(|_| self.value(id).varies()),
            }
        }
        let mut count = 0;
        while let Some(instruction) = needed.pop() {
            let is_decided = instruction.opcode == OP_SELECT && !self.value(instruction.operands[0]).varies();
            count += u32::from(!is_free(instruction.opcode) && !is_decided);
            self.inputs(instruction, |id| needed.extend(unneeded[id as usize].take()));
        }
        count
    }
}

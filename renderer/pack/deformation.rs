//! What a cluster holds for being posed and displaced: as integers, on the GPU and on disk.

use bytemuck::{Pod, Zeroable};

use super::bits::{BitReader, BitWriter, width_of};
use super::compress::{COORDINATES, across, read_values, write_values};
use crate::shaders::{
    CLUSTER_MAX_TRIANGLES, CLUSTER_MAX_VERTICES, NO_MORPHS, NORMAL_BITS, PART_ANCHORS, PART_MORPHS, PART_SEAMS,
    STAND_IN_WORDS,
};
use crate::{MAX_JOINTS, MAX_MORPH_DELTAS};

/// What a vertex's weights sum to.
pub const FULL_WEIGHT: u32 = u16::MAX as u32;
const INFLUENCE_COUNT_BITS: u32 = 4;
/// One for each vertex, and two for each edge of each triangle.
const MOST_STAND_INS: u32 = CLUSTER_MAX_VERTICES + 6 * CLUSTER_MAX_TRIANGLES;
/// Stand-ins are coded in runs of this many, each from the one before.
const STAND_IN_RUN: usize = CLUSTER_MAX_VERTICES as usize;

/// A vertex's `joint | weight << 16` in falling order. Those without weight are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Skin(pub [u32; 8]);

impl Skin {
    /// Its joints and their weights.
    pub fn influences(&self) -> impl Iterator<Item = (usize, u32)> {
        self.0.iter().take_while(|&&word| word != 0).map(|word| ((word & 0xffff) as usize, word >> 16))
    }
}

/// Each part is empty, or has an entry for each vertex. `geometry_records.glsl` says what they mean.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deformation {
    pub skins: Vec<Skin>,
    pub morphs: Vec<u32>,
    pub seams: Seams,
}

/// What makes the triangles at each corner and each edge move alike.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seams {
    /// None, or one for each vertex.
    pub anchors: Vec<Anchor>,
    /// None, or for each triangle the stand-ins at the start and the end of its edges.
    pub edges: Vec<[[u16; 2]; 3]>,
    /// They are counted from 1.
    pub stand_ins: Vec<StandIn>,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Anchor {
    /// Coded like a normal. 0, 0 is the vertex's own.
    pub direction: [u16; 2],
    pub stand_in: u32,
}

/// All that a material reads of a vertex to move it, but for its place and direction.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
pub struct StandIn {
    pub slot: u32,
    /// They go with their cluster's exponents.
    pub uvs: [[i32; 2]; 2],
    pub color: [u8; 4],
}

impl Deformation {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn influence_count(&self) -> usize {
        self.skins.iter().map(|skin| skin.influences().count()).fold(0, usize::max)
    }

    /// Appends the stream as the GPU reads it.
    pub(super) fn write_words(&self, uv_exponents: [i8; 2], words: &mut Vec<u32>) {
        let Self { skins, morphs, seams: Seams { anchors, edges, stand_ins } } = self;
        let influences = self.influence_count();
        let parts = [(PART_MORPHS, morphs.len()), (PART_ANCHORS, anchors.len()), (PART_SEAMS, edges.len())];
        words.push(parts.iter().filter(|part| part.1 > 0).fold(influences as u32, |head, part| head | part.0));
        words.extend(skins.iter().flat_map(|skin| &skin.0[..influences]));
        words.extend(morphs);
        words.extend(anchors.iter().map(|&Anchor { direction: [x, y], stand_in }| {
            u32::from(x) | u32::from(y) << NORMAL_BITS | stand_in << (2 * NORMAL_BITS)
        }));
        words.extend(edges.as_flattened().iter().map(|&[start, end]| u32::from(start) | u32::from(end) << 16));
        let steps = uv_exponents.map(|exponent| 2f32.powi(exponent.into()));
        words.extend(stand_ins.iter().flat_map(|stand_in| -> [u32; STAND_IN_WORDS as usize] {
            let [[a, b], [c, d]] = [0, 1].map(|set| stand_in.uvs[set].map(|code| (code as f32 * steps[set]).to_bits()));
            [a, b, c, d, u32::from_le_bytes(stand_in.color), stand_in.slot]
        }));
    }

    /// Its form on disk. `predictors` has an entry for each vertex.
    pub(super) fn write(&self, writer: &mut BitWriter, predictors: &[[u8; 3]]) {
        let Self { skins, morphs, seams: Seams { anchors, edges, stand_ins } } = self;
        let influences = self.influence_count();
        writer.write(influences as u32, INFLUENCE_COUNT_BITS);
        for index in 0..influences {
            let half = |shift: u32| Vec::from_iter(skins.iter().map(|skin| [(skin.0[index] >> shift & 0xffff) as i32]));
            write_values(writer, &half(0), predictors, as_before);
            // The first weight is what the others leave.
            if index > 0 {
                write_values(writer, &half(16), predictors, across);
            }
        }
        write_values(writer, &Vec::from_iter(morphs.iter().map(|&first| [first as i32])), predictors, as_before);

        writer.write_golomb(stand_ins.len() as u32, 0);
        for run in stand_ins.chunks(STAND_IN_RUN) {
            write_values(
                writer,
                &Vec::from_iter(run.iter().copied().map(StandIn::to_values)),
                &in_turn(run.len()),
                as_before,
            );
        }
        let anchor = |&Anchor { direction: [x, y], stand_in }: &Anchor| [x.into(), y.into(), stand_in as i32];
        write_values(writer, &Vec::from_iter(anchors.iter().map(anchor)), predictors, |_| 0);
        writer.write((!edges.is_empty()).into(), 1);
        for &ends in edges.as_flattened() {
            writer.write((ends != [0; 2]).into(), 1);
            let named = ends.into_iter().filter(|&end| end > 0);
            named.for_each(|end| writer.write(end.into(), width_of(stand_ins.len() as u32)));
        }
    }

    /// What names the mesh's joints, deltas and slots is still to be held against those.
    pub(super) fn read(reader: &mut BitReader, predictors: &[[u8; 3]], triangle_count: usize) -> Option<Self> {
        let skins = read_skins(reader, predictors)?;
        let morphs = read_values(reader, predictors, as_before, NO_MORPHS as i32..=MAX_MORPH_DELTAS as i32)?;
        let morphs = morphs.into_iter().map(|[first]| first as u32).collect();

        let count = Some(reader.read_golomb(0)).filter(|&count| count <= MOST_STAND_INS)?;
        let mut stand_ins = Vec::new();
        for start in (0..count as usize).step_by(STAND_IN_RUN) {
            let predictors = in_turn(STAND_IN_RUN.min(count as usize - start));
            for values in read_values(reader, &predictors, as_before, COORDINATES).filter(|run| !run.is_empty())? {
                stand_ins.push(StandIn::of_values(values)?);
            }
        }
        let anchor = |[x, y, stand_in]: [i32; 3]| {
            (stand_in as u32 <= count).then_some(Anchor { direction: [x as u16, y as u16], stand_in: stand_in as u32 })
        };
        let anchors = read_values(reader, predictors, |_| 0, 0..=(1 << NORMAL_BITS) - 1)?;
        let anchors = anchors.into_iter().map(anchor).collect::<Option<_>>()?;
        let mut edges = vec![[[0; 2]; 3]; triangle_count * reader.read(1) as usize];
        for ends in edges.as_flattened_mut() {
            if reader.read(1) == 1 {
                *ends = [0; 2].map(|_| reader.read(width_of(count)) as u16);
                ends.iter().all(|&end| (1..=count).contains(&end.into())).then_some(())?;
            }
        }
        Some(Self { skins, morphs, seams: Seams { anchors, edges, stand_ins } })
    }
}

fn read_skins(reader: &mut BitReader, predictors: &[[u8; 3]]) -> Option<Vec<Skin>> {
    let influences = reader.read(INFLUENCE_COUNT_BITS) as usize;
    let mut skins = vec![Skin([FULL_WEIGHT << 16, 0, 0, 0, 0, 0, 0, 0]); predictors.len() * influences.min(1)];
    for index in 0..influences {
        let joints = read_values(reader, predictors, as_before, 0..=MAX_JOINTS as i32 - 1)?;
        for (Skin(words), [joint]) in skins.iter_mut().zip(joints) {
            *words.get_mut(index)? |= joint as u32;
        }
        if index > 0 {
            let weights = read_values(reader, predictors, across, 0..=FULL_WEIGHT as i32)?;
            for (Skin(words), [weight]) in skins.iter_mut().zip(weights) {
                *words.get_mut(index)? |= (weight as u32) << 16;
                words[0] = words[0].checked_sub((weight as u32) << 16)?;
            }
        }
    }
    let is_sound = |skin: &Skin| skin.0.is_sorted_by(|a, b| a >= b) && skin.influences().all(|(_, weight)| weight > 0);
    skins.iter().all(is_sound).then_some(skins)
}

impl StandIn {
    fn to_values(self) -> [i32; 9] {
        let ([[a, b], [c, d]], [red, green, blue, alpha]) = (self.uvs, self.color.map(i32::from));
        [self.slot as i32, a, b, c, d, red, green, blue, alpha]
    }

    fn of_values([slot, a, b, c, d, color @ ..]: [i32; 9]) -> Option<Self> {
        let [red, green, blue, alpha] = color.map(|channel| u8::try_from(channel).ok());
        Some(Self { slot: slot.try_into().ok()?, uvs: [[a, b], [c, d]], color: [red?, green?, blue?, alpha?] })
    }
}

/// The start of the edge, which suits numbers that name something.
fn as_before([start, ..]: [i32; 3]) -> i32 {
    start
}

/// Predictors for values that each follow the one before.
fn in_turn(count: usize) -> Vec<[u8; 3]> {
    (0..count as u8).map(|index| [index.saturating_sub(1); 3]).collect()
}

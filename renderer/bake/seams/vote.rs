//! How the triangles at a place, or along an edge, agree on what moves it.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, U16Vec2, Vec3};

use crate::bake::patch::{Attributes, LooseCluster, Streams};
use crate::bake::weld::{Welder, edges};
use crate::pack::{Anchor, Seams, StandIn, encode_normal, snap_uv};

/// The lowest rank wins. What a finer level settled is binding where it faces another group, and holds where it may.
pub const FACING: u32 = 0;
pub const LOCKED: u32 = 1;
const OWN: u32 = 2;
/// Only its direction counts.
pub const FREED: u32 = 3;

/// Normals whose codes differ by no more than this are one normal, rounded twice.
const ROUNDING_CODES: u16 = 2;
/// Faces whose normals, weighted by their angles, sum to less than this are the two sides of a sheet.
const LEAST_FACE_SUM: f32 = 0.01;
/// The side of such a sheet that moves out. No modeller aligns one with this.
const SHEET_SIDE: Vec3 = Vec3::new(0.31, 0.83, 0.47);

/// What one vertex says of its place, or one triangle of one of its edges. A place is an edge whose ends are equal.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Vote {
    /// The lower one first.
    pub ends: [IVec3; 2],
    pub rank: u32,
    pub values: [StandIn; 2],
    /// A place's direction, once it is settled.
    direction: U16Vec2,
    /// The least and the greatest codes of the normals there.
    normals: [U16Vec2; 2],
    /// The sum of the faces' normals, each times its angle there, and one of them.
    faces: Vec3,
    any_face: U16Vec2,
    /// 1 if the triangle runs from the first end to the second, and else -1.
    pub sense: i32,
    /// Who cast it, for those who gather votes from several.
    pub cluster: u32,
    pub index: u32,
}

/// Each vertex's vote, and then those for each triangle's edges.
pub fn votes_of(cluster: &LooseCluster, streams: Streams) -> Vec<Vote> {
    let LooseCluster { positions, attributes, triangles, .. } = cluster;
    let of_vertex = |(&position, vertex): (&IVec3, &Attributes)| Vote {
        ends: [position; 2],
        rank: OWN,
        values: [values_of(vertex, streams); 2],
        normals: [code_of(vertex.normal.get()); 2],
        ..Vote::default()
    };
    let mut votes = Vec::with_capacity(positions.len() + 3 * triangles.len());
    votes.extend(positions.iter().zip(attributes).map(of_vertex));
    for corners in triangles.iter().map(|triangle| triangle.map(usize::from)) {
        let sides = edges(corners).map(|(start, end)| (positions[end] - positions[start]).as_vec3());
        let area_normal = sides[0].cross(sides[1]);
        let (normal, area) = area_normal.normalize_and_length();
        for (corner, (start, end)) in edges(corners).into_iter().enumerate() {
            if area > 0.0 {
                votes[start].faces += normal * area.atan2(-sides[corner].dot(sides[(corner + 2) % 3]));
                if votes[start].any_face == U16Vec2::ZERO {
                    votes[start].any_face = code_of(normal * normal.dot(SHEET_SIDE).signum());
                }
            }
            let is_rising = positions[start].to_array() < positions[end].to_array();
            let (ends, sense) = if is_rising { ([start, end], 1) } else { ([end, start], -1) };
            let values = ends.map(|vertex| votes[vertex].values[0]);
            votes.push(Vote {
                ends: ends.map(|vertex| positions[vertex]),
                rank: OWN,
                values,
                sense,
                ..Vote::default()
            });
        }
    }
    votes
}

/// The votes of a cluster that has its seams, with what was settled in place of its own.
pub fn settled_votes(cluster: &LooseCluster, streams: Streams) -> Vec<Vote> {
    let Seams { anchors, edges, stand_ins } = &cluster.seams;
    let mut votes = votes_of(cluster, streams);
    let (of_places, of_edges) = votes.split_at_mut(cluster.positions.len());
    for (vertex, vote) in of_places.iter_mut().enumerate() {
        let Anchor { direction, stand_in } = anchors.get(vertex).copied().unwrap_or_default();
        vote.direction = if direction == [0; 2] { vote.normals[0] } else { direction.into() };
        if stand_in > 0 {
            vote.values = [stand_ins[stand_in as usize - 1]; 2];
        }
    }
    for (vote, ends) in of_edges.iter_mut().zip(edges.as_flattened()).filter(|(_, ends)| **ends != [0; 2]) {
        vote.values = vote.turned(ends.map(|end| stand_ins[usize::from(end) - 1]));
    }
    votes
}

/// Gives all votes on one place or edge the same values and direction.
pub fn elect(votes: &mut [Vote]) {
    // The welder hashes any three integers, and so finds equal edges as well as equal positions.
    let (mut points, mut subjects) = (Welder::new(2 * votes.len()), Welder::new(votes.len()));
    let mut results: Vec<Vote> = Vec::with_capacity(votes.len() / 2);
    let count = |vote: &Vote| {
        let [start, end] = vote.ends.map(|end| points.weld(end) as i32);
        let subject = subjects.weld(IVec3::new(start, end, 0)) as usize;
        match results.get_mut(subject) {
            Some(result) => result.join(vote),
            None => results.push(*vote),
        }
        subject
    };
    let subject_of: Vec<usize> = votes.iter().map(count).collect();
    let places = results.iter_mut().filter(|result| result.sense == 0 && result.direction == U16Vec2::ZERO);
    places.for_each(|place| place.direction = place.new_direction());
    for (vote, subject) in votes.iter_mut().zip(subject_of) {
        (vote.values, vote.direction) = (results[subject].values, results[subject].direction);
    }
}

/// What a cluster must store, so that its vertices and edges move as its `elected` votes say.
pub fn seams_of(cluster: &LooseCluster, elected: &[Vote], streams: Streams) -> Seams {
    let own: Vec<StandIn> = cluster.attributes.iter().map(|vertex| values_of(vertex, streams)).collect();
    let (of_places, of_edges) = elected.split_at(own.len());
    let mut stand_ins = Vec::new();
    let mut name = |values: StandIn| {
        stand_ins.iter().rposition(|known| *known == values).map_or_else(
            || {
                stand_ins.push(values);
                stand_ins.len() as u16
            },
            |index| index as u16 + 1,
        )
    };
    let anchor = |(vote, own): (&Vote, &StandIn)| Anchor {
        direction: if vote.direction == vote.normals[0] { [0; 2] } else { vote.direction.into() },
        stand_in: if vote.values[0] == *own { 0 } else { name(vote.values[0]).into() },
    };
    let mut anchors: Vec<Anchor> = of_places.iter().zip(&own).map(anchor).collect();
    let of_triangle = |(corners, votes): (&[u8; 3], &[Vote])| {
        std::array::from_fn(|edge| {
            let values = votes[edge].turned(votes[edge].values);
            let is_own = values == [edge, (edge + 1) % 3].map(|corner| own[usize::from(corners[corner])]);
            if is_own { [0; 2] } else { values.map(&mut name) }
        })
    };
    let mut edges: Vec<[[u16; 2]; 3]> = cluster.triangles.iter().zip(of_edges.chunks(3)).map(of_triangle).collect();
    if anchors.iter().all(|anchor| *anchor == Anchor::default()) {
        anchors.clear();
    }
    if edges.iter().all(|edges| *edges == [[0; 2]; 3]) {
        edges.clear();
    }
    Seams { anchors, edges, stand_ins }
}

impl Vote {
    pub fn cast_by(self, cluster: u32, index: u32) -> Self {
        Self { cluster, index, ..self }
    }

    /// From the order of `ends` to that of the triangle, or back.
    fn turned(&self, [a, b]: [StandIn; 2]) -> [StandIn; 2] {
        if self.sense < 0 { [b, a] } else { [a, b] }
    }

    /// Values compare by their slot first.
    fn join(&mut self, other: &Self) {
        if (other.rank, other.values) < (self.rank, self.values) {
            (self.rank, self.values) = (other.rank, other.values);
        }
        let either = |first: U16Vec2, second: U16Vec2| if first == U16Vec2::ZERO { second } else { first };
        self.direction = either(self.direction, other.direction);
        self.any_face = either(self.any_face, other.any_face);
        self.normals = [self.normals[0].min(other.normals[0]), self.normals[1].max(other.normals[1])];
        self.faces += other.faces;
    }

    fn new_direction(&self) -> U16Vec2 {
        let [least, greatest] = self.normals;
        if least != U16Vec2::ZERO && (greatest - least).max_element() <= ROUNDING_CODES {
            least
        } else if self.faces.length() > LEAST_FACE_SUM {
            code_of(self.faces)
        } else if self.any_face != U16Vec2::ZERO {
            self.any_face
        } else {
            code_of(SHEET_SIDE)
        }
    }
}

fn code_of(direction: Vec3) -> U16Vec2 {
    encode_normal(direction).map(|code| code as u16).into()
}

/// As the GPU will decode them.
fn values_of(vertex: &Attributes, streams: Streams) -> StandIn {
    let exponents = streams.shared_uv_exponents.unwrap_or_default();
    StandIn {
        slot: vertex.material.into(),
        uvs: [0, 1].map(|set| if streams.uvs[set] { snap_uv(vertex.uvs[set], exponents[set]) } else { [0; 2] }),
        color: if streams.colors { vertex.color } else { [u8::MAX; 4] },
    }
}

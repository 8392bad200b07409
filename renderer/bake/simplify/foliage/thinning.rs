//! Takes out whole pieces, least conspicuous first. Each leaves its area to a neighbour like it, its *heir*.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use glam::{Vec3A, Vec4};

use super::pieces::{Piece, Pieces};
use crate::bake::hierarchy::divide;
use crate::bake::patch::Patch;

/// An heir is looked for among about so many neighbours.
const NEIGHBORS: usize = 32;
/// An equilateral triangle's area over the square of its inner radius.
const AREA_PER_RADIUS: f32 = 5.196;
/// Scales a squared error, to compare it with the quadrics' means.
const COST_SHARE: f32 = 0.5;

pub struct Thinning<'a> {
    pieces: &'a Pieces,
    estates: Vec<Estate>,
    /// The free pieces, with neighbours side by side.
    order: Vec<u32>,
    /// The bits of a piece's error or of something less, and the piece.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    /// The greatest error so far, in steps.
    pub deviation: f32,
}

/// What a piece has, its own and inherited.
struct Estate {
    /// Zero once it is taken out.
    triangles: usize,
    least_triangles: usize,
    /// The area that is seen, and its mean colour.
    cover: f32,
    color: Vec4,
    /// In the order.
    neighbors: Range<usize>,
}

impl<'a> Thinning<'a> {
    pub fn new(pieces: &'a Pieces, has_uvs: bool) -> Self {
        let list = &pieces.list;
        let estate = |piece: &Piece| Estate {
            triangles: piece.triangles,
            // A twig must still show from every side, and a card must show all of its picture.
            least_triangles: if piece.is_round() { 4 } else { 1 + usize::from(has_uvs) },
            cover: piece.area * piece.seen_share(),
            color: piece.color,
            neighbors: 0..0,
        };
        let mut estates = Vec::from_iter(list.iter().map(estate));

        // Those that are alone of their kind make one kind together, or many materials would never reach a small root.
        let kind = |piece: &u32| (list[*piece as usize].material, list[*piece as usize].is_round());
        let mut free = Vec::from_iter((0..list.len() as u32).filter(|&piece| list[piece as usize].is_free));
        free.sort_by_key(kind);
        let (alone, mut kinds): (Vec<_>, Vec<_>) =
            free.chunk_by(|a, b| kind(a) == kind(b)).map(<[u32]>::to_vec).partition(|kind| kind.len() == 1);
        kinds.push(alone.concat());
        let mut order = Vec::with_capacity(free.len());
        for mut kind in kinds {
            let part_count = kind.len().div_ceil(NEIGHBORS);
            divide(&mut kind, part_count, &|&piece| list[piece as usize].center.into(), &mut |part| {
                part.iter()
                    .for_each(|&piece| estates[piece as usize].neighbors = order.len()..order.len() + part.len());
                order.extend_from_slice(part);
            });
        }
        let entry =
            |&piece: &u32| Reverse((error(&list[piece as usize], estates[piece as usize].cover, 0.0).to_bits(), piece));
        Self { pieces, queue: order.iter().map(entry).collect(), estates, order, deviation: 0.0 }
    }

    /// Whether the piece at `point` can do without so many more triangles. If so, they count as gone.
    pub fn spares(&mut self, point: usize, triangles: usize) -> bool {
        let estate = &mut self.estates[self.pieces.of_point[point] as usize];
        let can = estate.triangles >= estate.least_triangles + triangles;
        estate.triangles -= if can { triangles } else { 0 };
        can
    }

    /// Takes out a piece if that costs less than a collapse of `cost`, and returns the triangles that it had.
    pub fn take_below(&mut self, cost: f32) -> Option<usize> {
        let cost = cost / COST_SHARE;
        while let Some(&Reverse((bits, piece))) = self.queue.peek().filter(|it| f32::from_bits(it.0.0).powi(2) < cost) {
            self.queue.pop();
            let Some((heir, distance)) = self.heir_of(piece as usize) else { continue };
            let (shape, estate) = (&self.pieces.list[piece as usize], &mut self.estates[piece as usize]);
            let error = error(shape, estate.cover, distance);
            if error > f32::from_bits(bits) {
                self.queue.push(Reverse((error.to_bits(), piece)));
                continue;
            }
            let (triangles, cover, color) = (std::mem::take(&mut estate.triangles), estate.cover, estate.color);
            let (is_alike, heir) = (shape.material == self.pieces.list[heir].material, &mut self.estates[heir]);
            heir.cover += cover;
            if is_alike {
                heir.color = heir.color.lerp(color, cover / heir.cover.max(f32::MIN_POSITIVE));
            }
            self.deviation = self.deviation.max(error);
            return Some(triangles);
        }
        None
    }

    /// A neighbour that is near and has little, and how far away it lies.
    fn heir_of(&self, piece: usize) -> Option<(usize, f32)> {
        let (estate, Piece { center, ends, .. }) = (&self.estates[piece], &self.pieces.list[piece]);
        let others = self.order[estate.neighbors.clone()].iter().map(|&other| other as usize);
        let rated = others.filter(|&other| other != piece && self.estates[other].triangles > 0).map(|other| {
            let [start, end] = self.pieces.list[other].ends;
            let dual = (end - start) / start.distance_squared(end).max(1.0);
            let to_axis = |at: Vec3A| at.distance_squared(start.lerp(end, (at - start).dot(dual).clamp(0.0, 1.0)));
            let distance = ((to_axis(ends[0]) + to_axis(*center) + to_axis(ends[1])) / 3.0).sqrt();
            ((distance + 1.0) * (estate.cover + self.estates[other].cover).powi(2), other, distance)
        });
        rated.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other, distance)| (other, distance))
    }

    /// Whether a point's piece was taken out.
    pub fn took(&self, point: u32) -> bool {
        self.estates[self.pieces.of_point[point as usize] as usize].triangles == 0
    }

    /// For each piece, the area that it should have.
    pub fn areas(&self) -> Vec<f32> {
        self.estates.iter().zip(&self.pieces.list).map(|(estate, piece)| estate.cover / piece.seen_share()).collect()
    }

    /// Gives each heir the mean colour of all that it stands for.
    pub fn blend_colors(&self, patch: &mut Patch) {
        for wedge in &mut patch.wedges {
            let (piece, color) = (self.pieces.of_point[wedge.point as usize] as usize, &mut wedge.attributes.color);
            let blended = Vec4::from(color.map(f32::from)) + self.estates[piece].color - self.pieces.list[piece].color;
            *color = blended.to_array().map(|channel| (channel + 0.5) as u8);
        }
    }
}

/// The error of leaving the `cover` of `piece` to an heir at a `distance`.
///
/// The distance to the next leaf says little about a crown, where a ray meets one leaf or another at any depth. What shows
/// is the size of the grain, so this is half the width of a piece with twice the cover. A bar is also missed where it
/// was, unless all of it together is no more than such a grain.
fn error(piece: &Piece, cover: f32, distance: f32) -> f32 {
    let doubled = 2.0 * cover;
    (doubled / piece.ends[0].distance(piece.ends[1]).max(1.0))
        .max(distance / 2.0)
        .min((doubled / AREA_PER_RADIUS).sqrt())
}

//! Where the texture lies at every level, on a ball whose every texel knows the place that it belongs to.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3};

use super::shapes::noise;
use super::{baked, cut, open_edges, pages_of};
use crate::Mesh;
use crate::pack::BakedMesh;

/// A blown-up cube whose sides are divided into square blocks. Each block is two islands: a jagged quarter of a disc,
/// and the hollow rest. Each island lies at some angle in a square of its own, anywhere in any image.
struct AtlasBall {
    blocks_across: u32,
    /// Along a block's side.
    quads: u32,
    slots: u32,
    /// Along an image's side.
    squares: u32,
    /// The side of an image, in UV.
    tiling: f32,
    /// The island in each square of each image.
    islands: Vec<u32>,
}

/// A point of a baked triangle.
struct Sample {
    island: u32,
    /// In its island's block, from 0 to 1.
    in_block: Vec2,
    /// The distance to the place that its texel belongs to.
    slide: f32,
    error: f32,
    longest_edge: f32,
}

impl AtlasBall {
    fn new(blocks_across: u32, quads: u32, slots: u32, tiling: f32) -> Self {
        let mut islands: Vec<u32> = (0..12 * blocks_across.pow(2)).collect();
        islands.sort_by(|&a, &b| noise(1, a).total_cmp(&noise(1, b)));
        let squares = (islands.len() as f32 / slots as f32).sqrt().ceil() as u32;
        Self { blocks_across, quads, slots, squares, tiling, islands }
    }

    fn quads_of(&self, island: u32) -> impl Iterator<Item = UVec2> {
        let all = (0..self.quads.pow(2)).map(|index| UVec2::new(index % self.quads, index / self.quads));
        all.filter(move |quad| ((quad.as_vec2() + 0.5).length() < 0.7 * self.quads as f32) == island.is_multiple_of(2))
    }

    fn position(&self, island: u32, in_block: Vec2) -> Vec3 {
        let (block, across) = (island / 2, self.blocks_across);
        let (side, corner) = (block / across.pow(2), UVec2::new(block % across, block / across % across));
        let Vec2 { x, y } = ((corner.as_vec2() + in_block) * 2.0 - across as f32) / across as f32;
        let mut on_cube = if side < 3 { [x, y, 1.0] } else { [y, x, -1.0] };
        on_cube.rotate_right(side as usize % 3);
        Vec3::from(on_cube).normalize()
    }

    /// A rotation and a scale, as a complex number. The block fits its square at any angle.
    fn turn(island: u32) -> Vec2 {
        Vec2::from_angle(noise(2, island) * TAU) * 0.6
    }

    fn mesh(&self) -> Mesh {
        let mut mesh = Mesh { tangent_uv_set: Some(0), ..Mesh::default() };
        for (place, &island) in (0..).zip(&self.islands) {
            let (slot, square) = (place % self.slots, place / self.slots);
            let center = UVec2::new(square % self.squares, square / self.squares).as_vec2() + 0.5;
            for quad in self.quads_of(island) {
                let first = mesh.positions.len() as u32;
                for corner in [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y] {
                    let in_block = (quad + corner).as_vec2() / self.quads as f32;
                    mesh.positions.push(self.position(island, in_block));
                    let in_squares = center + Self::turn(island).rotate(in_block - 0.5);
                    mesh.uvs[0].push(in_squares / self.squares as f32 * self.tiling);
                }
                mesh.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
                mesh.material_slots.extend([slot as u16; 2]);
            }
        }
        // As a lightmap would be: a second set, which is confined after the first.
        mesh.uvs[1] = mesh.uvs[0].iter().map(|uv| uv.perp()).collect();
        mesh
    }

    /// The island whose square holds `uv`, and the place in its block.
    fn look_up(&self, slot: u16, uv: Vec2) -> (u32, Vec2) {
        let in_squares = uv / self.tiling * self.squares as f32;
        let square = in_squares.as_uvec2();
        let island = self.islands[((square.y * self.squares + square.x) * self.slots + u32::from(slot)) as usize];
        let turn = Self::turn(island);
        (island, (turn * Vec2::new(1.0, -1.0)).rotate(in_squares.fract() - 0.5) / turn.length_squared() + 0.5)
    }

    /// How far a sample lies outside its island, in blocks.
    fn overhang(&self, sample: &Sample) -> f32 {
        let point = sample.in_block * self.quads as f32;
        let distance = |quad: UVec2| point.distance(point.clamp(quad.as_vec2(), quad.as_vec2() + 1.0));
        self.quads_of(sample.island).map(distance).fold(f32::INFINITY, f32::min) / self.quads as f32
    }

    /// Four random points in each simplified triangle. It also checks that no triangle has corners in two islands.
    fn samples(&self, mesh: &BakedMesh) -> Vec<Sample> {
        let mut samples = Vec::new();
        for (lod, cluster) in pages_of(mesh).into_iter().flatten().filter(|(lod, _)| lod.error > 0.0) {
            for (triangle, &slot) in cluster.triangles.iter().zip(&cluster.material_slots) {
                let [a, b, c] = triangle.map(|vertex| mesh.position(cluster.positions[usize::from(vertex)]).as_vec3());
                let uvs = triangle.map(|vertex| cluster.uvs[0][usize::from(vertex)]);
                assert!(uvs.iter().all(|&uv| self.look_up(slot, uv).0 == self.look_up(slot, uvs[0]).0));
                for _ in 0..4 {
                    let weights = Vec3::from([3, 4, 5].map(|seed| noise(seed, samples.len() as u32).max(1e-6).ln()));
                    let [x, y, z] = (weights / weights.element_sum()).to_array();
                    let (island, in_block) = self.look_up(slot, uvs[0] * x + uvs[1] * y + uvs[2] * z);
                    samples.push(Sample {
                        island,
                        in_block,
                        slide: self.position(island, in_block).distance(a * x + b * y + c * z),
                        error: lod.error * mesh.position_step() as f32,
                        longest_edge: a.distance(b).max(b.distance(c)).max(c.distance(a)),
                    });
                }
            }
        }
        samples
    }
}

/// The mean, the 99.9th percentile and the greatest.
fn spread(values: impl Iterator<Item = f32>) -> [f32; 3] {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    let count = values.len();
    [values.iter().sum::<f32>() / count as f32, values[count * 999 / 1000], values[count - 1]]
}

fn triangles_within(mesh: &BakedMesh, error: f32) -> usize {
    cut(mesh, error / mesh.position_step() as f32).iter().map(|cluster| cluster.triangles.len()).sum()
}

#[test]
fn a_scan_of_tiny_islands_reaches_a_small_root_and_shows_no_foreign_colour() {
    // 4,800 islands, each as small as one of the 101,568 that `(92, 4, 40, 1.0)` gives.
    let ball = AtlasBall::new(20, 4, 40, 0.22);
    let mesh = baked(&ball.mesh());
    assert!(triangles_within(&mesh, f32::MAX) <= 12);
    assert!(
        [0.01, 0.1, f32::MAX].iter().all(|error| open_edges(&cut(&mesh, error / mesh.position_step() as f32)) == 0)
    );

    let samples = ball.samples(&mesh);
    let [_, nearly_all, greatest] = spread(samples.iter().map(|sample| ball.overhang(sample)));
    assert!(nearly_all < 0.02 && greatest < 0.1, "UVs leave their islands by {nearly_all}, and up to {greatest}");
    let [_, _, greatest] = spread(samples.iter().map(|sample| sample.slide / (sample.error + sample.longest_edge)));
    assert!(greatest < 1.0, "a colour comes from {greatest} triangles away");
}

#[test]
fn large_islands_keep_their_texture_in_place() {
    // Twelve islands: in one image, each in a UDIM tile of its own, and each repeating its image 15 times.
    for tiling in [1.0, 4.0, 100.0] {
        let ball = AtlasBall::new(1, 64, 1, tiling);
        let mesh = baked(&ball.mesh());
        let slide @ [mean, nearly_all, greatest] = spread(ball.samples(&mesh).iter().map(|it| it.slide / it.error));
        assert!(mean < 0.4 && nearly_all < 1.4 && greatest < 2.2, "it slides by {slide:?} errors at {tiling}");
        // So that no inflated error passes.
        assert!(triangles_within(&mesh, 0.01) < 4000);
    }
}

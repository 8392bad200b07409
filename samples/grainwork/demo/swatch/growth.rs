//! Ground that is a heap of strands: grass, and the needles under spruces.

use grainwork::glam::{IVec2, Vec2, Vec3};

use super::noise::{clouds, drift, random};
use super::{Purpose, Swatch, Texel};
use crate::demo::carving::smoothstep;

pub const TURF: Swatch = Swatch { name: "turf", purpose: Purpose::Surface, depth: 0.015, texel: |uv| grass(uv, 0.0) };
pub const STRAW: Swatch = Swatch { name: "straw", purpose: Purpose::Surface, depth: 0.015, texel: |uv| grass(uv, 0.6) };
pub const LITTER: Swatch = Swatch { name: "litter", purpose: Purpose::Surface, depth: 0.02, texel: litter };

/// Lattices that lie on each other, each shifted at random and with one strand in every cell.
struct Heap {
    lattices: i32,
    cells: i32,
    /// Half a strand's width, in cells.
    girth: f32,
    seed: i32,
}

/// Where a point lies on a strand.
struct Strand {
    /// From 0 at the bottom of the heap to 1 at its top.
    level: f32,
    /// Each from -1 to 1: from its root to its tip, and from edge to edge.
    along: f32,
    across: f32,
    /// A random number of its own, from -1 to 1.
    kind: f32,
}

impl Heap {
    /// The highest strand at a point. Strands lean toward `combing`, and at a length of 1 they all do.
    fn top(&self, uv: Vec2, combing: Vec2) -> Option<Strand> {
        (0..self.lattices).rev().find_map(|lattice| {
            let shift = Vec2::from([0, 1].map(|axis| random(IVec2::new(lattice, axis), IVec2::MAX, self.seed)));
            let point = uv * self.cells as f32 + shift;
            let (cell, offset) = (point.floor().as_ivec2(), point - point.floor() - 0.5);
            let roll = |which: i32| random(cell, IVec2::splat(self.cells), self.seed + 4 * lattice + which);
            let heading = (Vec2::new(roll(0), roll(1)) + combing).normalize_or(Vec2::X);
            let along = offset.dot(heading) / 0.46;
            let girth = self.girth * (1.0 - along.powi(4)) * (1.0 - 0.3 * along);
            let beside = offset.perp_dot(heading) - 0.12 * roll(2) * along * along;
            (beside.abs() < girth).then(|| {
                let level = (lattice + 1) as f32 / self.lattices as f32;
                Strand { level, along, across: beside / girth, kind: roll(3) }
            })
        })
    }
}

fn humus(uv: Vec2, height: f32) -> Texel {
    let color = Vec3::new(0.05, 0.04, 0.022) * (1.0 + 0.6 * clouds(uv, 60, 2, 101));
    Texel { color, height, roughness: 1.0, occlusion: 0.45, ..Texel::PLAIN }
}

/// Blades that lie in swirls over low tussocks. `drought` is about the share of them that have withered.
fn grass(uv: Vec2, drought: f32) -> Texel {
    let tussock = clouds(uv, 7, 3, 102);
    let height = 0.42 + 0.28 * tussock;
    let heap = Heap { lattices: 72, cells: 15, girth: 0.022, seed: 1000 };
    heap.top(uv, 1.3 * drift(uv, 5, 2, 103)).map_or_else(
        || humus(uv, height),
        |Strand { level, along, across, kind }| {
            let green = Vec3::new(0.11, 0.2, 0.035).lerp(Vec3::new(0.23, 0.3, 0.06), 0.5 + 0.3 * along + 0.2 * kind);
            let withered = smoothstep(0.6, 1.0, kind + 1.7 * drought - 0.6 * tussock);
            let color = green.lerp(Vec3::new(0.42, 0.34, 0.15), withered) * (0.4 + 0.7 * level + 0.25 * tussock);
            let height = height + 0.14 * level + 0.03 * along + 0.025 * across * kind;
            Texel { color, height, roughness: 0.7, occlusion: 0.5 + 0.5 * level, ..Texel::PLAIN }
        },
    )
}

/// Needles, and twigs on them.
fn litter(uv: Vec2) -> Texel {
    let drifts = clouds(uv, 5, 4, 105);
    let height = 0.45 + 0.25 * drifts;
    let twigs = Heap { lattices: 3, cells: 5, girth: 0.014, seed: 2000 };
    if let Some(twig) = twigs.top(uv + 0.004 * drift(uv, 20, 2, 106), Vec2::ZERO) {
        let color = Vec3::new(0.15, 0.12, 0.09) * (1.0 + 0.4 * twig.kind);
        return Texel { color, height: height + 0.2 - 0.08 * twig.across.powi(2), ..Texel::PLAIN };
    }
    Heap { lattices: 40, cells: 40, girth: 0.035, seed: 3000 }.top(uv, Vec2::ZERO).map_or_else(
        || humus(uv, height),
        |Strand { level, kind, .. }| {
            let color = Vec3::new(0.12, 0.075, 0.04).lerp(Vec3::new(0.27, 0.17, 0.07), 0.5 + 0.5 * kind);
            let (color, height) = (color * (0.5 + 0.6 * level + 0.3 * drifts), height + 0.07 * level);
            Texel { color, height, roughness: 0.85, occlusion: 0.55 + 0.45 * level, ..Texel::PLAIN }
        },
    )
}

//! What the sculptures stand on: a turned and fluted plinth, and a paved block of ground.

use std::f32::consts::TAU;

use grainwork::Mesh;
use grainwork::glam::{FloatExt, IVec3, Vec2, Vec3};

use super::carving::{self, Relief, dome, smoothstep};
use super::sheet::Sheet;

/// In metres, like every length here.
pub const PLINTH_HEIGHT: f32 = 1.0;
pub const BLOCK_SIDE: f32 = 2.6;
const BLOCK_DEPTH: f32 = 3.0;

#[derive(Clone, Copy)]
enum Cut {
    Plain,
    /// So many hollow channels with round ends.
    Flutes(f32),
    /// So many raised lobes.
    Lobes(f32),
}

/// The plinth's profile from the ground up. Each moulding ends at a radius and a height, and swells by some
/// distance on the way. The light is that at its end, and stands in for shadows.
const PROFILE: [(Vec2, f32, Cut, f32); 15] = [
    (Vec2::new(0.62, 0.07), 0.004, Cut::Plain, 1.0),
    (Vec2::new(0.52, 0.07), 0.0, Cut::Plain, 0.4),
    (Vec2::new(0.50, 0.17), 0.04, Cut::Lobes(40.0), 1.0),
    (Vec2::new(0.46, 0.17), 0.0, Cut::Plain, 0.6),
    (Vec2::new(0.39, 0.25), -0.025, Cut::Plain, 0.55),
    (Vec2::new(0.37, 0.29), 0.022, Cut::Lobes(60.0), 0.9),
    (Vec2::new(0.345, 0.29), 0.0, Cut::Plain, 0.6),
    (Vec2::new(0.32, 0.72), 0.004, Cut::Flutes(20.0), 0.7),
    (Vec2::new(0.33, 0.755), 0.02, Cut::Lobes(60.0), 0.4),
    (Vec2::new(0.43, 0.86), 0.025, Cut::Lobes(20.0), 0.45),
    (Vec2::new(0.46, 0.86), 0.0, Cut::Plain, 0.8),
    (Vec2::new(0.46, 0.92), 0.006, Cut::Plain, 1.0),
    (Vec2::new(0.24, 0.92), 0.0, Cut::Plain, 0.55),
    (Vec2::new(0.16, 1.03), -0.02, Cut::Lobes(20.0), 0.5),
    (Vec2::new(0.03, PLINTH_HEIGHT), 0.0, Cut::Plain, 0.2),
];

/// A plinth of about so many triangles, standing on the origin.
pub fn plinth(triangles: f32) -> Mesh {
    let columns = ((triangles.sqrt() * 1.3 / 20.0).ceil() as usize) * 20;
    let mut mesh = Mesh::default();
    let (mut start, mut start_light) = (Vec2::new(0.62, 0.0), 0.5);
    for (end, swell, cut, end_light) in PROFILE {
        // Flat rings need few rows. One sheet for each moulding leaves the edges between them sharp.
        let length = if start.y == end.y { 0.01 } else { start.distance(end) };
        let rows = ((length * columns as f32 / 3.5) as usize).max(2);
        let outward = -(end - start).normalize().perp();
        Sheet { columns, rows, wrap_columns: true, wrap_rows: false }.append_to(&mut mesh, |column, row| {
            let (around, up) = (column as f32 / columns as f32, row as f32 / rows as f32);
            // Both the swell and the cut vanish at the ends, where neighbouring mouldings must meet exactly.
            let (arch, relief) = (4.0 * up * (1.0 - up), cut.relief(around, up));
            let profile = start * (1.0 - up) + end * up + outward * (swell * arch + relief.height);
            let (sine, cosine) = (TAU * around).sin_cos();
            let position = Vec3::new(profile.x * sine, profile.y, profile.x * cosine);
            let mottle = 0.9 + 0.16 * carving::noise(position * 9.0, 3);
            (position, Vec3::splat(start_light.lerp(end_light, up) * relief.light * mottle))
        });
        (start, start_light) = (end, end_light);
    }
    mesh
}

impl Cut {
    /// Its height is in metres.
    fn relief(self, around: f32, up: f32) -> Relief {
        let across = |count: f32| ((around * count).fract() - 0.5) * 2.0;
        match self {
            Self::Plain => Relief::PLAIN,
            Self::Flutes(count) => {
                let past_end = (((up - 0.5).abs() - 0.36) / 0.1).max(0.0);
                let hollow = dome(Vec2::new(across(count) / 0.8, past_end).length());
                Relief { height: -0.028 * hollow, light: 1.0 - 0.5 * hollow }
            }
            Self::Lobes(count) => {
                let lobe = dome(across(count)) * dome(up * 2.0 - 1.0);
                let groove = (1.0 - dome(across(count))) * dome(up * 2.0 - 1.0);
                Relief { height: 0.6 / count * lobe, light: 1.0 - 0.8 * groove }
            }
        }
    }
}

/// A block of about so many triangles, with the middle of its paved top at the origin.
/// `middle_light` below 1 darkens the place where a plinth stands.
pub fn block(triangles: f32, middle_light: f32) -> Mesh {
    const STONES: usize = 4;
    let cells_in_stone = (((triangles / 2.0).sqrt() / STONES as f32) as usize).max(2);
    let cells = cells_in_stone * STONES;
    let mut mesh = Mesh::default();
    let side = cells + 2;
    Sheet { columns: side, rows: side, wrap_columns: false, wrap_rows: false }.append_to(&mut mesh, |column, row| {
        let cell = [column, row].map(|index| index.clamp(1, cells + 1) - 1);
        let in_stones = Vec2::from_array(cell.map(|index| index as f32 / cells_in_stone as f32));
        let flat = (in_stones / STONES as f32 - 0.5) * BLOCK_SIDE;
        let top = Vec3::new(flat.x, 0.0, -flat.y);
        // The outermost ring of the lattice is pulled down to make the walls. They flare, to leave no slit.
        if column % side == 0 || row % side == 0 {
            return (top * 1.02 - Vec3::Y * BLOCK_DEPTH, Vec3::splat(0.05));
        }
        let face = smoothstep(0.0, 0.035, (in_stones - in_stones.round()).abs().min_element());
        let tone = 0.85 + 0.15 * carving::scatter(in_stones.floor().as_ivec2().extend(0) + IVec3::ONE);
        let wear = carving::noise(top * 5.0, 4);
        let beside_plinth = middle_light.lerp(1.0, smoothstep(0.45, 1.15, flat.length()));
        let height = 0.012 * (face - 1.0) + 0.004 * wear * face;
        (top + Vec3::Y * height, Vec3::splat(0.45.lerp(tone + 0.15 * wear, face) * beside_plinth))
    });
    // Pulling the ring down has folded each corner quad into a line.
    let has_area = |corners: [Vec3; 3]| (0..3).all(|index| corners[index] != corners[(index + 1) % 3]);
    mesh.triangles.retain(|triangle| has_area(triangle.map(|vertex| mesh.positions[vertex as usize])));
    // The baker's own normals keep the edge between top and wall sharp.
    mesh.normals.clear();
    mesh
}

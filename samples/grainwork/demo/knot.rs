//! The sculpture: a trefoil knot, wound with a band of shells and a band of plaiting between strings of beads.

use std::f32::consts::TAU;

use grainwork::Mesh;
use grainwork::glam::{FloatExt, Vec2, Vec3};

use super::carving::{self, Relief, smoothstep};
use super::sheet::Sheet;

/// Metres for each unit of the curve.
const SCALE: f32 = 0.21;
/// The tube's radius and the depth of its carving, in units of the curve.
const RADIUS: f32 = 0.56;
const DEPTH: f32 = 0.075;
/// The tube's length over its girth.
const SLENDERNESS: f32 = 8.0;
/// The girth is in twelfths: five of shells, one of beads, five of plaiting and one of beads.
const PARTS: usize = 12;

/// A point of the tube's middle line, with two directions across it.
#[derive(Clone, Copy)]
struct Section {
    center: Vec3,
    normal: Vec3,
    binormal: Vec3,
}

/// An upright knot of about so many triangles, with its lowest point at the origin.
/// Material slot 0 is the body, and slot 1 the beads.
pub fn knot(triangles: f32) -> Mesh {
    let rows = ((triangles / 2.0 / SLENDERNESS).sqrt() / PARTS as f32).round().max(1.0) as usize * PARTS;
    let columns = (triangles / 2.0 / rows as f32).round() as usize;
    let (sections, occluders) = (even_sections(columns), even_sections(48));

    let mut mesh = Mesh::default();
    Sheet { columns, rows, wrap_columns: true, wrap_rows: true }.append_to(&mut mesh, |column, row| {
        let (along, around) = (column as f32 / columns as f32, row as f32 / rows as f32);
        let Section { center, normal, binormal } = sections[column];
        let (sine, cosine) = (TAU * around).sin_cos();
        let outward = normal * cosine - binormal * sine;
        let skin = center + outward * RADIUS;

        let relief = ornament(along, around * PARTS as f32);
        let tool_marks = 0.03 * carving::noise(skin * 22.0, 4);
        let position = skin + outward * DEPTH * (relief.height + tool_marks);
        let light = relief.light * openness(skin, outward, &occluders);
        // Warm in the hollows, as light is after a few bounces.
        let color = Vec3::new(light.powf(0.85), light, light.powf(1.2));
        ((position + Vec3::Y * (3.0 + RADIUS)) * SCALE, color)
    });
    let slot_of_row = |row: usize| u16::from(row * PARTS / rows % 6 == 5);
    mesh.material_slots = (0..rows).flat_map(|row| std::iter::repeat_n(slot_of_row(row), columns * 2)).collect();
    mesh
}

/// The carving at a fraction of the tube's length, and at `around` of its [`PARTS`].
fn ornament(along: f32, around: f32) -> Relief {
    let across = around % 6.0;
    if across >= 5.0 {
        let beads = carving::beads(Vec2::new(along * 192.0, (across - 5.5) * 2.0));
        return Relief { height: 0.5 + 1.15 * beads.height, ..beads };
    }
    let band = if around < 6.0 {
        carving::shells(Vec2::new(along * 78.0, across * 0.8))
    } else {
        carving::plait(Vec2::new(along * 54.0, across * 0.5 - 0.25))
    };
    let border = Relief { height: 0.5, light: 0.2 };
    border.mix(band, smoothstep(0.0, 0.22, across.min(5.0 - across)))
}

/// The trefoil lies on a torus, whose normal gives it a frame that winds and closes without a seam.
fn section_at(fraction: f32) -> Section {
    let on_torus = |fraction: f32| {
        let ((ring_sine, ring_cosine), (sine, cosine)) =
            ((2.0 * TAU * fraction).sin_cos(), (3.0 * TAU * fraction).sin_cos());
        let radial = Vec3::new(ring_sine, -ring_cosine, 0.0);
        let normal = radial * cosine + Vec3::Z * sine;
        (radial * 2.0 + normal, normal)
    };
    let (center, normal) = on_torus(fraction);
    let tangent = on_torus(fraction + 0.002).0 - on_torus(fraction - 0.002).0;
    Section { center, normal, binormal: tangent.cross(normal).normalize() }
}

/// Sections at equal distances along the curve, so that the ornaments keep their shape.
fn even_sections(count: usize) -> Vec<Section> {
    const STEPS: usize = 1024;
    let center = |step: usize| section_at(step as f32 / STEPS as f32).center;
    let mut lengths = vec![0.0];
    for step in 0..STEPS {
        lengths.push(lengths[step] + center(step).distance(center(step + 1)));
    }
    let section = |index: usize| {
        let length = lengths[STEPS] * index as f32 / count as f32;
        let step = lengths.partition_point(|&reached| reached <= length) - 1;
        section_at((step as f32 + f32::inverse_lerp(lengths[step], lengths[step + 1], length)) / STEPS as f32)
    };
    (0..count).map(section).collect()
}

/// Ambient occlusion by the rest of the knot, taken as a chain of spheres.
fn openness(point: Vec3, normal: Vec3, occluders: &[Section]) -> f32 {
    let covered = |occluder: &Section| {
        let toward = occluder.center - point;
        normal.dot(toward).max(0.0) * RADIUS * RADIUS / toward.length().powi(3)
    };
    (-1.1 * occluders.iter().map(covered).sum::<f32>()).exp()
}

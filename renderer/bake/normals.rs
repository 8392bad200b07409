//! Makes vertex normals that are smooth over a scan's noise and sharp along a machined part's edges.
//!
//! Around each point, faces are joined across every edge that is no crease, and each resulting sector gets the mean
//! of its faces' normals. A face counts by its area and by its angle at the point (Thürmer and Wüthrich, "Computing
//! vertex normals from polygonal facets", 1998), so how a polygon was triangulated hardly matters.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::weld::{Fans, edges, find_root};

/// Between two planar polygons, more than 35 degrees is a crease: a chamfer is sharp and a 12-sided rod is round.
const PLANAR_CREASE_COSINE: f32 = 0.819;
/// Elsewhere it takes 70 degrees, which a scan's noise seldom reaches.
const CREASE_COSINE: f32 = 0.342;
/// Faces within 17 degrees of their mean have no crease between them, which settles nearly every point.
const CALM_COSINE: f32 = 0.956;
/// Two faces within 0.2 degrees are parts of one planar polygon.
const COPLANAR_COSINE: f32 = 0.999_994;
/// A sector with no more than this share of a point's weight is a flaw, such as a scan's flipped sliver, and is
/// shaded like its surroundings. A planar one is a narrow bevel, and keeps its normal.
const FLAW_SHARE: f32 = 0.15;

struct Face {
    /// Zero if the face has no area.
    normal: Vec3,
    corner_weights: [f32; 3],
}

/// Calls `emit(triangle, corner, normal)` for each corner at a `wanted` point. A normal may be of any length.
pub fn smooth_normals(
    triangles: &[[u32; 3]],
    wanted: &[bool],
    corners: impl Fn(usize) -> [DVec3; 3],
    mut emit: impl FnMut(usize, usize, Vec3),
) {
    let faces: Vec<Face> = (0..triangles.len()).map(|triangle| Face::new(corners(triangle))).collect();
    let fans = Fans::new(wanted.len(), triangles);
    let cosine = |a: u32, b: u32| faces[a as usize].normal.dot(faces[b as usize].normal);
    let is_planar = |face: u32| {
        let mut neighbors = edges(triangles[face as usize]).into_iter().flat_map(|(a, b)| fans.along(a, b, triangles));
        neighbors.any(|other| other != face && cosine(face, other) > COPLANAR_COSINE)
    };
    let is_crease = |a: u32, b: u32| {
        cosine(a, b) < CREASE_COSINE || (cosine(a, b) < PLANAR_CREASE_COSINE && is_planar(a) && is_planar(b))
    };

    let (mut sectors, mut sums) = (Vec::new(), Vec::new());
    for point in (0..wanted.len() as u32).filter(|&point| wanted[point as usize]) {
        let fan = fans.around(point);
        let corner_of = |face: u32| {
            let [_, b, c] = triangles[face as usize];
            usize::from(b == point) + 2 * usize::from(c == point)
        };
        let weighted = |face: u32| faces[face as usize].normal * faces[face as usize].corner_weights[corner_of(face)];
        let mean = fan.iter().map(|&face| weighted(face)).sum::<Vec3>().normalize_or_zero();
        if fan.iter().all(|&face| faces[face as usize].normal.dot(mean) > CALM_COSINE) {
            fan.iter().for_each(|&face| emit(face as usize, corner_of(face), mean));
            continue;
        }

        sectors.clear();
        sectors.extend(0..fan.len() as u32);
        for (slot, &face) in fan.iter().enumerate() {
            let next = triangles[face as usize][(corner_of(face) + 1) % 3];
            for other in fans.along(point, next, triangles).filter(|&other| other != face && !is_crease(face, other)) {
                let root = find_root(&mut sectors, fan.partition_point(|&face| face < other) as u32);
                sectors[root as usize] = find_root(&mut sectors, slot as u32);
            }
        }
        sums.clear();
        sums.resize(fan.len(), Vec3::ZERO);
        for (slot, &face) in fan.iter().enumerate() {
            sums[find_root(&mut sectors, slot as u32) as usize] += weighted(face);
        }
        let total: f32 = sums.iter().map(|sum| sum.length()).sum();
        for (slot, &face) in fan.iter().enumerate() {
            let sum = sums[find_root(&mut sectors, slot as u32) as usize];
            let is_flaw = sum.length() <= FLAW_SHARE * total && (sum == Vec3::ZERO || !is_planar(face));
            emit(face as usize, corner_of(face), if is_flaw { mean } else { sum });
        }
    }
}

impl Face {
    fn new(corners: [DVec3; 3]) -> Self {
        let sides = edges(corners).map(|(from, to)| (to - from).as_vec3());
        let area_normal = sides[0].cross(sides[1]);
        let area = area_normal.length();
        // The angle at a corner, in right angles, to within 5%: exact trigonometry would cost more than all the rest.
        let angle = |corner: usize| {
            let cosine = -sides[corner].dot(sides[(corner + 2) % 3]);
            1.0 - cosine / (cosine.abs() + area).max(f32::MIN_POSITIVE)
        };
        Self { normal: area_normal.normalize_or_zero(), corner_weights: [0, 1, 2].map(|corner| area * angle(corner)) }
    }
}

/// A direction as a point on the unfolded octahedron, in 16 bits a coordinate. Zero stays zero.
pub fn pack_direction(direction: Vec3) -> u32 {
    if direction == Vec3::ZERO {
        return 0;
    }
    let point = direction / direction.abs().element_sum();
    let unfolded = if point.z >= 0.0 { point.xy() } else { (1.0 - point.yx().abs()).copysign(point.xy()) };
    let code = (unfolded * 32767.0 + 32768.5).as_uvec2();
    code.x | code.y << 16
}

/// The inverse of `pack_direction`, apart from the length.
pub fn unpack_direction(code: u32) -> Vec3 {
    if code == 0 {
        return Vec3::ZERO;
    }
    let unfolded = (Vec2::new((code & 0xffff) as f32, (code >> 16) as f32) - 32768.0) / 32767.0;
    let z = 1.0 - unfolded.abs().element_sum();
    (unfolded - Vec2::splat((-z).max(0.0)).copysign(unfolded)).extend(z)
}

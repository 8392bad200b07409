//! The connected parts of a patch, and their shapes.

use glam::{IVec3, Vec3A, Vec4};

use crate::bake::patch::Patch;
use crate::bake::weld::{border_points, edges, find_root, hash};

/// The piece of a point that no triangle has.
const NO_PIECE: u32 = u32::MAX;
/// A piece of up to so many triangles is kept in one cluster.
const WHOLE_TRIANGLES: usize = 64;
/// A small piece has at most this share of its patch's area.
const SMALL_SHARE: f32 = 1.0 / 32.0;
/// A thin one holds less than this times its area to the power of 3/2. A cube has 0.068, and a bar 16 times as long
/// as it is wide has this.
const THIN_VOLUME: f32 = 0.03;
/// Or the square of its rim is at least this times its area, as a disc's is.
const THIN_RIM: f32 = 12.0;
/// A lattice has at least so many loops, and one for every so many triangles.
const LEAST_LOOPS: i64 = 32;
const TRIANGLES_PER_LOOP: i64 = 64;

pub struct Pieces {
    pub list: Vec<Piece>,
    pub of_point: Vec<u32>,
    /// Of each point, from `origin`.
    pub positions: Vec<Vec3A>,
    pub origin: IVec3,
}

#[derive(Clone, Default)]
pub struct Piece {
    pub triangles: usize,
    pub area: f32,
    /// Whether it has no shared point, and so is here whole.
    pub is_free: bool,
    pub material: u16,
    /// Its mean place and colour.
    pub center: Vec3A,
    pub color: Vec4,
    /// Two of its points that are about as far apart as any.
    pub ends: [Vec3A; 2],
    /// The sum of its triangles' normals, each as long as its area.
    facing: Vec3A,
    volume: f32,
}

impl Piece {
    /// Whether it is closed or a tube, so that half of it hides the other half.
    pub fn is_round(&self) -> bool {
        self.facing.length() < 0.5 * self.area
    }

    /// The share of its area that counts when it is seen.
    pub fn seen_share(&self) -> f32 {
        if self.is_round() { 0.5 } else { 1.0 }
    }
}

impl Pieces {
    /// `triangles` are those of `patch` as points, and there is at least one.
    pub fn new(patch: &Patch, triangles: &[[u32; 3]]) -> Self {
        let origin = patch.points[0];
        let positions = Vec::from_iter(patch.points.iter().map(|&point| (point - origin).as_vec3a()));
        let mut parents = Vec::from_iter(0..positions.len() as u32);
        for &[a, b, c] in triangles {
            let root = find_root(&mut parents, a);
            for other in [b, c] {
                let other = find_root(&mut parents, other);
                parents[other as usize] = root;
            }
        }
        let (mut list, mut of_point) = (Vec::<Piece>::new(), vec![NO_PIECE; positions.len()]);
        for (points, wedges) in triangles.iter().zip(&patch.triangles) {
            let (root, attributes) =
                (find_root(&mut parents, points[0]), |at: usize| &patch.wedges[wedges[at] as usize].attributes);
            let [a, b, c] = [0, 1, 2].map(|at| positions[points[at] as usize]);
            if of_point[root as usize] == NO_PIECE {
                of_point[root as usize] = list.len() as u32;
                list.push(Piece {
                    is_free: true,
                    material: attributes(0).material,
                    center: a,
                    ends: [a; 2],
                    ..Piece::default()
                });
            }
            let number = of_point[root as usize];
            let (piece, normal) = (&mut list[number as usize], (b - a).cross(c - a) / 2.0);
            let area = normal.length();
            (piece.triangles, piece.area, piece.facing) =
                (piece.triangles + 1, piece.area + area, piece.facing + normal);
            let share = area / piece.area.max(f32::MIN_POSITIVE);
            let color: Vec4 = (0..3).map(|at| Vec4::from(attributes(at).color.map(f32::from))).sum();
            piece.center = piece.center.lerp((a + b + c) / 3.0, share);
            piece.color = piece.color.lerp(color / 3.0, share);
            piece.volume += (a - piece.ends[0]).dot(normal) / 3.0;
            for &point in points {
                of_point[point as usize] = number;
                piece.is_free &= !patch.shared[point as usize];
            }
        }
        // An open piece's volume depends on the point from which it is taken.
        list.iter_mut().for_each(|piece| piece.volume += (piece.ends[0] - piece.center).dot(piece.facing) / 3.0);
        for end in [1, 0] {
            for (&position, &piece) in positions.iter().zip(&of_point).filter(|(_, piece)| **piece != NO_PIECE) {
                let ends = &mut list[piece as usize].ends;
                if position.distance_squared(ends[1 - end]) > ends[0].distance_squared(ends[1]) {
                    ends[end] = position;
                }
            }
        }
        Self { list, of_point, positions, origin }
    }

    pub fn area_of_small_and_thin(&self, triangles: &[[u32; 3]], of_all: f32) -> f32 {
        let (is_on_border, mut rims) = (border_points(self.of_point.len(), triangles), vec![0.0; self.list.len()]);
        for (a, b) in triangles.iter().flat_map(|&points| edges(points)).map(|(a, b)| (a as usize, b as usize)) {
            if is_on_border[a] && is_on_border[b] {
                rims[self.of_point[a] as usize] += self.positions[a].distance(self.positions[b]);
            }
        }
        let is_thin = |&(Piece { area, volume, .. }, rim): &(&Piece, f32)| {
            volume.abs() < THIN_VOLUME * area * area.sqrt() || rim * rim >= THIN_RIM * area
        };
        let areas = self.list.iter().zip(rims).filter(is_thin).map(|(piece, _)| piece.area);
        areas.filter(|&area| area <= SMALL_SHARE * of_all).sum()
    }

    /// Whether they are full of holes or handles, going by their Euler characteristic.
    pub fn is_lattice(&self, triangles: &[[u32; 3]]) -> bool {
        let (points, faces) = (self.of_point.iter().filter(|&&piece| piece != NO_PIECE).count(), triangles.len());
        let has_loops = |edge_count: usize| {
            let loops = (self.list.len() + edge_count) as i64 - (points + faces) as i64;
            loops >= LEAST_LOOPS.max(faces as i64 / TRIANGLES_PER_LOOP)
        };
        let counted = || {
            let all = triangles.iter().flat_map(|&points| edges(points));
            let mut all = Vec::from_iter(all.map(|(a, b)| u64::from(a.min(b)) << 32 | u64::from(a.max(b))));
            all.sort_unstable();
            all.chunk_by(u64::eq).count()
        };
        // Fins and doubled faces make this quick estimate too high.
        let on_border = border_points(self.of_point.len(), triangles).into_iter().filter(|&is_on| is_on).count();
        has_loops((3 * faces + on_border) / 2) && has_loops(counted())
    }

    /// Where a point counts as being when clusters are cut: all those of a small piece are at one place.
    pub fn place_of(&self, point: u32) -> Vec3A {
        let number = self.of_point[point as usize];
        match self.list.get(number as usize).filter(|piece| piece.triangles <= WHOLE_TRIANGLES) {
            Some(piece) => {
                // Pieces in a row would tie, and a cut would then pass through them all.
                let [x, y, z, ..] = hash(IVec3::splat(number as i32)).to_le_bytes().map(f32::from);
                piece.center + (Vec3A::new(x, y, z) / 255.0 - 0.5) * piece.area.sqrt() / 4.0
            }
            None => self.positions[point as usize],
        }
    }
}

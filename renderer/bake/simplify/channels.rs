//! Treats normals, colours and UVs as linear functions of position, so that they can join the quadrics (Hoppe,
//! "New quadric metric for simplifying meshes with appearance attributes", 1999).
//!
//! Each triangle gives one such function for each channel. A wedge keeps the weighted mean of its triangles'
//! functions, which is its best value wherever it moves. Their variance around that mean is the cost of moving
//! there, and goes into the point's quadric.
//!
//! Tangents follow from normals and UVs, so they add no cost. A merged wedge takes their mean.

use glam::{DVec3, DVec4, Vec2, Vec3};

use super::quadric::{Quadric, plane_through};
use crate::bake::patch::{Attributes, Normal, Patch, Streams, Tangent};

/// In ranking collapses, a change of 1 in a unit normal counts like moving the surface by this many edges.
const NORMAL_WEIGHT: f32 = 0.25;
/// The same, for the change from black to white in one channel.
const COLOR_WEIGHT: f32 = 1.0;

/// A plate is a triangle of at least so many times the median area, whose normals differ by no more than this.
const PLATE_AREA: f64 = 4.0;
const PLATE_BEND: f32 = 0.01;

const MAX_CHANNELS: usize = 11;
type Values = [f32; MAX_CHANNELS];

pub struct Channels {
    streams: Streams,
    count: usize,
    /// Turns each channel into a length.
    scales: Values,
    /// For each wedge, `count` functions, and the area behind them.
    functions: Vec<DVec4>,
    weights: Vec<f64>,
    /// For each wedge, the least and greatest values of those triangles. Staying between them keeps a UV out of
    /// other charts, and a colour from overshooting.
    ranges: Vec<(f32, f32)>,
    /// For each wedge, the direction of its tangent, if the mesh has any.
    tangents: Vec<Vec3>,
    /// For each wedge, the area and the normal of the plates at it. Where those prevail, it keeps
    /// that normal: the slightest tilt would streak across them in a reflection.
    plates: Vec<(f64, Normal)>,
}

impl Channels {
    /// Fits the wedges of `patch`, and adds their variances to the `quadrics` of the points at `positions`.
    pub fn new(patch: &Patch, streams: Streams, positions: &[DVec3], quadrics: &mut [Quadric]) -> Self {
        let count = 3 + 4 * usize::from(streams.colors) + 2 * streams.uvs.iter().filter(|&&set| set).count();
        let edge = (2.0 * patch.area() / patch.triangles.len() as f32).sqrt().max(1.0);
        let uv_scales = uv_scales(patch, streams).map(Vec2::splat);
        let scales = lay_out(streams, Vec3::splat(NORMAL_WEIGHT * edge), [COLOR_WEIGHT * edge / 255.0; 4], uv_scales);
        let values: Vec<Values> = patch.wedges.iter().map(|wedge| values_of(streams, &wedge.attributes)).collect();

        let mut functions = vec![DVec4::ZERO; patch.wedges.len() * count];
        let mut weights = vec![0.0; patch.wedges.len()];
        let mut areas =
            Vec::from_iter(patch.triangles.iter().map(|&triangle| patch.area_normal(triangle).length() / 2.0));
        let least_plate =
            PLATE_AREA * f64::from(*areas.select_nth_unstable_by(patch.triangles.len() / 2, f32::total_cmp).1);
        let mut plates = Vec::from_iter(patch.wedges.iter().map(|wedge| (0.0, wedge.attributes.normal)));
        let mut ranges: Vec<(f32, f32)> = Vec::with_capacity(functions.len());
        values.iter().for_each(|values| ranges.extend(values[..count].iter().map(|&value| (value, value))));
        for triangle in &patch.triangles {
            let wedges = triangle.map(|wedge| wedge as usize);
            let points = wedges.map(|wedge| patch.wedges[wedge].point as usize);
            let [a, b, c] = points.map(|point| positions[point]);
            let normal = (b - a).cross(c - a);
            if normal == DVec3::ZERO {
                continue;
            }
            // The gradients of the barycentric coordinates of b and c.
            let dual = normal * normal.length_squared().recip();
            let (toward_b, toward_c, area) = ((c - a).cross(dual), dual.cross(b - a), normal.length() / 2.0);
            let mut squares = Quadric::default();
            for channel in 0..count {
                let corners = wedges.map(|wedge| values[wedge][channel]);
                let [at_a, at_b, at_c] = corners.map(|value| f64::from(value) * f64::from(scales[channel]));
                let function = plane_through(a, toward_b * (at_b - at_a) + toward_c * (at_c - at_a)) + DVec4::W * at_a;
                squares += Quadric::of_plane(function, area);
                let range = join(join((corners[0], corners[0]), (corners[1], corners[1])), (corners[2], corners[2]));
                for slot in wedges.map(|wedge| wedge * count + channel) {
                    functions[slot] += function * area;
                    ranges[slot] = join(ranges[slot], range);
                }
            }
            wedges.iter().for_each(|&wedge| weights[wedge] += area);
            if area > least_plate && wedges.iter().all(|&wedge| is_alike(plates[wedge].1, plates[wedges[0]].1)) {
                wedges.iter().for_each(|&wedge| plates[wedge].0 += area);
            }
            points.iter().for_each(|&point| quadrics[point] += squares);
        }
        for ((wedge, functions), &weight) in patch.wedges.iter().zip(functions.chunks_mut(count)).zip(&weights) {
            for function in functions.iter_mut().filter(|_| weight > 0.0) {
                *function *= weight.recip();
                quadrics[wedge.point as usize] += Quadric::of_plane(*function, -weight);
            }
        }
        let with_tangents = if streams.tangents { &patch.wedges[..] } else { &[] };
        let tangents = with_tangents.iter().map(|wedge| wedge.attributes.tangent.get().truncate()).collect();
        Self { streams, count, scales, functions, weights, ranges, tangents, plates }
    }

    /// The variance that making one wedge of these two would add.
    pub fn merge_cost(&self, a: u32, b: u32) -> Quadric {
        let (a, b) = (a as usize, b as usize);
        let weight = self.weights[a] * self.weights[b] / (self.weights[a] + self.weights[b]).max(f64::MIN_POSITIVE);
        let pairs = self.functions[a * self.count..][..self.count].iter().zip(&self.functions[b * self.count..]);
        pairs.fold(Quadric::default(), |sum, (&a, &b)| sum + Quadric::of_plane(a - b, weight))
    }

    pub fn merge(&mut self, from: u32, into: u32) {
        let (from, into) = (from as usize, into as usize);
        self.weights[into] += self.weights[from];
        let share = self.weights[from] / self.weights[into].max(f64::MIN_POSITIVE);
        match (self.plates[from], &mut self.plates[into]) {
            ((area, normal), plate) if is_alike(normal, plate.1) => plate.0 += area,
            (other, plate) if other.0 > plate.0 => *plate = other,
            _ => {}
        }
        if self.streams.tangents {
            self.tangents[into] = self.tangents[into].lerp(self.tangents[from], share as f32);
        }
        for channel in 0..self.count {
            let (from, into) = (from * self.count + channel, into * self.count + channel);
            self.functions[into] = self.functions[into].lerp(self.functions[from], share);
            self.ranges[into] = join(self.ranges[into], self.ranges[from]);
        }
    }

    /// What becomes of `old`, the attributes of `wedge`, at a new position.
    pub fn attributes_at(&self, wedge: u32, position: DVec3, old: Attributes) -> Attributes {
        if self.weights[wedge as usize] == 0.0 {
            return old;
        }
        let mut slots = (wedge as usize * self.count..).zip(self.scales);
        let mut next = || {
            let (slot, scale) = slots.next().expect("a scale for each channel");
            let value = self.functions[slot].dot(position.extend(1.0)) / f64::from(scale);
            (value as f32).max(self.ranges[slot].0).min(self.ranges[slot].1)
        };
        let mut new = old;
        let normal = Normal::new(Vec3::new(next(), next(), next()));
        if old.normal != Normal::FLAT {
            let (plate_area, of_plate) = self.plates[wedge as usize];
            let is_on_plate = 2.0 * plate_area > self.weights[wedge as usize] && of_plate != Normal::FLAT;
            new.normal = if is_on_plate { of_plate } else { normal };
        }
        if self.streams.colors {
            new.color = std::array::from_fn(|_| (next() + 0.5) as u8);
        }
        for set in (0..2).filter(|&set| self.streams.uvs[set]) {
            new.uvs[set] = Vec2::new(next(), next());
        }
        if old.tangent != Tangent::NONE {
            let along_surface = self.tangents[wedge as usize].reject_from_normalized(new.normal.get()).try_normalize();
            new.tangent = along_surface.map_or(old.tangent, |it| Tangent::new(it.extend(old.tangent.sign().into())));
        }
        new
    }
}

fn is_alike(a: Normal, b: Normal) -> bool {
    a.get().abs_diff_eq(b.get(), PLATE_BEND)
}

fn join(a: (f32, f32), b: (f32, f32)) -> (f32, f32) {
    (if a.0 < b.0 { a.0 } else { b.0 }, if a.1 > b.1 { a.1 } else { b.1 })
}

fn values_of(streams: Streams, attributes: &Attributes) -> Values {
    lay_out(streams, attributes.normal.get(), attributes.color.map(f32::from), attributes.uvs)
}

fn lay_out(streams: Streams, normal: Vec3, color: [f32; 4], uvs: [Vec2; 2]) -> Values {
    let (mut values, mut end) = ([0.0; MAX_CHANNELS], 0);
    let mut append = |is_present: bool, part: &[f32]| {
        if is_present {
            values[end..end + part.len()].copy_from_slice(part);
            end += part.len();
        }
    };
    append(true, &normal.to_array());
    append(streams.colors, &color);
    append(streams.uvs[0], &uvs[0].to_array());
    append(streams.uvs[1], &uvs[1].to_array());
    values
}

/// For each UV set, how many steps of surface one unit of UV spans. It turns a UV error into how far a texture slides.
pub fn uv_scales(patch: &Patch, streams: Streams) -> [f32; 2] {
    [0, 1].map(|set| {
        let (mut steps, mut units) = (0.0, 0.0);
        for &[a, b, c] in patch.triangles.iter().filter(|_| streams.uvs[set]) {
            let uv = |wedge: u32| patch.wedges[wedge as usize].attributes.uvs[set].as_dvec2();
            for other in [b, c] {
                steps += (patch.position(a) - patch.position(other)).as_dvec3().length();
                units += uv(a).distance(uv(other));
            }
        }
        // Where every triangle has one constant UV, as in a palette, any difference is a large one.
        (steps / units.max(1e-3)) as f32
    })
}

//! Gives equal grid positions one number, and lists the triangles around each. All adjacency comes from here.

use glam::IVec3;

const EMPTY: u32 = u32::MAX;
/// Callers compare the triangles on an edge with each other, so all of a thousand fins would take cubic time.
const MAX_FINS: usize = 16;

/// Numbers distinct positions in the order that they are first seen.
pub struct Welder {
    pub points: Vec<IVec3>,
    /// An open-addressed hash table of indices into `points`.
    slots: Vec<u32>,
}

impl Welder {
    /// A welder for at most `capacity` distinct positions.
    pub fn new(capacity: usize) -> Self {
        Self { points: Vec::new(), slots: vec![EMPTY; (capacity + capacity / 4 + 1).next_power_of_two()] }
    }

    pub fn weld(&mut self, position: IVec3) -> u32 {
        let mask = self.slots.len() - 1;
        let mut slot = hash(position) as usize & mask;
        loop {
            match self.slots[slot] {
                EMPTY => break,
                point if self.points[point as usize] == position => return point,
                _ => slot = (slot + 1) & mask,
            }
        }
        self.slots[slot] = self.points.len() as u32;
        self.points.push(position);
        self.slots[slot]
    }
}

/// A hash whose high and low bits are both well mixed.
pub fn hash(position: IVec3) -> u64 {
    let mix = |state: u64, word: i32| (state ^ u64::from(word as u32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let state = mix(mix(mix(0, position.x).rotate_left(26), position.y).rotate_left(26), position.z);
    state ^ (state >> 32)
}

/// The triangles around each point.
pub struct Fans {
    starts: Vec<u32>,
    triangles: Vec<u32>,
}

impl Fans {
    pub fn new(point_count: usize, triangles: &[[u32; 3]]) -> Self {
        let mut starts = vec![0u32; point_count + 1];
        triangles.as_flattened().iter().for_each(|&point| starts[point as usize] += 1);
        (1..=point_count).for_each(|point| starts[point] += starts[point - 1]);
        let mut around = vec![0; triangles.len() * 3];
        for (triangle, points) in triangles.iter().enumerate().rev() {
            for &point in points {
                starts[point as usize] -= 1;
                around[starts[point as usize] as usize] = triangle as u32;
            }
        }
        Self { starts, triangles: around }
    }

    /// In ascending order.
    pub fn around(&self, point: u32) -> &[u32] {
        &self.triangles[self.starts[point as usize] as usize..self.starts[point as usize + 1] as usize]
    }

    /// The first [`MAX_FINS`] triangles that have both points. It searches the smaller fan, so the apex of a cone
    /// costs nothing extra.
    pub fn along<'a>(&'a self, a: u32, b: u32, triangles: &'a [[u32; 3]]) -> impl Iterator<Item = u32> + 'a {
        let (hub, other) = if self.around(a).len() <= self.around(b).len() { (a, b) } else { (b, a) };
        let fan = self.around(hub).iter().copied();
        fan.filter(move |&triangle| has_point(triangles[triangle as usize], other)).take(MAX_FINS)
    }
}

/// For each point, whether it is on an open edge. Elsewhere its edges lead out to the same points that they come
/// in from, so the two sums of those points' hashes cancel.
pub fn border_points(point_count: usize, triangles: &[[u32; 3]]) -> Vec<bool> {
    let mut sums = vec![0u64; point_count];
    let hash = |point: u32| u64::from(point).pow(2).wrapping_mul(u64::from(point) + 0x9e37_79b9);
    for &[a, b, c] in triangles {
        for (point, next, previous) in [(a, b, c), (b, c, a), (c, a, b)] {
            sums[point as usize] = sums[point as usize].wrapping_add(hash(next)).wrapping_sub(hash(previous));
        }
    }
    sums.into_iter().map(|sum| sum != 0).collect()
}

/// Like `contains`, without its branches.
pub fn has_point(triangle: [u32; 3], point: u32) -> bool {
    (triangle[0] == point) | (triangle[1] == point) | (triangle[2] == point)
}

/// A triangle's three directed edges.
pub fn edges<T: Copy>([a, b, c]: [T; 3]) -> [(T, T); 3] {
    [(a, b), (b, c), (c, a)]
}

/// The representative of `item`'s set in a union-find forest.
pub fn find_root(parents: &mut [u32], mut item: u32) -> u32 {
    while parents[item as usize] != item {
        parents[item as usize] = parents[parents[item as usize] as usize];
        item = parents[item as usize];
    }
    item
}

//! Distances between two sets of triangles, in double precision and with none of the baker's code.

use grainwork::glam::DVec3;

pub type Triangle = [DVec3; 3];

/// A binary tree of boxes over triangles.
pub struct Tree {
    low: DVec3,
    high: DVec3,
    content: Content,
}

enum Content {
    Triangles(Vec<Triangle>),
    Halves(Box<[Tree; 2]>),
}

impl Tree {
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        let low = triangles.as_flattened().iter().copied().fold(DVec3::MAX, DVec3::min);
        let high = triangles.as_flattened().iter().copied().fold(DVec3::MIN, DVec3::max);
        if triangles.len() <= 4 {
            return Self { low, high, content: Content::Triangles(triangles) };
        }
        let (axis, middle) = ((high - low).max_position(), triangles.len() / 2);
        let key = |[a, b, c]: &Triangle| a[axis] + b[axis] + c[axis];
        triangles.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
        let upper = triangles.split_off(middle);
        Self { low, high, content: Content::Halves(Box::new([Self::new(triangles), Self::new(upper)])) }
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        self.search(point, f64::INFINITY).sqrt()
    }

    fn search(&self, point: DVec3, best: f64) -> f64 {
        match &self.content {
            _ if self.reach(point) >= best => best,
            Content::Triangles(triangles) => triangles.iter().map(|t| distance_squared(point, t)).fold(best, f64::min),
            Content::Halves(halves) => {
                let nearer = usize::from(halves[1].reach(point) < halves[0].reach(point));
                halves[1 - nearer].search(point, halves[nearer].search(point, best))
            }
        }
    }

    fn reach(&self, point: DVec3) -> f64 {
        point.distance_squared(point.clamp(self.low, self.high))
    }
}

fn distance_squared(point: DVec3, &[a, b, c]: &Triangle) -> f64 {
    let (normal, edges) = ((b - a).cross(c - a), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal).powi(2) / normal.length_squared();
    }
    let to_edge = |(from, to): (DVec3, DVec3)| {
        let along = (point - from).dot(to - from) / from.distance_squared(to);
        point.distance_squared(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    edges.into_iter().map(to_edge).fold(f64::INFINITY, f64::min)
}

/// The distances to `target` of `count` points that are spread evenly over the area of `triangles`.
pub fn sample_distances(triangles: &[Triangle], target: &Tree, count: usize) -> Vec<f64> {
    let area = |[a, b, c]: &Triangle| (b - a).cross(c - a).length();
    let spacing = triangles.iter().map(area).sum::<f64>() / count as f64;
    let (mut distances, mut covered) = (Vec::new(), 0.0);
    for triangle @ &[a, b, c] in triangles {
        covered += area(triangle);
        while (distances.len() as f64 + 0.5) * spacing < covered {
            // A low-discrepancy sequence in the unit square, folded onto the triangle.
            let [u, v] = [0.754_877_666_2, 0.569_840_291].map(|step| (distances.len() as f64 * step).fract());
            let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
            distances.push(target.distance(a + (b - a) * u + (c - a) * v));
        }
    }
    distances
}

/// The mean, the 99.9th percentile and the greatest of some values.
pub fn summarize(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [values.iter().sum::<f64>() / values.len() as f64, values[values.len() * 999 / 1000], values[values.len() - 1]]
}

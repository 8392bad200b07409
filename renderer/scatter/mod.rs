//! Spreads copies over a surface, by throwing darts at it. Each dart follows from the seed and its own number alone,
//! so they are thrown on all threads, and judged in their order.

mod ground;
mod landscape;
mod mask;
mod spacing;

use glam::{DAffine3, DQuat, DVec3};
use rayon::prelude::*;

use self::ground::Ground;
use self::mask::Mask;
use self::spacing::Spacing;
use crate::{Error, ImageSource, MAX_INSTANCES, Mesh, Result};

/// Darts are thrown so many at a time at most. The first so many tell how much of a surface is allowed.
const BATCH: u64 = 1 << 16;
/// The surface is full when so many darts in a row land too near to others.
const MOST_CROWDED: u32 = 256;
/// Too little of it is allowed when there is less than one hit in so many darts.
const DARTS_PER_COPY: u64 = 1024;
const MOST_DARTS: u64 = 1 << 28;

/// How copies of something are spread over a surface.
///
/// ```
/// use grainwork::glam::{DAffine3, Vec3};
/// use grainwork::{Mesh, Scatter, ScatterAmount};
///
/// let mut ground = Mesh::default();
/// ground.positions = vec![Vec3::ZERO, Vec3::Z * 100.0, Vec3::X * 100.0];
/// ground.triangles = vec![[0, 1, 2]];
/// let mut trees = Scatter::new(ScatterAmount::Density(0.02));
/// (trees.scale, trees.spacing) = ([0.8, 1.2], 4.0);
/// assert_eq!(trees.over(&[(&ground, DAffine3::IDENTITY)])?.len(), 100);
/// # Ok::<(), grainwork::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scatter {
    /// How many there are. A greater amount adds copies, and moves none.
    pub amount: ScatterAmount,
    /// What all that is random goes by. Two kinds of thing with one seed land on the same spots.
    pub seed: u32,
    /// The least and the greatest scale, above zero; 1 by default.
    pub scale: [f64; 2],
    /// The same for the turn about a copy's own Y, in degrees; 0 to 360 by default.
    pub turn: [f64; 2],
    /// How far a copy's Y follows the surface's normal, from 0 for upright to 1.
    pub align: f64,
    /// The most by which it leans from that, in any direction: 0 to 180 degrees.
    pub tilt: f64,
    /// The least and the greatest angle between Y and a triangle's normal; 0 to 180 degrees by default.
    pub slope: [f64; 2],
    /// The same for y; any by default.
    pub height: [f64; 2],
    /// The same for x.
    pub x: [f64; 2],
    /// The same for z.
    pub z: [f64; 2],
    /// The least distance between two copies.
    pub spacing: f64,
    /// Makes the copies sparser where it is below 1, and keeps them from where it is 0.
    pub mask: Option<ScatterMask>,
    /// Takes the mask from 1.
    pub invert_mask: bool,
}

/// How many copies a [`Scatter`] makes. They are fewer if its limits and its spacing leave no room.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScatterAmount {
    /// In all, up to [`MAX_INSTANCES`].
    Count(u32),
    /// For each square unit of the surface that is within the limits, times the mask.
    Density(f64),
}

/// Where the density of a [`Scatter`] comes from. Channels count from 0 for red to 3 for alpha.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScatterMask {
    /// A linear channel of the vertex colours. A mesh without any is white, if another has them.
    VertexColor(u32),
    /// A channel of an image as it is stored, by the first set of UVs. It repeats, and has up to 2²⁸ texels.
    Map(ImageSource, u32),
    /// The [share](crate::Landscape::layer_shares) that this layer of a landscape has, counted from 0.
    Layer(usize),
}

/// Where a dart has landed within the limits.
struct Hit {
    position: DVec3,
    normal: DVec3,
    /// The mask there.
    chance: f64,
    /// The dart's, for what else is left to chance.
    dice: Dice,
}

impl Scatter {
    /// Upright copies of one size, anywhere and turned at random.
    pub fn new(amount: ScatterAmount) -> Self {
        Self {
            amount,
            seed: 0,
            scale: [1.0; 2],
            turn: [0.0, 360.0],
            align: 0.0,
            tilt: 0.0,
            slope: [0.0, 180.0],
            height: [f64::NEG_INFINITY, f64::INFINITY],
            x: [f64::NEG_INFINITY, f64::INFINITY],
            z: [f64::NEG_INFINITY, f64::INFINITY],
            spacing: 0.0,
            mask: None,
            invert_mask: false,
        }
    }

    /// Checks that every value is in range, as [`Self::over`] does.
    pub fn check(&self) -> Result<()> {
        let within = |name: &str, values: &[f64], [least, most]: [f64; 2]| {
            let cause = match values.iter().find(|value| !(least..=most).contains(value)) {
                Some(value) => format!("must be {least:?} to {most:?}, not {value}"),
                None if !values.is_sorted() => format!("must have the lower value first, not {values:?}"),
                None => return Ok(()),
            };
            Err(Error::InvalidArgument(format!("a scatter's {name} {cause}")))
        };
        if let ScatterAmount::Density(density) = self.amount {
            within("density", &[density], [0.0, 1e18])?;
        }
        if let Some(ScatterMask::VertexColor(channel) | ScatterMask::Map(_, channel)) = self.mask {
            within("channel", &[channel.into()], [0.0, 3.0])?;
        }
        within("scale", &self.scale, [1e-9, 1e9])?;
        within("turn", &self.turn, [-360.0, 360.0])?;
        within("alignment", &[self.align], [0.0, 1.0])?;
        within("tilt", &[self.tilt], [0.0, 180.0])?;
        within("slope", &self.slope, [0.0, 180.0])?;
        within("height", &self.height, [f64::NEG_INFINITY, f64::INFINITY])?;
        within("x", &self.x, [f64::NEG_INFINITY, f64::INFINITY])?;
        within("z", &self.z, [f64::NEG_INFINITY, f64::INFINITY])?;
        within("spacing", &[self.spacing], [0.0, 1e9])
    }

    /// A transform for each copy, on the triangles of meshes that are placed by theirs. It works on the current rayon
    /// pool, and the result is the same for any number of threads.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for a value out of range, a surface without area, or a mask that it lacks the colours
    /// or UVs for; [`Error::LimitExceeded`] for more than [`MAX_INSTANCES`]; and those of reading a map.
    pub fn over(&self, surface: &[(&Mesh, DAffine3)]) -> Result<Vec<DAffine3>> {
        self.up_to(MAX_INSTANCES.into(), surface).map(|(copies, _)| copies)
    }

    /// The same with another limit. Also returns how many were wanted.
    pub(crate) fn up_to(&self, limit: u64, surface: &[(&Mesh, DAffine3)]) -> Result<(Vec<DAffine3>, u64)> {
        self.check()?;
        let (ground, mask) = (Ground::new(surface)?, Mask::new(self.mask.as_ref(), surface)?);
        self.throw_darts(limit, ground.area(), &|dart| {
            let mut dice = Dice::new(self.seed, dart);
            let spot = ground.spot(&mut dice).filter(|spot| self.allows(spot.position, spot.normal))?;
            Some(Hit { position: spot.position, normal: spot.normal, chance: mask.at(&spot), dice })
        })
    }

    /// Deals its copies out at random, to variants that have these weights. Each goes by the seed and its own x and z,
    /// so it stays what it is when others come or go.
    pub(crate) fn deal(&self, copies: Vec<DAffine3>, weights: &[f64]) -> Vec<Vec<DAffine3>> {
        if weights.len() == 1 {
            return vec![copies];
        }
        let (mut hands, total) = (vec![Vec::new(); weights.len()], weights.iter().sum::<f64>());
        for copy in copies {
            let DVec3 { x, z, .. } = copy.translation;
            let mut left = Dice::new(self.seed, 0).branch(x.to_bits()).branch(z.to_bits()).roll() * total;
            let variant = weights.iter().position(|weight| {
                left -= weight;
                left < 0.0
            });
            hands[variant.unwrap_or(0)].push(copy);
        }
        hands
    }

    /// The copies, and how many were wanted. `land` throws the dart of a number at a surface of this area.
    fn throw_darts(
        &self,
        limit: u64,
        area: f64,
        land: &(dyn Fn(u64) -> Option<Hit> + Sync),
    ) -> Result<(Vec<DAffine3>, u64)> {
        let throw = |dart: u64| {
            let mut hit = land(dart)?;
            ((hit.dice.roll() < hit.chance) != self.invert_mask).then(|| self.copy_at(hit))
        };
        let wanted = match self.amount {
            ScatterAmount::Count(count) => count.into(),
            ScatterAmount::Density(density) => {
                let hits = (0..BATCH).into_par_iter().filter_map(throw).count();
                (density * area * hits as f64 / BATCH as f64).round() as u64
            }
        };
        if wanted > limit {
            let cause = format!("the scatter comes to {wanted} copies, and the limit leaves room for {limit}");
            return Err(Error::LimitExceeded(cause));
        }

        let (mut copies, mut spacing) = (Vec::new(), Spacing::new(self.spacing));
        let (mut thrown, mut hits, mut crowded) = (0, 0, 0);
        while (copies.len() as u64) < wanted && thrown < (BATCH + hits * DARTS_PER_COPY).min(MOST_DARTS) {
            let darts = thrown..thrown + (2 * wanted).clamp(thrown.min(BATCH), BATCH);
            thrown = darts.end;
            for copy in darts.into_par_iter().filter_map(throw).collect::<Vec<_>>() {
                if copies.len() as u64 == wanted || crowded == MOST_CROWDED {
                    return Ok((copies, wanted));
                }
                (hits, crowded) = (hits + 1, crowded + 1);
                if spacing.admit(copy.translation) {
                    copies.push(copy);
                    crowded = 0;
                }
            }
        }
        Ok((copies, wanted))
    }

    fn allows(&self, position: DVec3, normal: DVec3) -> bool {
        let is_within = |value: f64, [least, most]: [f64; 2]| (least..=most).contains(&value);
        is_within(position.y, self.height)
            && is_within(position.x, self.x)
            && is_within(position.z, self.z)
            && is_within(normal.y.clamp(-1.0, 1.0).acos().to_degrees(), self.slope)
    }

    fn copy_at(&self, mut hit: Hit) -> DAffine3 {
        let mut between = |[least, most]: [f64; 2]| least + (most - least) * hit.dice.roll();
        let (scale, turn) = (between(self.scale), DQuat::from_rotation_y(between(self.turn).to_radians()));
        let (x, z) = between([0.0, std::f64::consts::TAU]).sin_cos();
        let tilt = DQuat::from_axis_angle(DVec3::new(x, 0.0, z), between([0.0, 1.0]).sqrt() * self.tilt.to_radians());
        let aligned = DQuat::IDENTITY.slerp(DQuat::from_rotation_arc(DVec3::Y, hit.normal), self.align);
        DAffine3::from_scale_rotation_translation(DVec3::splat(scale), aligned * tilt * turn, hit.position)
    }
}

/// One dart's random numbers (SplitMix64: Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014).
struct Dice(u64);

impl Dice {
    fn new(seed: u32, dart: u64) -> Self {
        Self(Self(u64::from(seed) << 32 | dart).bits())
    }

    /// Other ones for each number.
    fn branch(mut self, number: u64) -> Self {
        Self(Self(self.bits() ^ number).bits())
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// From 0 up to 1.
    fn roll(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }
}

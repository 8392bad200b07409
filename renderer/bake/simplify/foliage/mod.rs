//! Simplifies leaves, blades, twigs and lattices so that they go on covering as much of the picture.
//!
//! Collapses alone wear such `pieces` away. Here each keeps a few triangles, `thinning` takes whole ones out in turn with
//! the collapses, and `growth` widens the rest by the area that was lost (Cook, Halstead, Planck and Ryu, "Stochastic
//! simplification of aggregate detail", 2007). Where pieces hide each other, less than that area is needed, so their
//! `coverage` has the last word.

mod coverage;
mod growth;
mod pieces;
mod thinning;

use std::iter::Sum;

use glam::IVec3;

use self::pieces::Pieces;
pub(super) use self::thinning::Thinning;
use super::{collapse, deviation, finish, islands};
use crate::PreserveArea;
use crate::bake::grid::Grid;
use crate::bake::patch::{LooseCluster, Origin, Patch, Streams};
use crate::bake::rig::Rigging;
use crate::bake::split::split_by;
use crate::bake::weld::Fans;

/// A mesh is foliage if at least this share of its area is.
const FOLIAGE_SHARE: f64 = 1.0 / 3.0;
/// A piece with UVs may have a mask, which the baker cannot see. It is taken to stop this share of the light.
const TEXTURED_OPACITY: f32 = 0.6;

/// The share of thinning's worst error that is stated. The mean piece then has an inner radius of about the level's error,
/// and so covers as many pixels as a solid surface's triangle does.
const GRAIN_SHARE: f32 = 0.45;

/// How much of some part of a mesh is foliage, in square steps.
#[derive(Clone, Copy, Default)]
pub struct Survey {
    foliage: f64,
    all: f64,
}

impl Survey {
    pub fn of(patch: &Patch, choice: PreserveArea) -> Self {
        match choice {
            PreserveArea::Auto if !patch.triangles.is_empty() => {
                let triangles = patch.point_triangles();
                let pieces = Pieces::new(patch, &triangles);
                let all = pieces.list.iter().map(|piece| piece.area).sum();
                let foliage =
                    if pieces.is_lattice(&triangles) { all } else { pieces.area_of_small_and_thin(&triangles, all) };
                Self { foliage: foliage.into(), all: all.into() }
            }
            PreserveArea::On => Self { foliage: 1.0, all: 1.0 },
            _ => Self::default(),
        }
    }

    pub fn is_foliage(self) -> bool {
        self.foliage > FOLIAGE_SHARE * self.all
    }
}

impl Sum for Survey {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self { foliage: a.foliage + b.foliage, all: a.all + b.all })
    }
}

/// Splits `patch` into clusters between its small pieces. One that two groups share is locked, and cannot be thinned.
pub fn split(patch: &Patch, origin: Origin) -> Vec<LooseCluster> {
    if patch.triangles.is_empty() {
        return Vec::new();
    }
    let pieces = Pieces::new(patch, &patch.point_triangles());
    split_by(patch, origin, patch.wedges.iter().map(|wedge| pieces.place_of(wedge.point)).collect())
}

/// As [`super::simplify`].
pub fn simplify(patch: &Patch, target: usize, streams: Streams, grid: &Grid, rigging: &Rigging) -> (Patch, f32) {
    let triangles = patch.point_triangles();
    let (fans, pieces) = (Fans::new(patch.points.len(), &triangles), Pieces::new(patch, &triangles));
    let has_uvs = streams.uvs.contains(&true);
    let mut thinning = Thinning::new(&pieces, has_uvs);
    // What has grown out of the mesh's box must not be pulled back into it.
    let (min, max) = (patch.points.iter().copied(), patch.points.iter().copied());
    let room = Grid { min: min.fold(grid.min, IVec3::min), max: max.fold(grid.max, IVec3::max), ..*grid };
    let mut collapsed =
        collapse::collapse(patch, (&triangles, &fans), target, streams, &room, rigging, Some(&mut thinning));
    islands::confine(patch, &mut collapsed, streams.uvs);

    // Like shared points, those of the pieces that were taken out are not measured. Thinning has its own error.
    let is_exempt = patch.shared.iter().zip(0..).map(|(&shared, point)| shared || thinning.took(point));
    let measured = Patch { shared: is_exempt.collect(), ..patch.clone() };
    let deviation = deviation::deviation(&measured, &triangles, &fans, &collapsed, streams, rigging, true);

    let mut simplified = collapsed.patch;
    if streams.colors {
        thinning.blend_colors(&mut simplified);
    }
    let opacity = if has_uvs { TEXTURED_OPACITY } else { 1.0 };
    growth::grow(
        &mut simplified,
        &pieces,
        &triangles,
        &thinning.areas(),
        thinning.deviation.max(2.0 * deviation),
        opacity,
    );
    (finish(&simplified, target), deviation.max(GRAIN_SHARE * thinning.deviation))
}

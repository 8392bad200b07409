//! Long arrays that may lie on disk, and a mesh made of them.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::Pod;
use glam::{DVec3, Vec2, Vec3, Vec4};

use super::{Parcel, Scratch};
use crate::{Mesh, MissingNormals, Result, Topology};

/// One read takes in wanted values that lie this close together, which costs less than a second read.
const BRIDGED_BYTES: usize = 4096;
const LONGEST_READ_BYTES: usize = 1 << 20;

/// An array that is either borrowed whole, or a sequence of parcels.
pub struct Column<'a, T> {
    borrowed: &'a [T],
    /// Each with the index of its first value.
    parcels: Vec<(usize, Parcel<T>)>,
    length: usize,
}

impl<T> Default for Column<'_, T> {
    fn default() -> Self {
        (&[][..]).into()
    }
}

impl<'a, T> From<&'a [T]> for Column<'a, T> {
    fn from(borrowed: &'a [T]) -> Self {
        Self { borrowed, parcels: Vec::new(), length: borrowed.len() }
    }
}

impl<T: Pod> Column<'static, T> {
    pub fn of(values: Vec<T>, scratch: &Scratch) -> Result<Self> {
        let mut column = Self::default();
        column.push(scratch.keep(values)?);
        Ok(column)
    }

    /// Appends values, to a column that borrows none.
    pub fn push(&mut self, parcel: Parcel<T>) {
        debug_assert!(self.borrowed.is_empty());
        let start = self.length;
        self.length += parcel.len();
        self.parcels.extend((self.length > start).then_some((start, parcel)));
    }

    /// Takes apart a column that borrows no values.
    pub fn into_parcels(self) -> impl Iterator<Item = Parcel<T>> {
        debug_assert!(self.borrowed.is_empty());
        self.parcels.into_iter().map(|(_, parcel)| parcel)
    }

    /// A single parcel in memory is not copied.
    pub fn into_vec(self) -> Result<Vec<T>> {
        let (length, mut parcels) = (self.length, self.into_parcels());
        let mut values = parcels.next().map_or(Ok(Vec::new()), Parcel::into_vec)?;
        values.reserve_exact(length - values.len());
        for parcel in parcels {
            values.extend_from_slice(&parcel.read(0..parcel.len())?);
        }
        Ok(values)
    }

    /// The same values in one parcel, if all are in memory and they take no more than `most_bytes`.
    pub fn joined(self, most_bytes: usize, scratch: &Scratch) -> Result<Self> {
        let is_in_memory = self.parcels.iter().all(|(_, parcel)| parcel.in_memory().is_some());
        if self.parcels.len() > 1 && is_in_memory && self.length * size_of::<T>() <= most_bytes {
            return Self::of(self.into_vec()?, scratch);
        }
        Ok(self)
    }
}

impl<T: Pod> Column<'_, T> {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn read(&self, range: Range<usize>) -> Result<Cow<'_, [T]>> {
        if let Some(values) = self.as_slice() {
            return Ok(values[range].into());
        }
        let mut values = Vec::with_capacity(range.len());
        while values.len() < range.len() {
            let next = range.start + values.len();
            let (start, parcel) = self.parcel_at(next);
            values.extend_from_slice(&parcel.read(next - start..(range.end - start).min(parcel.len()))?);
        }
        Ok(values.into())
    }

    /// The values at `indices`, which may come in any order.
    pub fn gather(&self, indices: &[u32]) -> Result<Vec<T>> {
        if let Some(values) = self.as_slice() {
            return Ok(indices.iter().map(|&index| values[index as usize]).collect());
        }
        let mut wanted: Vec<(u32, u32)> = indices.iter().copied().zip(0..).collect();
        wanted.sort_unstable_by_key(|&(index, _)| index);
        let mut values = bytemuck::zeroed_vec(indices.len());
        let mut rest = &wanted[..];
        while let Some(&(first, _)) = rest.first() {
            let (start, parcel) = self.parcel_at(first as usize);
            let end = (start + parcel.len()).min(first as usize + LONGEST_READ_BYTES / size_of::<T>());
            let is_close = |pair: &[(u32, u32)]| {
                (pair[1].0 as usize) < end && (pair[1].0 - pair[0].0) as usize * size_of::<T>() <= BRIDGED_BYTES
            };
            let run;
            (run, rest) = rest.split_at(1 + rest.windows(2).take_while(|pair| is_close(pair)).count());
            let read = parcel.read(first as usize - start..run[run.len() - 1].0 as usize + 1 - start)?;
            run.iter().for_each(|&(index, place)| values[place as usize] = read[(index - first) as usize]);
        }
        Ok(values)
    }

    fn as_slice(&self) -> Option<&[T]> {
        match &self.parcels[..] {
            [] => Some(self.borrowed),
            [(_, parcel)] => parcel.in_memory(),
            _ => None,
        }
    }

    fn parcel_at(&self, index: usize) -> (usize, &Parcel<T>) {
        assert!(index < self.length);
        let (start, parcel) = &self.parcels[self.parcels.partition_point(|(start, _)| *start <= index) - 1];
        (*start, parcel)
    }
}

/// A [`Mesh`] that may be larger than memory. The fields mean the same.
#[derive(Default)]
pub struct MeshColumns<'a> {
    pub origin: DVec3,
    pub positions: Column<'a, Vec3>,
    pub normals: Column<'a, Vec3>,
    pub missing_normals: MissingNormals,
    pub preserve_area: crate::PreserveArea,
    pub uvs: [Column<'a, Vec2>; 2],
    pub tangents: Column<'a, Vec4>,
    pub tangent_uv_set: Option<u32>,
    pub colors: Column<'a, [u8; 4]>,
    pub joints: [Column<'a, [u16; 4]>; 2],
    pub weights: [Column<'a, Vec4>; 2],
    pub morph_targets: std::borrow::Cow<'a, [crate::MorphTarget]>,
    pub closes_seams: bool,
    pub topology: Topology,
    pub triangles: Column<'a, [u32; 3]>,
    pub material_slots: Column<'a, u16>,
}

impl<'a> From<&'a Mesh> for MeshColumns<'a> {
    fn from(mesh: &'a Mesh) -> Self {
        Self {
            origin: mesh.origin,
            positions: mesh.positions[..].into(),
            normals: mesh.normals[..].into(),
            missing_normals: mesh.missing_normals,
            preserve_area: mesh.preserve_area,
            uvs: mesh.uvs.each_ref().map(|set| set[..].into()),
            tangents: mesh.tangents[..].into(),
            tangent_uv_set: mesh.tangent_uv_set,
            colors: mesh.colors[..].into(),
            joints: mesh.joints.each_ref().map(|set| set[..].into()),
            weights: mesh.weights.each_ref().map(|set| set[..].into()),
            morph_targets: mesh.morph_targets[..].into(),
            closes_seams: mesh.closes_seams,
            topology: mesh.topology,
            triangles: mesh.triangles[..].into(),
            material_slots: mesh.material_slots[..].into(),
        }
    }
}

impl MeshColumns<'_> {
    pub fn can_be_posed(&self) -> bool {
        self.joints.iter().any(|set| !set.is_empty()) || !self.morph_targets.is_empty()
    }
}

impl MeshColumns<'static> {
    pub fn of(mesh: Mesh, scratch: &Scratch) -> Result<Self> {
        let [first_uvs, second_uvs] = mesh.uvs;
        let ([first_joints, second_joints], [first_weights, second_weights]) = (mesh.joints, mesh.weights);
        Ok(Self {
            origin: mesh.origin,
            positions: Column::of(mesh.positions, scratch)?,
            normals: Column::of(mesh.normals, scratch)?,
            missing_normals: mesh.missing_normals,
            preserve_area: mesh.preserve_area,
            uvs: [Column::of(first_uvs, scratch)?, Column::of(second_uvs, scratch)?],
            tangents: Column::of(mesh.tangents, scratch)?,
            tangent_uv_set: mesh.tangent_uv_set,
            colors: Column::of(mesh.colors, scratch)?,
            joints: [Column::of(first_joints, scratch)?, Column::of(second_joints, scratch)?],
            weights: [Column::of(first_weights, scratch)?, Column::of(second_weights, scratch)?],
            morph_targets: mesh.morph_targets.into(),
            closes_seams: mesh.closes_seams,
            topology: mesh.topology,
            triangles: Column::of(mesh.triangles, scratch)?,
            material_slots: Column::of(mesh.material_slots, scratch)?,
        })
    }

    pub fn into_mesh(self) -> Result<Mesh> {
        let [first_uvs, second_uvs] = self.uvs;
        let ([first_joints, second_joints], [first_weights, second_weights]) = (self.joints, self.weights);
        Ok(Mesh {
            origin: self.origin,
            positions: self.positions.into_vec()?,
            normals: self.normals.into_vec()?,
            missing_normals: self.missing_normals,
            preserve_area: self.preserve_area,
            uvs: [first_uvs.into_vec()?, second_uvs.into_vec()?],
            tangents: self.tangents.into_vec()?,
            tangent_uv_set: self.tangent_uv_set,
            colors: self.colors.into_vec()?,
            joints: [first_joints.into_vec()?, second_joints.into_vec()?],
            weights: [first_weights.into_vec()?, second_weights.into_vec()?],
            morph_targets: self.morph_targets.into_owned(),
            closes_seams: self.closes_seams,
            topology: self.topology,
            triangles: self.triangles.into_vec()?,
            material_slots: self.material_slots.into_vec()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_column_reads_the_same_wherever_its_parcels_lie(
            lengths in prop::collection::vec(0usize..3000, 1..6),
            allowance in 0u64..30_000,
            picks in prop::collection::vec(any::<prop::sample::Index>(), 2..40),
        ) {
            let scratch = Scratch::new(std::env::temp_dir(), allowance);
            let (mut column, mut all) = (Column::of(vec![7u32], &scratch).unwrap(), vec![7]);
            for length in lengths {
                let values: Vec<u32> = (all.len()..all.len() + length).map(|index| index as u32 * 3).collect();
                all.extend(&values);
                column.push(scratch.keep(values).unwrap());
            }
            let held: usize = column.parcels.iter().filter_map(|(_, parcel)| parcel.in_memory()).map(size_of_val).sum();
            prop_assert!(held as u64 <= allowance);
            let indices: Vec<u32> = picks.iter().map(|pick| pick.index(all.len()) as u32).collect();
            prop_assert_eq!(column.gather(&indices).unwrap(), Column::from(&all[..]).gather(&indices).unwrap());
            let range = indices[0].min(indices[1]) as usize..indices[0].max(indices[1]) as usize;
            prop_assert_eq!(&column.read(range.clone()).unwrap()[..], &all[range]);
        }
    }
}

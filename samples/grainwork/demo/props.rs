//! Simple shapes, and the shorthands with which the demos of surfaces are put together.

use std::f32::consts::{PI, TAU};

use grainwork::glam::{Affine2, DAffine3, DQuat, DVec3, UVec2, Vec2, Vec3};
use grainwork::{
    Camera, Decal, Detail, Layer, LayerBlend, Mask, MaskSource, Material, Mesh, Model, ModelInstance, ModelMaterial,
    ModelMesh, Projection, Triplanar,
};

use super::carving::noise;
use super::sheet::Sheet;
use super::swatch::{Purpose, Swatch};

pub type Look = Material<usize>;

/// A changed copy. The library's structs may gain fields, so they cannot be written out.
pub fn with<T: Clone>(original: &T, change: impl FnOnce(&mut T)) -> T {
    let mut copy = original.clone();
    change(&mut copy);
    copy
}

/// With its maps repeated so many times as often.
pub fn tiled(look: &Look, times: f32) -> Look {
    with(look, |it| {
        let (color, normal, height) = (&mut it.base_color_map, &mut it.normal_map, &mut it.height_map);
        let maps = [color, normal, height, &mut it.occlusion_map, &mut it.roughness_map, &mut it.metallic_map];
        maps.into_iter().flatten().for_each(|map| map.transform = Affine2::from_scale(Vec2::splat(times)));
    })
}

pub fn triplanar(look: &Look, tiling: f32) -> Look {
    with(look, |it| it.triplanar = Some(with(&Triplanar::default(), |it| it.tiling = tiling)))
}

/// The maps of a [`Purpose::Detail`].
pub fn detail(look: &Look, times: f32) -> Option<Detail<usize>> {
    let Material { base_color_map, normal_map, .. } = tiled(look, times);
    Some(with(&Detail::default(), |it| (it.color_map, it.normal_map) = (base_color_map, normal_map)))
}

pub fn mask(source: MaskSource<usize>, threshold: f32, falloff: f32) -> Mask<usize> {
    with(&Mask::new(source), |it| (it.threshold, it.falloff) = (threshold, falloff))
}

/// A thin layer.
pub fn by_height(look: &Look, masks: Vec<Mask<usize>>) -> Layer<usize> {
    with(&Layer::new(look.clone(), masks), |it| (it.blend, it.keeps_relief) = (LayerBlend::Height, true))
}

/// A rectangle on the ground around the origin, with UVs from 0 to 1.
pub fn sheet(width: f32, depth: f32) -> Mesh {
    let uvs = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];
    with(&Mesh::default(), |mesh| {
        mesh.positions = uvs.map(|uv| Vec3::new((uv.x - 0.5) * width, 0.0, (uv.y - 0.5) * depth)).to_vec();
        (mesh.uvs[0], mesh.triangles, mesh.tangent_uv_set) = (uvs.to_vec(), vec![[0, 1, 2], [0, 2, 3]], Some(0));
    })
}

/// A box around the origin with hard edges. Its UVs go from 0 to 1 in `repeat` units, from a corner of each side.
pub fn block(reach: Vec3, repeat: f32) -> Mesh {
    let mut mesh = with(&Mesh::default(), |mesh| mesh.tangent_uv_set = Some(0));
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let (down, first) = (if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z }, mesh.positions.len() as u32);
        let right = normal.cross(down);
        for corner in [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X] {
            mesh.positions.push((normal + right * (2.0 * corner.x - 1.0) + down * (2.0 * corner.y - 1.0)) * reach);
            mesh.normals.push(normal);
            mesh.uvs[0].push(corner * Vec2::new(right.abs().dot(reach), down.abs().dot(reach)) * 2.0 / repeat);
        }
        mesh.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|corner| first + corner)));
    }
    mesh
}

/// A block around the origin with round edges and uneven sides. Its UVs are projected from above.
pub fn lump(reach: Vec3, rounding: f32, unevenness: f32) -> Mesh {
    let (columns, rows, mut mesh) = (256, 128, Mesh::default());
    Sheet { columns, rows, wrap_columns: true, wrap_rows: false }.append_to(&mut mesh, |column, row| {
        let (around, up) = (TAU * column as f32 / columns as f32, PI * row as f32 / rows as f32);
        let direction = Vec3::new(up.sin() * around.sin(), -up.cos(), up.sin() * around.cos());
        let on_box = direction / direction.abs().max_element() * reach;
        let core = on_box.clamp(rounding - reach, reach - rounding);
        let height = rounding + unevenness * (noise(on_box * 1.3, 3) + 0.4 * noise(on_box * 3.1, 4));
        (core + (on_box - core).normalize() * height, Vec3::ONE)
    });
    mesh.uvs[0] = mesh.positions.iter().map(|at| Vec2::new(at.x, at.z)).collect();
    // At the poles, each quad has folded into one triangle.
    let has_area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length() > 1e-7;
    mesh.triangles.retain(|triangle| has_area(triangle.map(|vertex| mesh.positions[vertex as usize])));
    mesh.normals.clear();
    mesh.colors.clear();
    mesh
}

/// A model that is being put together.
pub struct Set {
    pub model: Model,
    /// Of its surfaces' textures.
    side: u32,
}

impl Set {
    /// Its maps are the largest powers of two that have no more than so many texels.
    pub fn new(texels: f32) -> Self {
        Self { model: Model::default(), side: 1 << (texels.log2() / 2.0).floor().clamp(5.0, 12.0) as u32 }
    }

    pub fn look(&mut self, swatch: Swatch) -> Look {
        swatch.add_to(&mut self.model, if swatch.purpose == Purpose::Surface { self.side } else { self.side / 2 })
    }

    pub fn material(&mut self, name: &str, look: Look) -> usize {
        self.model.materials.push(with(&ModelMaterial::default(), |it| (it.name, it.material) = (name.into(), look)));
        self.model.materials.len() - 1
    }

    /// Returns the index of the instance.
    pub fn place(&mut self, mesh: Mesh, material: usize, position: DVec3) -> usize {
        self.model.meshes.push(ModelMesh::new(mesh, vec![material]));
        self.model
            .instances
            .push(ModelInstance::new(self.model.meshes.len() - 1, DAffine3::from_translation(position)));
        self.model.instances.len() - 1
    }

    /// A decal of four variants, turned at random, which the viewer offers too.
    pub fn decal_kind(
        &mut self,
        name: &str,
        look: Look,
        size: f32,
        change: impl FnOnce(&mut Decal<usize>),
    ) -> Decal<usize> {
        let mut decal = Decal::new(self.material(name, look), DVec3::ZERO, DQuat::IDENTITY, Vec3::new(size, size, 0.4));
        (decal.atlas, decal.random_turn, decal.random_size) = (UVec2::splat(2), 180.0, 0.35);
        change(&mut decal);
        self.model.decal_kinds.push(grainwork::DecalKind::new(name, decal));
        decal
    }

    pub fn stamp(&mut self, decal: Decal<usize>, position: DVec3, normal: Vec3) {
        let seed = Some(self.model.decals.len() as u32);
        self.model.decals.push(with(&decal.facing(position, normal), |it| it.seed = seed));
    }

    pub fn seen_from(mut self, eye: DVec3, target: DVec3, degrees: f64) -> Model {
        let camera = Camera::look_at(eye, target).expect("the points differ");
        self.model.cameras.push(with(&camera, |it| it.projection = Projection::Perspective(degrees)));
        self.model
    }
}

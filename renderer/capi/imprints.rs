//! Meshes and decals that are drawn into runtime textures.

use glam::{DAffine3, DVec3, Vec2};

use super::error::{gw_error, gw_result};
use super::input::{Out, choice, index_of, or, sized, transform};
use super::instances::gw_transform;
use super::material::{gw_material, gw_mesh};
use super::renderer::{gw_renderer, on};
use super::runtime_textures::{GW_MAX_RUNTIME_TEXTURES, gw_texture_name, names_in};
use crate::{DecalMode, Error, Imprint, ImprintId, ImprintShape, LayerBlend, MeshId, Result};

/// Names an imprint of one renderer. Zero is none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_imprint {
    pub id: u64,
}

/// A mesh or a level rectangle, as seen from above. It costs nothing once its pages are cached.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_imprint_desc {
    pub size: u32,
    /// Takes the opacity, the mask value and `into` as they are, also where they are zero.
    pub literal: bool,
    pub reserved: [u8; 7],
    /// A gw_decal_mode.
    pub mode: u32,
    /// Of this counts what does of a landscape's, and whether it is triplanar. Its alpha is the imprint's.
    pub material: gw_material,
    /// Such as a road. Its first UVs, its vertex colours and their alpha count. It needs no instance.
    pub mesh: gw_mesh,
    pub transform: gw_transform,
    /// Without a mesh: the rectangle's middle; its width and length, 1 if both are zero; and its turn about y in degrees.
    /// Unturned, the top of its image is toward -Z.
    pub position: [f64; 3],
    pub extent: [f32; 2],
    pub turn: f32,
    /// A higher one lies on top. Among equals, the one that was added later does.
    pub order: i32,
    /// 1 by default.
    pub opacity: f32,
    /// A gw_layer_blend, with its alpha as the mask, and as in gw_layer_desc its width; 0.2 by default.
    pub blend: u32,
    pub blend_width: f32,
    /// What it draws into a GW_RUNTIME_MASK, up to 1; 1 by default.
    pub mask_value: f32,
    /// The runtime textures into which it draws; "ground" if all are empty.
    pub into: [gw_texture_name; GW_MAX_RUNTIME_TEXTURES],
}

impl gw_imprint_desc {
    fn of(imprint: &Imprint, size: u32) -> Result<Self> {
        if imprint.into.len() > GW_MAX_RUNTIME_TEXTURES {
            let cause =
                format!("the imprint names {} runtime textures, for which `into` has no room", imprint.into.len());
            return Err(Error::LimitExceeded(cause));
        }
        let Imprint { shape, material, order, mode, opacity, blend, blend_width, mask_value, .. } = *imprint;
        let (mesh, world_from_mesh, position, extent, turn) = match shape {
            ImprintShape::Mesh(mesh, transform) => (mesh.to_bits(), transform, DVec3::ZERO, Vec2::ZERO, 0.0),
            ImprintShape::Decal { position, size: extent, turn } => (0, DAffine3::ZERO, position, extent, turn),
        };
        Ok(Self {
            size,
            literal: true,
            reserved: [0; _],
            mode: index_of(DecalMode::ALL, mode),
            material: material.into(),
            mesh: gw_mesh { id: mesh },
            transform: gw_transform { columns: world_from_mesh.to_cols_array() },
            position: position.into(),
            extent: extent.into(),
            turn,
            order,
            opacity,
            blend: index_of(LayerBlend::ALL, blend),
            blend_width,
            mask_value,
            into: std::array::from_fn(|index| gw_texture_name::of(imprint.into.get(index).copied())),
        })
    }

    fn imprint(&self) -> Result<Imprint> {
        let shape = match self.mesh.id {
            0 => ImprintShape::Decal {
                position: self.position.into(),
                size: or(self.extent.into(), Vec2::ONE, false),
                turn: self.turn,
            },
            id => ImprintShape::Mesh(MeshId::from_bits(id), transform(&self.transform.columns)),
        };
        let plain: Imprint = Imprint::new(shape, self.material.into());
        Ok(Imprint {
            shape,
            material: plain.material,
            into: or(names_in(&self.into)?, plain.into, self.literal),
            order: self.order,
            mode: choice(DecalMode::ALL, self.mode, "gw_decal_mode")?,
            opacity: or(self.opacity, plain.opacity, self.literal),
            blend: choice(LayerBlend::ALL, self.blend, "gw_layer_blend")?,
            blend_width: or(self.blend_width, plain.blend_width, false),
            mask_value: or(self.mask_value, plain.mask_value, self.literal),
        })
    }
}

/// It reads its mesh. A scene holds at most 16384.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_add_imprint(
    renderer: *mut gw_renderer,
    desc: *const gw_imprint_desc,
    imprint: *mut gw_imprint,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let out = Out::new(imprint, "imprint")?;
        host.renderer.add_imprint(&sized(desc, "desc")?.imprint()?).map(|id| out.set(gw_imprint { id: id.to_bits() }))
    })
}

/// Writes out what it is now, with `literal` set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_imprint(
    renderer: *mut gw_renderer,
    imprint: gw_imprint,
    desc: *mut gw_imprint_desc,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (out, size) = Out::sized(desc, "desc")?;
        gw_imprint_desc::of(host.renderer.imprint(ImprintId::from_bits(imprint.id))?, size).map(|it| out.set(it))
    })
}

/// Changes or moves it. The pages where it was and where it is are drawn again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_imprint(
    renderer: *mut gw_renderer,
    imprint: gw_imprint,
    desc: *const gw_imprint_desc,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        host.renderer.set_imprint(ImprintId::from_bits(imprint.id), &sized(desc, "desc")?.imprint()?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_remove_imprint(
    renderer: *mut gw_renderer,
    imprint: gw_imprint,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| host.renderer.remove_imprint(ImprintId::from_bits(imprint.id)))
}

//! Textures, materials and meshes in a renderer.

use glam::Affine2;

use super::deformation::{gw_displacement, gw_offset};
use super::error::{call, gw_error, gw_result};
use super::input::{Out, choice, index_of, object, or, sized_or_zero, slice};
use super::packs::{gw_baked_mesh, gw_baked_texture};
use super::renderer::{gw_renderer, on};
use super::runtime_textures::gw_ground_blend;
use super::techniques::{gw_detail, gw_hex_tiling, gw_parallax, gw_triplanar, gw_variation};
use crate::{
    AlphaMode, Filter, Layer, Map, Material, MaterialId, MeshId, NormalSpace, Renderer, Result, TextureId, Wrap,
};

/// Names a texture of one renderer. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct gw_texture {
    pub id: u64,
}

/// The same for a material.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_material {
    pub id: u64,
}

/// The same for a mesh.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_mesh {
    pub id: u64,
}

/// What lies outside the UVs from 0 to 1.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_wrap {
    GW_WRAP_REPEAT,
    GW_WRAP_MIRROR,
    GW_WRAP_CLAMP,
}

/// What a material's alpha does, as in glTF.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_alpha_mode {
    GW_ALPHA_OPAQUE,
    GW_ALPHA_MASK,
    GW_ALPHA_BLEND,
}

/// A texture, and how it lies on a surface. Without a texture, there is no map.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct gw_map {
    pub texture: gw_texture,
    /// From the mesh's UVs to the texture's: two axes and an offset. All zeros are the identity.
    pub transform: [f32; 6],
    /// A gw_wrap along U, and one along V.
    pub wrap: [u32; 2],
    /// 0 or 1.
    pub uv_set: u32,
    pub magnify_nearest: bool,
    pub minify_nearest: bool,
    pub nearest_mip: bool,
    /// Takes the transform as it is, also where it is all zeros.
    pub literal: bool,
}

/// glTF's metallic-roughness material, and the techniques that build on it. Colours are linear, and each map multiplies
/// its factor. Layers and shaders have calls of their own, such as gw_set_layers and gw_set_shader.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_material_desc {
    pub size: u32,
    /// Takes each factor as it is, also where that is zero.
    pub literal: bool,
    /// Leaves out back faces.
    pub single_sided: bool,
    /// Takes the base colour as the finished colour.
    pub unlit: bool,
    pub reserved: u8,
    /// 0.6 by default. This, the next two and the emissive colour are 1 by default where they have a map.
    pub base_color: [f32; 3],
    pub metallic: f32,
    /// 0.6 by default.
    pub roughness: f32,
    pub emissive: [f32; 3],
    /// This and the next three are 1 by default.
    pub specular: f32,
    pub specular_color: [f32; 3],
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    /// A gw_alpha_mode. Alpha is the opacity times that of the vertex colour and of the base colour's map, whose texture
    /// must have been baked with `has_alpha`.
    pub alpha_mode: u32,
    /// 1 by default.
    pub opacity: f32,
    /// The least alpha at which a masked surface is there, and at which a blended one casts a shadow; 0.5 by default.
    pub alpha_cutoff: f32,
    /// The share of light that comes through a double-sided surface that is masked or blended; 0.35 by default.
    pub translucency: f32,
    pub base_color_map: gw_map,
    pub normal_map: gw_map,
    /// Of GW_USAGE_DATA, these three take red, green and blue.
    pub occlusion_map: gw_map,
    pub roughness_map: gw_map,
    pub metallic_map: gw_map,
    pub emissive_map: gw_map,
    pub specular_map: gw_map,
    pub specular_color_map: gw_map,
    /// White is high. Parallax, displacement and blending by height read it.
    pub height_map: gw_map,
    /// Each of these five counts only if it is `enabled`.
    pub detail: gw_detail,
    pub triplanar: gw_triplanar,
    pub hex_tiling: gw_hex_tiling,
    pub parallax: gw_parallax,
    pub variation: gw_variation,
    /// The normal map's gw_normal_space. Outside tangent space, its texture is of GW_USAGE_DATA.
    pub normal_space: u32,
    /// These two count only if they are `enabled`, too. Their mesh should have been baked with `closes_seams`.
    pub displacement: gw_displacement,
    pub offset: gw_offset,
    /// Fades all its layers into the ground, if it is `enabled`.
    pub ground: gw_ground_blend,
}

impl From<MaterialId> for gw_material {
    fn from(id: MaterialId) -> Self {
        Self { id: id.to_bits() }
    }
}

impl From<gw_material> for MaterialId {
    fn from(material: gw_material) -> Self {
        Self::from_bits(material.id)
    }
}

impl gw_material {
    pub(super) fn unless_none(self) -> Option<MaterialId> {
        (self.id != 0).then(|| self.into())
    }
}

impl gw_map {
    pub(super) fn of(map: Option<Map>) -> Self {
        map.map_or_else(Self::default, |map| Self {
            texture: gw_texture { id: map.texture.to_bits() },
            transform: map.transform.to_cols_array(),
            wrap: map.wrap.map(|wrap| index_of(Wrap::ALL, wrap)),
            uv_set: map.uv_set,
            magnify_nearest: map.magnify == Filter::Nearest,
            minify_nearest: map.minify == Filter::Nearest,
            nearest_mip: map.mips == Filter::Nearest,
            literal: true,
        })
    }

    pub(super) fn map(&self) -> Result<Option<Map>> {
        let filter = |is_nearest: bool| if is_nearest { Filter::Nearest } else { Filter::Linear };
        let map = Map {
            texture: TextureId::from_bits(self.texture.id),
            uv_set: self.uv_set,
            transform: Affine2::from_cols_array(&or(self.transform, Affine2::IDENTITY.to_cols_array(), self.literal)),
            wrap: [choice(Wrap::ALL, self.wrap[0], "gw_wrap")?, choice(Wrap::ALL, self.wrap[1], "gw_wrap")?],
            magnify: filter(self.magnify_nearest),
            minify: filter(self.minify_nearest),
            mips: filter(self.nearest_mip),
        };
        Ok((self.texture.id != 0).then_some(map))
    }
}

impl gw_material_desc {
    pub(super) fn of(material: &Material, size: u32) -> Self {
        Self {
            size,
            literal: true,
            single_sided: !material.double_sided,
            unlit: material.unlit,
            reserved: 0,
            base_color: material.base_color.into(),
            metallic: material.metallic,
            roughness: material.roughness,
            emissive: material.emissive.into(),
            specular: material.specular,
            specular_color: material.specular_color.into(),
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            alpha_mode: index_of(AlphaMode::ALL, material.alpha_mode),
            opacity: material.opacity,
            alpha_cutoff: material.alpha_cutoff,
            translucency: material.translucency,
            base_color_map: gw_map::of(material.base_color_map),
            normal_map: gw_map::of(material.normal_map),
            occlusion_map: gw_map::of(material.occlusion_map),
            roughness_map: gw_map::of(material.roughness_map),
            metallic_map: gw_map::of(material.metallic_map),
            emissive_map: gw_map::of(material.emissive_map),
            specular_map: gw_map::of(material.specular_map),
            specular_color_map: gw_map::of(material.specular_color_map),
            height_map: gw_map::of(material.height_map),
            detail: gw_detail::of(material.detail.clone()),
            triplanar: gw_triplanar::of(material.triplanar),
            hex_tiling: gw_hex_tiling::of(material.hex_tiling),
            parallax: gw_parallax::of(material.parallax),
            variation: gw_variation::of(material.variation),
            normal_space: index_of(NormalSpace::ALL, material.normal_space),
            displacement: gw_displacement::of(material.displacement),
            offset: gw_offset::of(material.offset.clone()),
            ground: gw_ground_blend::of(material.ground),
        }
    }
}

pub(super) fn material_of(desc: *const gw_material_desc, layers: Vec<Layer>) -> Result<Material> {
    let (desc, plain) = (sized_or_zero(desc, "desc")?, Material::<TextureId>::default());
    let beside = |map: &gw_map, plain: f32| if map.texture.id != 0 { 1.0 } else { plain };
    let (factor, color) = (
        |value: f32, plain: f32| or(value, plain, desc.literal),
        |value: [f32; 3], plain: f32| or(value, [plain; 3], desc.literal).into(),
    );
    Ok(Material {
        base_color: color(desc.base_color, beside(&desc.base_color_map, plain.base_color.x)),
        metallic: factor(desc.metallic, beside(&desc.metallic_map, plain.metallic)),
        roughness: factor(desc.roughness, beside(&desc.roughness_map, plain.roughness)),
        emissive: color(desc.emissive, beside(&desc.emissive_map, plain.emissive.x)),
        specular: factor(desc.specular, plain.specular),
        specular_color: color(desc.specular_color, plain.specular_color.x),
        normal_scale: factor(desc.normal_scale, plain.normal_scale),
        occlusion_strength: factor(desc.occlusion_strength, plain.occlusion_strength),
        double_sided: !desc.single_sided,
        unlit: desc.unlit,
        alpha_mode: choice(AlphaMode::ALL, desc.alpha_mode, "gw_alpha_mode")?,
        opacity: factor(desc.opacity, plain.opacity),
        alpha_cutoff: factor(desc.alpha_cutoff, plain.alpha_cutoff),
        translucency: factor(desc.translucency, plain.translucency),
        base_color_map: desc.base_color_map.map()?,
        normal_map: desc.normal_map.map()?,
        occlusion_map: desc.occlusion_map.map()?,
        roughness_map: desc.roughness_map.map()?,
        metallic_map: desc.metallic_map.map()?,
        emissive_map: desc.emissive_map.map()?,
        specular_map: desc.specular_map.map()?,
        specular_color_map: desc.specular_color_map.map()?,
        height_map: desc.height_map.map()?,
        normal_space: choice(NormalSpace::ALL, desc.normal_space, "gw_normal_space")?,
        triplanar: desc.triplanar.triplanar()?,
        hex_tiling: desc.hex_tiling.hex_tiling(),
        parallax: desc.parallax.parallax()?,
        detail: desc.detail.detail()?,
        variation: desc.variation.variation(),
        displacement: desc.displacement.displacement(),
        offset: desc.offset.offset()?,
        ground: desc.ground.ground_blend()?,
        shader: None,
        layers,
    })
}

/// Writes out the defaults, also of the techniques, and sets `literal`, so that any factor can then be set to zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_material_defaults(desc: *mut gw_material_desc, error: *mut gw_error) -> gw_result {
    call(error, || {
        let (out, size) = Out::sized(desc, "desc")?;
        out.set(gw_material_desc::of(&Material::default(), size));
        Ok(())
    })
}

/// Reads only its smallest mips, and streams the rest. With `resident`, it reads and keeps all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_add_texture(
    renderer: *mut gw_renderer,
    baked: *const gw_baked_texture,
    resident: bool,
    texture: *mut gw_texture,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (out, add) = (
            Out::new(texture, "texture")?,
            if resident { Renderer::add_resident_texture } else { Renderer::add_texture },
        );
        add(&mut host.renderer, &object(baked, "baked")?.0).map(|id| out.set(gw_texture { id: id.to_bits() }))
    })
}

/// No material may use it any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_remove_texture(
    renderer: *mut gw_renderer,
    texture: gw_texture,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| host.renderer.remove_texture(TextureId::from_bits(texture.id)))
}

/// `desc` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_add_material(
    renderer: *mut gw_renderer,
    desc: *const gw_material_desc,
    material: *mut gw_material,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let out = Out::new(material, "material")?;
        host.renderer.add_material(&material_of(desc, Vec::new())?).map(|id| out.set(id.into()))
    })
}

/// Adds a material with its parent's layers and shader. It follows the parent in each field in which they are equal now.
/// So `desc` is best the parent's own with a few changes, or null for none. Each map and each technique counts as one
/// field, and so do the layers and the shader. A field that is changed later is the instance's own, until it is set to
/// the parent's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_add_material_instance(
    renderer: *mut gw_renderer,
    parent: gw_material,
    desc: *const gw_material_desc,
    material: *mut gw_material,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (out, inherited) = (Out::new(material, "material")?, host.renderer.material(parent.into())?.clone());
        let own = if desc.is_null() {
            inherited
        } else {
            Material { shader: inherited.shader, ..material_of(desc, inherited.layers)? }
        };
        host.renderer.add_material_instance(parent.into(), &own).map(|id| out.set(id.into()))
    })
}

/// Makes a material an instance of another, or with zero of none. It keeps its values. A cycle is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_material_parent(
    renderer: *mut gw_renderer,
    material: gw_material,
    parent: gw_material,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| host.renderer.set_material_parent(material.into(), parent.unless_none()))
}

/// Zero for one that is no instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_material_parent(
    renderer: *mut gw_renderer,
    material: gw_material,
    parent: *mut gw_material,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let found = host.renderer.material_parent(material.into())?;
        Out::new(parent, "parent").map(|out| out.set(found.map_or(gw_material { id: 0 }, Into::into)))
    })
}

/// Writes out what it is now, with `literal` set, so that a part of it can be changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_material(
    renderer: *mut gw_renderer,
    material: gw_material,
    desc: *mut gw_material_desc,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (out, size) = Out::sized(desc, "desc")?;
        host.renderer.material(material.into()).map(|it| out.set(gw_material_desc::of(it, size)))
    })
}

/// Changes all but its layers and its shader, wherever it is used and in its instances. Changing numbers never
/// compiles a pipeline.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_material(
    renderer: *mut gw_renderer,
    material: gw_material,
    desc: *const gw_material_desc,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let Material { layers, shader, .. } = host.renderer.material(material.into())?.clone();
        host.renderer.set_material(material.into(), &Material { shader, ..material_of(desc, layers)? })
    })
}

/// No mesh, instance, list, living decal, landscape, imprint or material instance may use it any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_remove_material(
    renderer: *mut gw_renderer,
    material: gw_material,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| host.renderer.remove_material(material.into()))
}

/// With a material for each of its slots. It reads only its root, and streams the rest, unless it is `resident`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_add_mesh(
    renderer: *mut gw_renderer,
    baked: *const gw_baked_mesh,
    materials: *const gw_material,
    material_count: usize,
    resident: bool,
    mesh: *mut gw_mesh,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (out, add) =
            (Out::new(mesh, "mesh")?, if resident { Renderer::add_resident_mesh } else { Renderer::add_mesh });
        let slots = Vec::from_iter(
            slice(materials, material_count, "materials")?.iter().map(|&material| MaterialId::from(material)),
        );
        add(&mut host.renderer, &object(baked, "baked")?.0, &slots).map(|id| out.set(gw_mesh { id: id.to_bits() }))
    })
}

/// It may have no instances left.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_remove_mesh(renderer: *mut gw_renderer, mesh: gw_mesh, error: *mut gw_error) -> gw_result {
    on(renderer, error, |host| host.renderer.remove_mesh(MeshId::from_bits(mesh.id)))
}

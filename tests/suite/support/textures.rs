//! Textures that the tests make for themselves, and a square to put them on.

use grainwork::glam::{DAffine3, UVec2, Vec2, Vec3, Vec4};
use grainwork::{
    BakedTexture, Camera, ImageSource, Map, Material, MaterialId, Mesh, Paging, PixelFormat, Projection, Settings,
    Show, TexelRegion, Texture, TextureId, TextureUsage, bake_texture,
};

use super::shapes::{baked, square};
use super::stage::{Stage, camera, depth_settings, with};

fn texels<T>(size: UVec2, texel: impl Fn(UVec2) -> T) -> impl Iterator<Item = T> {
    (0..size.element_product()).map(move |index| texel(UVec2::new(index % size.x, index / size.x)))
}

pub fn image(size: UVec2, texel: impl Fn(UVec2) -> [u8; 4]) -> ImageSource {
    ImageSource::Rgba8(size, texels(size, texel).collect())
}

pub fn png(size: UVec2, texel: impl Fn(UVec2) -> [u8; 3]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&Vec::from_iter(texels(size, texel).flatten())).unwrap();
    bytes
}

pub fn texture(side: u32, usage: TextureUsage, texel: impl Fn(UVec2) -> [u8; 4]) -> BakedTexture {
    bake_texture(&Texture::new(image(UVec2::splat(side), texel), usage), Paging::default()).unwrap()
}

/// `value` is given a level, a texel of it, and the UV of that texel's middle.
pub fn generated(
    side: u32,
    usage: TextureUsage,
    paging: Paging,
    value: impl Fn(u32, UVec2, Vec2) -> Vec3 + Send + Sync + 'static,
) -> BakedTexture {
    let fill = move |TexelRegion { level, level_size, corner, size, .. }, out: &mut [[f32; 4]]| {
        let wrapped = |at: UVec2| (corner + at.as_ivec2()).rem_euclid(level_size.as_ivec2()).as_uvec2();
        for (out, at) in out.iter_mut().zip(texels(size, wrapped)) {
            *out = value(level, at, (at.as_vec2() + 0.5) / level_size.as_vec2()).extend(1.0).into();
        }
    };
    BakedTexture::generated(UVec2::splat(side), usage, paging, fill).unwrap()
}

/// The [`square`], with UVs from 0 at its top left to 1.
pub fn canvas() -> Mesh {
    with(&square(1), |mesh| {
        mesh.uvs[0] = mesh.positions.iter().map(|at| Vec2::new(1.0 + at.x, 1.0 - at.y) / 2.0).collect()
    })
}

/// Has the canvas fill a square picture exactly.
pub fn head_on() -> Camera {
    with(&camera([0.0, 0.0, 1.0], [0.0; 3]), |camera| camera.projection = Projection::Orthographic(2.0))
}

/// The UV at a pixel of that picture.
pub fn uv_at(pixel: usize, side: u32) -> Vec2 {
    (UVec2::new(pixel as u32 % side, pixel as u32 / side).as_vec2() + 0.5) / side as f32
}

/// In bytes, so that colours show as they are stored.
pub fn shown(show: Show, side: u32) -> Settings {
    with(&depth_settings(side, side, 0.0), |settings| (settings.show, settings.format) = (show, PixelFormat::Rgba8))
}

/// Every factor is 1.
pub fn white(change: impl FnOnce(&mut Material)) -> Material {
    with(&Material::default(), |material| {
        (material.base_color, material.roughness, material.metallic) = (Vec3::ONE, 1.0, 1.0);
        change(material);
    })
}

pub fn colored(texture: TextureId) -> Material {
    white(|material| material.base_color_map = Some(Map::new(texture)))
}

#[track_caller]
pub fn assert_near(pixel: Vec4, wanted: Vec3, bytes: f32) {
    assert!(pixel.abs_diff_eq(wanted.extend(1.0), bytes / 255.0), "{:.1} for {:.1}", pixel * 255.0, wanted * 255.0);
}

impl Stage {
    pub fn add_texture(&mut self, texture: &BakedTexture) -> TextureId {
        self.renderer.add_texture(texture).unwrap()
    }

    pub fn hang(&mut self, mesh: &Mesh, material: &Material, transform: DAffine3) -> MaterialId {
        let material = self.renderer.add_material(material).unwrap();
        let mesh = self.renderer.add_resident_mesh(&baked(mesh), &[material]).unwrap();
        self.place(mesh, transform);
        material
    }

    /// With the canvas in this colour.
    pub fn painted(texture: &BakedTexture) -> Self {
        let mut stage = Self::new();
        let material = colored(stage.add_texture(texture));
        stage.hang(&canvas(), &material, DAffine3::IDENTITY);
        stage
    }
}

//! A material's own GLSL.

use std::ffi::c_char;

use super::error::{gw_error, gw_result};
use super::input::{Out, invalid, sized, sized_array, text};
use super::material::{gw_map, gw_material};
use super::renderer::{gw_renderer, on};
use crate::{Material, Result, Shader};

/// What a material gives one of its shader's uniforms: a map, or else numbers. With neither, it has its default.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_uniform {
    pub size: u32,
    /// As many as the uniform has components. A `bool` is 0 or 1.
    pub value_count: u32,
    pub name: *const c_char,
    pub values: [f32; 4],
    pub map: gw_map,
}

/// GLSL with a `surface` function, an `opacity` function, an `offset` function or several (docs/reference/shaders.md).
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_shader_desc {
    pub size: u32,
    pub uniform_count: u32,
    /// That of its file, for messages. It may be null.
    pub name: *const c_char,
    /// It cannot `#include` anything.
    pub source: *const c_char,
    pub uniforms: *const gw_uniform,
}

fn required<'a>(first: *const c_char, name: &str) -> Result<&'a str> {
    text(first, name)?.map_or_else(|| invalid(format!("{name} is null")), Ok)
}

fn set_uniforms(shader: &mut Shader, uniforms: *const gw_uniform, count: usize) -> Result<()> {
    let mut set = |uniform: gw_uniform| {
        let name = required(uniform.name, "a uniform's name")?;
        let Some(values) = uniform.values.get(..uniform.value_count as usize) else {
            return invalid(format!("a uniform has at most 4 values, not {}", uniform.value_count));
        };
        shader.parameters.remove(name);
        shader.maps.remove(name);
        shader.parameters.extend((!values.is_empty()).then(|| (name.into(), values.into())));
        uniform.map.map().map(|map| shader.maps.extend(map.map(|map| (name.into(), map))))
    };
    let mut uniforms = sized_array(uniforms, count, "uniforms")?.enumerate();
    uniforms.try_for_each(|(index, uniform)| uniform.and_then(&mut set).map_err(|error| error.at_entry(index)))
}

/// Gives a material a shader, or with null takes it away. One that does not compile is a GW_ERROR_BAD_FILE with its
/// name and line, and the material keeps the one that it had. The runtime-only library gives GW_ERROR_UNSUPPORTED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_shader(
    renderer: *mut gw_renderer,
    material: gw_material,
    desc: *const gw_shader_desc,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let shader_of = |desc: gw_shader_desc| {
            let mut shader =
                Shader::new(text(desc.name, "name")?.unwrap_or("shader"), required(desc.source, "source")?);
            set_uniforms(&mut shader, desc.uniforms, desc.uniform_count as usize).map(|()| shader)
        };
        let shader = (!desc.is_null()).then(|| shader_of(sized(desc, "desc")?)).transpose()?;
        let changed = Material { shader, ..host.renderer.material(material.into())?.clone() };
        host.renderer.set_material(material.into(), &changed)
    })
}

/// Changes these uniforms of a material's shader, and keeps the others. Changing numbers never compiles anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_uniforms(
    renderer: *mut gw_renderer,
    material: gw_material,
    uniforms: *const gw_uniform,
    count: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let mut changed = host.renderer.material(material.into())?.clone();
        let Some(shader) = &mut changed.shader else { return invalid("the material has no shader") };
        set_uniforms(shader, uniforms, count)?;
        host.renderer.set_material(material.into(), &changed)
    })
}

/// Writes out what a material gives the uniform with this name, which may be nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_uniform(
    renderer: *mut gw_renderer,
    material: gw_material,
    name: *const c_char,
    uniform: *mut gw_uniform,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let ((out, size), key) = (Out::sized(uniform, "uniform")?, required(name, "name")?);
        let Some(shader) = &host.renderer.material(material.into())?.shader else {
            return invalid("the material has no shader");
        };
        let (given, map) = (shader.parameters.get(key).map_or(&[][..], Vec::as_slice), shader.maps.get(key));
        let values = std::array::from_fn(|index| given.get(index).copied().unwrap_or_default());
        out.set(gw_uniform { size, value_count: given.len() as u32, name, values, map: gw_map::of(map.copied()) });
        Ok(())
    })
}

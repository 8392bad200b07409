//! A material's `shader`: its file, and values for the uniforms that the file declares.

use std::rc::Rc;

use super::{Context, maps};
use crate::glsl::{Kind, Uniform};
use crate::import::draft::Draft;
use crate::import::fault::Parsed;
use crate::import::scene_file::value::{Value, number, unknown};
use crate::import::shader_file::ShaderFile;
use crate::{Alpha, Error, Shader, TextureUsage};

/// A path alone, `false`, or a table. One without a path adjusts the shader that is inherited.
pub(super) fn read(value: Value, draft: &mut Draft, context: &Context) -> Parsed<()> {
    if maps::is_false(value) {
        (draft.material.shader, draft.shader_file) = (None, None);
        return Ok(());
    }
    if !value.is_table() {
        return open(value, draft, context);
    }
    let table = value.table(&["path", "parameters", "maps"])?;
    if maps::replaces(value) || draft.shader_file.is_none() {
        open(table.require("path")?, draft, context)?;
    }
    let (Some(shader), Some(file)) = (&mut draft.material.shader, &draft.shader_file) else { return Ok(()) };
    for entry in table.read("parameters", Value::entries)?.unwrap_or_default() {
        shader.parameters.insert(entry.key.into(), parameter(entry, declared(entry, file, false)?)?);
    }
    for entry in table.read("maps", Value::entries)?.unwrap_or_default() {
        let kind = match declared(entry, file, true)?.kind {
            Kind::Map([TextureUsage::Color]) => maps::Kind::Color,
            Kind::Map([TextureUsage::Data]) => maps::Kind::Data,
            Kind::Map([TextureUsage::Normal]) => maps::Kind::Normal,
            _ => maps::Kind::Height,
        };
        let mut map = shader.maps.remove(entry.key);
        maps::change(&mut map, entry, kind, context.folder)?;
        map.iter_mut().filter(|_| kind == maps::Kind::Color).for_each(|map| map.texture.alpha = Alpha::Blend);
        shader.maps.extend(map.map(|map| (entry.key.into(), map)));
    }
    Ok(())
}

/// Whether it suits the rest of the material, once all its `entries` are read.
pub(super) fn check(entries: &[Value], draft: &Draft) -> Parsed<()> {
    let blamed = entries.iter().find(|entry| ["shader", "offset"].contains(&entry.key));
    let Some((entry, file)) = blamed.zip(draft.shader_file.as_ref()) else { return Ok(()) };
    file.code.functions_for(&draft.material).map(drop).map_err(|error| entry.fault(error.to_string()))
}

/// Each file is compiled once, however many materials name it.
fn open(path: Value, draft: &mut Draft, context: &Context) -> Parsed<()> {
    let (name, mut files) = (path.path()?, context.shader_files.borrow_mut());
    if !files.contains_key(&name) {
        let file = ShaderFile::read(context.folder, &name).map_err(|error| match error {
            Error::BadFile { .. } => error.into(),
            error => path.fault(error.to_string()),
        })?;
        files.insert(name.clone(), Rc::new(file));
    }
    draft.shader_file = Some(files[&name].clone());
    draft.material.shader = Some(Shader::new(&name, &files[&name].source));
    Ok(())
}

fn declared<'a>(entry: Value, file: &'a ShaderFile, is_map: bool) -> Parsed<&'a Uniform> {
    let [kind, other] = if is_map { ["map", "parameters"] } else { ["parameter", "maps"] };
    let alike = file.code.uniforms.iter().filter(|uniform| uniform.kind.is_map() == is_map);
    file.code.uniform(entry.key, is_map).map_err(|error| {
        entry.fault(match file.code.uniform(entry.key, !is_map) {
            Ok(_) => format!("'{}' belongs under '{other}'", entry.key),
            Err(_) if alike.clone().next().is_none() => error.to_string(),
            Err(_) => unknown(kind, entry.key, alike.map(|uniform| uniform.name.as_str())),
        })
    })
}

fn parameter(entry: Value, uniform: &Uniform) -> Parsed<Vec<f32>> {
    let values = match uniform.kind {
        Kind::Bool => vec![entry.switch()?.into()],
        Kind::Float(2) => entry.list::<_, 2>(number)?.into(),
        Kind::Float(3) => entry.color()?.to_array().into(),
        Kind::Float(4) if entry.text().is_ok() => entry.color()?.extend(1.0).to_array().into(),
        Kind::Float(4) => entry.list::<_, 4>(number)?.into(),
        _ => vec![number(entry)?],
    };
    if values.iter().any(|value| !value.is_finite()) {
        return Err(entry.fault(format!("'{}' must be finite as a 32-bit float", entry.key)));
    }
    uniform.word(&values).map(|_| values).map_err(|error| entry.fault(error.to_string()))
}

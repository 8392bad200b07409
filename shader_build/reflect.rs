//! A module's bindings and block layouts, from spirv-reflect.
//!
//! This goes through its `ffi` module, because its safe wrappers build slices from null pointers.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};

use spirv_reflect::ffi;

use crate::Result;
use crate::spirv::Module;
use crate::words::{DECORATION_NON_READABLE, DECORATION_NON_WRITABLE};

/// A member of a block or a struct.
pub struct Member {
    pub name: String,
    pub offset: u32,
    /// The Rust type with the same layout.
    pub rust_type: String,
    pub members: Vec<Member>,
}

/// A descriptor that a module declares.
pub struct Binding {
    /// The block's name, or the image's.
    pub name: String,
    pub number: u32,
    /// The name of a `gpu::BindingKind`.
    pub kind: &'static str,
    pub is_used: bool,
    pub reads: bool,
    pub writes: bool,
    pub members: Vec<Member>,
}

pub struct Reflection {
    pub bindings: Vec<Binding>,
    pub push_constants: Vec<Member>,
}

pub fn reflect(module: &Module) -> Result<Reflection> {
    let words = module.declarations_for_reflection();
    let mut reflected = ffi::SpvReflectShaderModule::default();
    // SAFETY: the size and the pointer describe `words`, which the call copies.
    let result = unsafe { ffi::spvReflectCreateShaderModule(words.len() * 4, words.as_ptr().cast(), &mut reflected) };
    if result != ffi::SpvReflectResult_SPV_REFLECT_RESULT_SUCCESS {
        return Err(format!("spirv-reflect failed with code {result}").into());
    }
    // SAFETY: the module was just created, and is destroyed only after all of it has been copied out.
    unsafe {
        let reflection = copy_out(module, &reflected);
        ffi::spvReflectDestroyShaderModule(&mut reflected);
        reflection
    }
}

/// # Safety
/// `reflected` must be a live module, so that every pointer in it is null or valid.
unsafe fn copy_out(module: &Module, reflected: &ffi::SpvReflectShaderModule) -> Result<Reflection> {
    let used = module.used_variables();
    let mut reflection = Reflection { bindings: Vec::new(), push_constants: Vec::new() };
    // SAFETY: each pointer comes with its own count, from the live module.
    unsafe {
        for binding in slice(reflected.descriptor_bindings, reflected.descriptor_binding_count) {
            let description = &*binding.type_description;
            let kind = match binding.descriptor_type {
                ffi::SpvReflectDescriptorType_SPV_REFLECT_DESCRIPTOR_TYPE_STORAGE_BUFFER => "Buffer",
                ffi::SpvReflectDescriptorType_SPV_REFLECT_DESCRIPTOR_TYPE_UNIFORM_BUFFER => "UniformBuffer",
                ffi::SpvReflectDescriptorType_SPV_REFLECT_DESCRIPTOR_TYPE_STORAGE_IMAGE => "StorageImage",
                ffi::SpvReflectDescriptorType_SPV_REFLECT_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER => "SampledImage",
                _ => return Err(format!("{} is no buffer, image or sampler", text(binding.name)).into()),
            };
            reflection.bindings.push(Binding {
                name: text(if kind.ends_with("Buffer") { description.type_name } else { binding.name }),
                number: binding.binding,
                kind,
                is_used: used.contains(&binding.spirv_id),
                reads: !module.is_decorated(binding.spirv_id, description.id, DECORATION_NON_READABLE),
                writes: ["Buffer", "StorageImage"].contains(&kind)
                    && !module.is_decorated(binding.spirv_id, description.id, DECORATION_NON_WRITABLE),
                members: members(&binding.block),
            });
        }
        for block in slice(reflected.push_constant_blocks, reflected.push_constant_block_count) {
            reflection.push_constants.extend(members(block));
        }
    }
    Ok(reflection)
}

/// # Safety
/// `block` must belong to a live module.
unsafe fn members(block: &ffi::SpvReflectBlockVariable) -> Vec<Member> {
    // SAFETY: each pointer comes with its own count, from the live module.
    unsafe {
        slice(block.members, block.member_count)
            .iter()
            .map(|member| {
                let description = &*member.type_description;
                Member {
                    name: text(member.name),
                    offset: member.offset,
                    rust_type: rust_type(description, &text(description.type_name)),
                    members: members(member),
                }
            })
            .collect()
    }
}

fn rust_type(description: &ffi::SpvReflectTypeDescription, struct_name: &str) -> String {
    let has = |flag: ffi::SpvReflectTypeFlagBits| description.type_flags & flag as ffi::SpvReflectTypeFlags != 0;
    let ffi::SpvReflectTypeDescription_Traits { numeric, array, .. } = &description.traits;
    let (scalar, vector) =
        match (has(ffi::SpvReflectTypeFlagBits_SPV_REFLECT_TYPE_FLAG_FLOAT), numeric.scalar.signedness) {
            (true, _) => ("f", "Vec"),
            (false, 0) => ("u", "UVec"),
            (false, _) => ("i", "IVec"),
        };
    let element = if !struct_name.is_empty() {
        format!("crate::shaders::{struct_name}")
    } else if has(ffi::SpvReflectTypeFlagBits_SPV_REFLECT_TYPE_FLAG_MATRIX) {
        format!("glam::Mat{}", numeric.matrix.column_count)
    } else if has(ffi::SpvReflectTypeFlagBits_SPV_REFLECT_TYPE_FLAG_VECTOR) {
        format!("glam::{vector}{}", numeric.vector.component_count)
    } else {
        format!("{scalar}{}", numeric.scalar.width)
    };
    array.dims[..array.dims_count as usize]
        .iter()
        .rev()
        .fold(element, |element, length| format!("[{element}; {length}]"))
}

/// # Safety
/// `first` must be null, or point to `count` elements that outlive the result.
unsafe fn slice<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller's promise.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

/// # Safety
/// `first` must be null, or point to a C string.
unsafe fn text(first: *const c_char) -> String {
    // SAFETY: the caller's promise.
    if first.is_null() { String::new() } else { unsafe { CStr::from_ptr(first) }.to_string_lossy().into_owned() }
}

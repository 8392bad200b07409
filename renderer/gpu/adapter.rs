//! What each GPU offers, what Grainwork needs of one, and the choice among them.

use std::ffi::CStr;

use ash::{ext, vk};

use super::During;
use super::instance::{DRIVER_ADVICE, Instance};
use crate::shaders::GUARD_BAND;
use crate::{Error, Result};

/// The most storage and uniform buffers that one of our shaders binds, with a little to spare.
const STORAGE_BUFFERS_NEEDED: u32 = 32;

/// A GPU, or a driver that runs on the CPU.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its place in the list that [`devices`] returns.
    pub index: usize,
    /// Its name.
    pub name: String,
    /// `discrete`, `integrated`, `virtual`, `cpu` or `other`.
    pub kind: &'static str,
    /// The driver's name and version.
    pub driver: String,
    /// The highest Vulkan version that it supports.
    pub vulkan_version: String,
    /// The size of its largest device-local heap.
    pub memory_bytes: u64,
    /// The threads in a subgroup.
    pub subgroup_size: u32,
    /// Whether it has mesh shaders. Without them, indirect draws take their place.
    pub mesh_shaders: bool,
    /// Whether it has sparse residency for buffers and 2D images.
    pub sparse_residency: bool,
    /// Whether it has a queue for transfers alone.
    pub transfer_queue: bool,
    /// What it lacks of what Grainwork needs. It can be used only if this is empty.
    pub missing: Vec<String>,
}

/// Lists every Vulkan device, also those that cannot be used.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(Adapter::all(&Instance::new(false, &[])?)?.into_iter().map(|adapter| adapter.info).collect())
}

/// The feature structs that hold something we need.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
}

impl Features {
    /// Each feature that is needed, under its name in the specification. This one list is checked and enabled.
    pub fn required(&mut self) -> [(&'static str, &mut vk::Bool32); 13] {
        [
            ("robustBufferAccess", &mut self.core.robust_buffer_access),
            ("shaderInt64", &mut self.core.shader_int64),
            ("fragmentStoresAndAtomics", &mut self.core.fragment_stores_and_atomics),
            ("shaderStorageImageWriteWithoutFormat", &mut self.core.shader_storage_image_write_without_format),
            ("samplerAnisotropy", &mut self.core.sampler_anisotropy),
            ("textureCompressionBC", &mut self.core.texture_compression_bc),
            ("shaderDrawParameters", &mut self.v11.shader_draw_parameters),
            ("shaderBufferInt64Atomics", &mut self.v12.shader_buffer_int64_atomics),
            ("scalarBlockLayout", &mut self.v12.scalar_block_layout),
            ("timelineSemaphore", &mut self.v12.timeline_semaphore),
            ("synchronization2", &mut self.v13.synchronization2),
            ("dynamicRendering", &mut self.v13.dynamic_rendering),
            ("maintenance4", &mut self.v13.maintenance4),
        ]
    }
}

/// A physical device, and all that was asked of it.
pub struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub limits: vk::PhysicalDeviceLimits,
    /// The largest buffer that can be both allocated and bound whole.
    pub largest_buffer: u64,
    pub largest_allocation: u64,
    /// A family that can draw, dispatch and take timestamps.
    pub queue_family: u32,
    pub families: Vec<vk::QueueFamilyProperties>,
    /// A family for transfers alone.
    pub transfer_family: Option<u32>,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    /// What this process can expect of the largest device-local heap. Memory shared with the CPU so counts once.
    pub memory_budget: u64,
}

impl Adapter {
    pub fn main_family(&self) -> &vk::QueueFamilyProperties {
        &self.families[self.queue_family as usize]
    }

    fn all(instance: &Instance) -> Result<Vec<Self>> {
        // SAFETY: a query of a live instance.
        let handles = match unsafe { instance.raw.enumerate_physical_devices() } {
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other.during("vkEnumeratePhysicalDevices")?,
        };
        if handles.is_empty() {
            return Err(Error::Unsupported(format!("no Vulkan driver found a device. {DRIVER_ADVICE}")));
        }
        handles.into_iter().enumerate().map(|(index, raw)| Self::query(&instance.raw, raw, index)).collect()
    }

    /// The device that `wanted` names by index or by part of its name, or else the fastest kind that can be used.
    pub fn choose(instance: &Instance, wanted: Option<&str>) -> Result<Self> {
        let mut adapters = Self::all(instance)?;
        let infos: Vec<DeviceInfo> = adapters.iter().map(|adapter| adapter.info.clone()).collect();
        Ok(adapters.swap_remove(choose_index(&infos, wanted)?))
    }

    pub(super) fn query(instance: &ash::Instance, raw: vk::PhysicalDevice, index: usize) -> Result<Self> {
        // SAFETY: queries of a device that this instance listed.
        let (mut properties, memory, families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_memory_properties(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance.enumerate_device_extension_properties(raw).during("vkEnumerateDeviceExtensionProperties")?,
            )
        };
        let has_extension = |name: &CStr| extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
        let mut features = Features::default();
        let mut budgets = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
        let mut v11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Properties::default();
        // RenderDoc, which marks the UUID, calls a device 1.2 if it cannot replay buffer addresses. We use none, and a
        // device that really is 1.2 still lacks the features of 1.3.
        if properties.pipeline_cache_uuid.starts_with(b"rdoc") && properties.api_version >= vk::API_VERSION_1_2 {
            properties.api_version = properties.api_version.max(vk::API_VERSION_1_3);
        }
        let version = properties.api_version;
        if version >= vk::API_VERSION_1_3 {
            let mut all_features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut features.v11)
                .push_next(&mut features.v12)
                .push_next(&mut features.v13);
            if has_extension(ext::mesh_shader::NAME) {
                all_features = all_features.push_next(&mut mesh);
            }
            let mut all_properties = vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v12);
            let mut all_memory = vk::PhysicalDeviceMemoryProperties2::default();
            if has_extension(ext::memory_budget::NAME) {
                all_memory = all_memory.push_next(&mut budgets);
            }
            // SAFETY: each chained struct belongs to a version or an extension that the device has.
            unsafe {
                instance.get_physical_device_features2(raw, &mut all_features);
                instance.get_physical_device_properties2(raw, &mut all_properties);
                instance.get_physical_device_memory_properties2(raw, &mut all_memory);
            }
            features.core = all_features.features;
        }

        let working = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family =
            families.iter().position(|family| family.queue_flags.contains(working) && family.timestamp_valid_bits > 0);
        let text = |name: std::result::Result<&CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
        let heaps = memory.memory_heaps_as_slice().iter().zip(budgets.heap_budget);
        let local_heaps = heaps.filter(|(heap, _)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let (memory_bytes, budget) = local_heaps.map(|(heap, budget)| (heap.size, budget)).max().unwrap_or_default();
        let transfer_family = families
            .iter()
            .position(|family| family.queue_flags & (working | vk::QueueFlags::TRANSFER) == vk::QueueFlags::TRANSFER);
        let core = features.core;
        let info = DeviceInfo {
            index,
            name: text(properties.device_name_as_c_str()),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => "discrete",
                vk::PhysicalDeviceType::INTEGRATED_GPU => "integrated",
                vk::PhysicalDeviceType::VIRTUAL_GPU => "virtual",
                vk::PhysicalDeviceType::CPU => "cpu",
                _ => "other",
            },
            driver: format!("{} {}", text(v12.driver_name_as_c_str()), text(v12.driver_info_as_c_str()))
                .trim()
                .to_owned(),
            vulkan_version: [vk::api_version_major, vk::api_version_minor, vk::api_version_patch]
                .map(|part| part(version).to_string())
                .join("."),
            memory_bytes,
            subgroup_size: v11.subgroup_size,
            mesh_shaders: mesh.mesh_shader == vk::TRUE,
            sparse_residency: core.sparse_binding & core.sparse_residency_buffer & core.sparse_residency_image2_d
                == vk::TRUE
                && family.is_some_and(|family| families[family].queue_flags.contains(vk::QueueFlags::SPARSE_BINDING)),
            transfer_queue: transfer_family.is_some(),
            missing: find_missing(&properties, &mut features, v11.subgroup_supported_operations, family.is_some()),
        };
        Ok(Self {
            raw,
            info,
            limits: properties.limits,
            largest_buffer: v11.max_memory_allocation_size.min(properties.limits.max_storage_buffer_range.into())
                & !0xffff,
            largest_allocation: v11.max_memory_allocation_size.min(4 << 30),
            queue_family: family.unwrap_or(0) as u32,
            families,
            transfer_family: transfer_family.map(|family| family as u32),
            memory,
            memory_budget: if budget > 0 { budget } else { memory_bytes },
        })
    }
}

fn find_missing(
    properties: &vk::PhysicalDeviceProperties,
    features: &mut Features,
    subgroups: vk::SubgroupFeatureFlags,
    has_queue: bool,
) -> Vec<String> {
    if properties.api_version < vk::API_VERSION_1_3 {
        return vec!["Vulkan 1.3".to_owned()];
    }
    let limits = &properties.limits;
    let others = [
        ("a graphics and compute queue with timestamps", has_queue),
        (
            "subgroup ballots, shuffles and arithmetic",
            subgroups.contains(
                vk::SubgroupFeatureFlags::BALLOT
                    | vk::SubgroupFeatureFlags::SHUFFLE
                    | vk::SubgroupFeatureFlags::ARITHMETIC,
            ),
        ),
        ("32 storage buffers in a shader", limits.max_per_stage_descriptor_storage_buffers >= STORAGE_BUFFERS_NEEDED),
        (
            "workgroups of 256 threads",
            limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]) >= 256,
        ),
        ("images of 16384 texels a side", limits.max_image_dimension2_d >= 16384),
        ("viewports of 16384 pixels", limits.max_viewport_dimensions.iter().all(|side| *side >= 2 * GUARD_BAND)),
    ];
    let features = features.required().map(|(name, present)| (name, *present == vk::TRUE));
    features.into_iter().chain(others).filter(|(_, present)| !present).map(|(name, _)| name.to_owned()).collect()
}

fn choose_index(devices: &[DeviceInfo], wanted: Option<&str>) -> Result<usize> {
    let is_wanted = |device: &&DeviceInfo| match wanted.map(str::trim) {
        None => true,
        // A number beyond the list is part of a name, as in "4090".
        Some(text) => match text.parse::<usize>() {
            Ok(index) if index < devices.len().max(10) => device.index == index,
            _ => device.name.to_lowercase().contains(&text.to_lowercase()),
        },
    };
    let speed = |device: &DeviceInfo| {
        ["cpu", "other", "virtual", "integrated", "discrete"].iter().position(|kind| *kind == device.kind)
    };
    match devices.iter().filter(is_wanted).rev().max_by_key(|device| (device.missing.is_empty(), speed(device))) {
        Some(device) if device.missing.is_empty() => Ok(device.index),
        Some(device) => Err(Error::Unsupported(format!(
            "{} lacks {}. Update its driver, or choose another device",
            device.name,
            device.missing.join(", ")
        ))),
        None => {
            let names: Vec<String> =
                devices.iter().map(|device| format!("{}: {}", device.index, device.name)).collect();
            Err(Error::Unsupported(format!(
                "no device matches '{}'. There are {}",
                wanted.unwrap_or_default(),
                names.join("; ")
            )))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(index: usize, name: &str, kind: &'static str, missing: &[&str]) -> DeviceInfo {
        DeviceInfo {
            index,
            name: name.into(),
            kind,
            driver: String::new(),
            vulkan_version: String::new(),
            memory_bytes: 0,
            subgroup_size: 32,
            mesh_shaders: false,
            sparse_residency: false,
            transfer_queue: false,
            missing: missing.iter().map(|name| name.to_string()).collect(),
        }
    }

    #[test]
    fn the_fastest_usable_device_wins_unless_another_is_named() {
        let devices = [
            device(0, "llvmpipe", "cpu", &[]),
            device(1, "Old 680", "discrete", &["shaderBufferInt64Atomics"]),
            device(2, "Laptop 780M", "integrated", &[]),
        ];
        assert_eq!(choose_index(&devices, None).unwrap(), 2);
        assert_eq!(choose_index(&devices, Some("0")).unwrap(), 0);
        assert_eq!(choose_index(&devices, Some("LLVM")).unwrap(), 0);
        assert_eq!(choose_index(&devices, Some("780")).unwrap(), 2);
        let lacking = choose_index(&devices, Some("1")).unwrap_err().to_string();
        assert_eq!(lacking, "Old 680 lacks shaderBufferInt64Atomics. Update its driver, or choose another device");
        assert!(choose_index(&devices, Some("7")).unwrap_err().to_string().contains("2: Laptop 780M"));
    }

    #[test]
    fn each_missing_feature_is_named() {
        let mut properties = vk::PhysicalDeviceProperties { api_version: vk::API_VERSION_1_3, ..Default::default() };
        properties.limits.max_per_stage_descriptor_storage_buffers = 32;
        properties.limits.max_compute_work_group_invocations = 256;
        properties.limits.max_compute_work_group_size = [256; 3];
        properties.limits.max_image_dimension2_d = 16384;
        properties.limits.max_viewport_dimensions = [4096; 2];
        let mut features = Features::default();
        features.required().into_iter().for_each(|(_, present)| *present = vk::TRUE);
        features.core.shader_int64 = vk::FALSE;
        let subgroups =
            vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::SHUFFLE | vk::SubgroupFeatureFlags::ARITHMETIC;
        assert_eq!(
            find_missing(&properties, &mut features, subgroups, true),
            ["shaderInt64", "viewports of 16384 pixels"]
        );
        properties.api_version = vk::API_VERSION_1_2;
        assert_eq!(find_missing(&properties, &mut features, subgroups, true), ["Vulkan 1.3"]);
    }
}

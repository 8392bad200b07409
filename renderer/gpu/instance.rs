//! The Vulkan instance, and the validation layer's messages.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext, vk};

use super::During;
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
/// On NVIDIA's driver, the layer warns that a video function was looked up through the device. We look up none.
const FOREIGN_WARNING: &CStr = c"WARNING-vkGetDeviceProcAddr-device";
/// Older layers, such as Debian 12's, advise against every copy in the general layout. Our images stay in it on purpose.
const LAYOUT_ADVICE: &CStr = c"UNASSIGNED-CoreValidation-DrawState-InvalidImageLayout";
/// One fault usually repeats in every frame.
const MESSAGES_KEPT: usize = 8;

pub const DRIVER_ADVICE: &str = "Install your GPU's Vulkan 1.3 driver and the Vulkan loader. On Debian and Ubuntu, \
    libvulkan1 and mesa-vulkan-drivers cover AMD, Intel and machines without a GPU";

/// What the validation layer has reported. It outlives the instance, so that leaks are heard of too.
#[derive(Clone, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// Fails with what has been reported since the last check.
    pub fn check(&self) -> Result<()> {
        let messages = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if messages.is_empty() { Ok(()) } else { Err(Error::Validation(messages.join("\n"))) }
    }
}

pub struct Instance {
    pub(super) entry: ash::Entry,
    pub(super) raw: ash::Instance,
    pub(super) has_debug_utils: bool,
    pub(super) log: ValidationLog,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// A host's is not destroyed.
    pub(super) is_owned: bool,
}

impl Instance {
    pub fn new(validate: bool, extensions: &[&CStr]) -> Result<Self> {
        // SAFETY: this loads the system's Vulkan loader, which `entry` keeps loaded for as long as it is used.
        let entry = unsafe { ash::Entry::load() }
            .map_err(|cause| Error::Unsupported(format!("no Vulkan loader was found ({cause}). {DRIVER_ADVICE}")))?;
        #[cfg(test)]
        let entry = super::faults::around(entry);
        let has_debug_utils = has_extension(&entry, None, ext::debug_utils::NAME);
        let mut extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        extensions.extend((has_debug_utils || validate).then_some(ext::debug_utils::NAME.as_ptr()));

        let application = vk::ApplicationInfo::default().engine_name(c"Grainwork").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let layers = [VALIDATION_LAYER.as_ptr()];
        // Without the heuristic, a missing barrier between two dispatches goes unreported.
        let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(|name| vk::LayerSettingEXT {
            value_count: 1,
            p_values: std::ptr::from_ref(&vk::TRUE).cast(),
            ..vk::LayerSettingEXT::default()
                .layer_name(VALIDATION_LAYER)
                .setting_name(name)
                .ty(vk::LayerSettingTypeEXT::BOOL32)
        });
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let mut older_settings = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        if validate {
            info = info.enabled_layer_names(&layers);
            if has_extension(&entry, Some(VALIDATION_LAYER), ext::layer_settings::NAME) {
                // The extension is not enabled, because older loaders refuse a name that they do not know.
                // The layer reads its settings all the same.
                info = info.push_next(&mut settings);
            } else {
                extensions.push(ext::validation_features::NAME.as_ptr());
                info = info.push_next(&mut older_settings);
            }
        }

        // SAFETY: `info` points only at locals and constants.
        let raw = match unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
                return Err(Error::Unsupported(format!("no Vulkan driver was found. {DRIVER_ADVICE}")));
            }
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => {
                return Err(Error::Unsupported(
                    "validation needs VK_LAYER_KHRONOS_validation. Install the Vulkan SDK, or vulkan-validationlayers \
                     on Debian and Ubuntu"
                        .into(),
                ));
            }
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) => {
                return Err(Error::Unsupported(format!(
                    "no Vulkan driver can draw to this kind of window. {DRIVER_ADVICE}"
                )));
            }
            other => other.during("vkCreateInstance")?,
        };
        let mut instance =
            Self { entry, raw, has_debug_utils, log: ValidationLog::default(), messenger: None, is_owned: true };
        if validate {
            instance.listen()?;
        }
        Ok(instance)
    }

    pub(super) fn of_host(host: &super::HostInstance) -> Self {
        // SAFETY: `HostInstance::new` has the promise that the function is Vulkan's, and the instance a live one.
        let (entry, raw) = unsafe {
            let entry =
                ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: host.get_instance_proc_addr });
            let raw = ash::Instance::load(entry.static_fn(), host.instance);
            (entry, raw)
        };
        Self {
            entry,
            raw,
            has_debug_utils: host.has_debug_utils,
            log: ValidationLog::default(),
            messenger: None,
            is_owned: false,
        }
    }

    fn listen(&mut self) -> Result<()> {
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            .message_type(
                vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION | vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE,
            )
            .pfn_user_callback(Some(record_message))
            .user_data(Arc::as_ptr(&self.log.0).cast_mut().cast());
        let functions = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the extension is enabled, and `self.log` is dropped only after the messenger is destroyed.
        let messenger = unsafe { functions.create_debug_utils_messenger(&info, None) };
        self.messenger = Some(messenger.during("vkCreateDebugUtilsMessengerEXT")?);
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device owns the instance and is destroyed first, as is the surface, whose owner holds the device.
        unsafe {
            if let Some(messenger) = self.messenger {
                ext::debug_utils::Instance::new(&self.entry, &self.raw).destroy_debug_utils_messenger(messenger, None);
            }
            if self.is_owned {
                self.raw.destroy_instance(None);
            }
        }
    }
}

fn has_extension(entry: &ash::Entry, layer: Option<&CStr>, name: &CStr) -> bool {
    // SAFETY: a query with no preconditions. It fails for a layer that is not installed.
    let extensions = unsafe { entry.enumerate_instance_extension_properties(layer) }.unwrap_or_default();
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

unsafe extern "system" fn record_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid callback data, and `log` is the pointer that `listen` gave it.
    let (id, message, log) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    if id == Some(FOREIGN_WARNING)
        || (id == Some(LAYOUT_ADVICE) && kind == vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE)
    {
        return vk::FALSE;
    }
    let mut messages = log.lock().unwrap_or_else(PoisonError::into_inner);
    if messages.len() < MESSAGES_KEPT {
        messages.push(message.unwrap_or_default().to_string_lossy().into_owned());
    }
    vk::FALSE
}

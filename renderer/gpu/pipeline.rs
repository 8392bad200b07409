//! Pipelines and their layouts, made from reflection when a program is first used.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::program::PUSH_CONSTANT_BYTES;
use super::{Arguments, Device, During, ProgramLayout, Recompile, uniforms};
use crate::{Error, Result};

pub struct Pipeline {
    device: Arc<Device>,
    pub(super) program: &'static ProgramLayout,
    pub(super) raw: vk::Pipeline,
    pub(super) layout: vk::PipelineLayout,
    pub(super) set_layout: vk::DescriptorSetLayout,
    pub(super) stages: vk::ShaderStageFlags,
    modules: Vec<vk::ShaderModule>,
}

/// A program's name, the ID and value of each specialisation constant, and the number of the users' code in it.
type Variant = (&'static str, Vec<(u32, u32)>, u32);

/// One pipeline for each program and each choice of its specialisation constants and of users' code.
pub struct Pipelines {
    device: Arc<Device>,
    made: HashMap<Variant, Pipeline>,
    count: usize,
    user_code: HashMap<u32, Arc<dyn Recompile>>,
    /// Those whose code is gone, each with the last submission that may use it.
    retired: Vec<(u64, Pipeline)>,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), made: HashMap::new(), count: 0, user_code: HashMap::new(), retired: Vec::new() }
    }

    /// Of all that have been made.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn get(&mut self, program: &'static ProgramLayout, arguments: &Arguments) -> Result<&Pipeline> {
        Ok(match self.made.entry((program.name, arguments.specializations.clone(), arguments.user_code)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let code = self.user_code.get(&arguments.user_code).zip(program.programmable);
                let last_stage = code.map(|(code, path)| code.recompile(program, path)).transpose()?;
                let pipeline = Pipeline::new(&self.device, program, &arguments.specializations, last_stage)?;
                self.count += 1;
                entry.insert(pipeline)
            }
        })
    }

    /// Call it before a submission uses any. Pipelines with other code are freed once the GPU is done with them.
    pub fn set_user_code(&mut self, user_code: HashMap<u32, Arc<dyn Recompile>>) -> Result<()> {
        if self.user_code.keys().any(|number| !user_code.contains_key(number)) {
            let last_use = self.device.submitted.load(Ordering::Relaxed);
            let gone = self.made.extract_if(|(.., number), _| *number != 0 && !user_code.contains_key(number));
            self.retired.extend(gone.map(|(_, pipeline)| (last_use, pipeline)));
        }
        self.user_code = user_code;
        while let Some(&(last_use, _)) = self.retired.first()
            && self.device.reaches(self.device.timeline, last_use, 0)?
        {
            self.retired.retain(|(other, _)| *other > last_use);
        }
        Ok(())
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        self.device.wait_until_idle();
    }
}

impl Pipeline {
    /// `last_stage` stands for the one that the build made.
    fn new(
        device: &Arc<Device>,
        program: &'static ProgramLayout,
        specializations: &[(u32, u32)],
        mut last_stage: Option<Vec<u32>>,
    ) -> Result<Self> {
        // Filled in step by step, so that dropping it undoes a failure halfway.
        let mut pipeline = Self {
            device: device.clone(),
            program,
            raw: vk::Pipeline::null(),
            layout: vk::PipelineLayout::null(),
            set_layout: vk::DescriptorSetLayout::null(),
            stages: program.stages.iter().fold(vk::ShaderStageFlags::empty(), |all, (stage, _)| all | *stage),
            modules: Vec::new(),
        };
        pipeline.create_layouts()?;
        for (count, (_, code)) in (1..).zip(program.stages) {
            let mut words = (last_stage.take_if(|_| count == program.stages.len()))
                .map_or_else(|| ash::util::read_spv(&mut Cursor::new(code)), Ok)
                .map_err(|cause| Error::Vulkan { call: "vkCreateShaderModule", cause: cause.to_string() })?;
            if device.binds_uniforms_as_storage() {
                words = uniforms::into_storage(&words);
            }
            // SAFETY: the code was compiled for Vulkan 1.3, by `build.rs` or at run time from GLSL that has been checked.
            let module =
                unsafe { device.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) };
            pipeline.modules.push(device.name(module.during("vkCreateShaderModule")?, program.name));
        }

        let values: Vec<u32> = specializations.iter().map(|(_, value)| *value).collect();
        let entries: Vec<_> = (0..)
            .zip(specializations)
            .map(|(index, (id, _))| vk::SpecializationMapEntry { constant_id: *id, offset: index * 4, size: 4 })
            .collect();
        let specialization =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(&values));
        let stages: Vec<_> = (program.stages.iter().zip(&pipeline.modules))
            .map(|((stage, _), module)| {
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(*stage)
                    .module(*module)
                    .name(c"main")
                    .specialization_info(&specialization)
            })
            .collect();
        let raw = if pipeline.is_compute() {
            pipeline.create_compute(stages[0])?
        } else {
            pipeline.create_graphics(&stages)?
        };
        pipeline.raw = device.name(raw, program.name);
        Ok(pipeline)
    }

    pub(super) fn is_compute(&self) -> bool {
        self.stages == vk::ShaderStageFlags::COMPUTE
    }

    fn create_layouts(&mut self) -> Result<()> {
        let (device, name) = (&self.device, self.program.name);
        let bindings: Vec<_> = (self.program.bindings.iter())
            .map(|binding| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(binding.number)
                    .descriptor_type(binding.descriptor_type(device))
                    .descriptor_count(1)
                    .stage_flags(binding.stage)
            })
            .collect();
        let push_constants =
            [vk::PushConstantRange { stage_flags: self.stages, offset: 0, size: PUSH_CONSTANT_BYTES as u32 }];
        // SAFETY: both infos point only at locals, and the set layout is made before the layout that names it.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.set_layout = device.name(
                device.raw.create_descriptor_set_layout(&info, None).during("vkCreateDescriptorSetLayout")?,
                name,
            );
            let sets = [self.set_layout];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push_constants);
            self.layout =
                device.name(device.raw.create_pipeline_layout(&info, None).during("vkCreatePipelineLayout")?, name);
        }
        Ok(())
    }

    fn create_compute(&self, stage: vk::PipelineShaderStageCreateInfo) -> Result<vk::Pipeline> {
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
        // SAFETY: the layout was reflected from this very module.
        let made = unsafe { self.device.raw.create_compute_pipelines(self.device.pipeline_cache, &[info], None) };
        Ok(made.map_err(|(_, code)| code).during("vkCreateComputePipelines")?[0])
    }

    /// Our draws have no vertex input and no attachments, and decide in their shaders which faces to keep.
    fn create_graphics(&self, stages: &[vk::PipelineShaderStageCreateInfo]) -> Result<vk::Pipeline> {
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default();
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .dynamic_state(&dynamic)
            .layout(self.layout)
            .push_next(&mut rendering);
        // SAFETY: the layout was reflected from these very modules, and `info` points only at locals.
        let made = unsafe { self.device.raw.create_graphics_pipelines(self.device.pipeline_cache, &[info], None) };
        Ok(made.map_err(|(_, code)| code).during("vkCreateGraphicsPipelines")?[0])
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let device = &self.device.raw;
        // SAFETY: either it was never used, or `Pipelines` has waited for its last use. Null handles are ignored.
        unsafe {
            device.destroy_pipeline(self.raw, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
            self.modules.iter().for_each(|module| device.destroy_shader_module(*module, None));
        }
    }
}

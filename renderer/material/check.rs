//! What a material may hold.

use super::{
    AlphaMode, Displacement, Layer, MAX_LAYERS, MAX_MASKS, Mask, MaskSource, Material, NormalSpace, Offset, Shader,
    Variation, Wrap,
};
use crate::{Error, GroundBlend, Result, TextureUsage};

/// Checks numbers, and says whose they are, as in "a material's".
#[derive(Clone, Copy)]
pub(crate) struct Limits(pub &'static str);

impl Limits {
    pub fn refuse<T>(self, cause: impl std::fmt::Display) -> Result<T> {
        Err(Error::InvalidArgument(format!("{} {cause}", self.0)))
    }

    fn named(self, name: &str, values: &[f32], [least, most]: [f32; 2], range: &str) -> Result<()> {
        let wrong = values.iter().find(|value| !(least..=most).contains(*value));
        wrong.map_or(Ok(()), |value| self.refuse(format_args!("{name} must be {range}, not {value}")))
    }

    pub fn within(self, name: &str, values: &[f32], [least, most]: [f32; 2]) -> Result<()> {
        self.named(name, values, [least, most], &format!("{least} to {most}"))
    }

    pub fn share(self, name: &str, values: &[f32]) -> Result<()> {
        self.named(name, values, [0.0, 1.0], "0 to 1")
    }

    pub fn amount(self, name: &str, values: &[f32]) -> Result<()> {
        self.named(name, values, [0.0, f32::MAX], "zero or more")
    }

    pub fn finite(self, name: &str, values: &[f32]) -> Result<()> {
        self.named(name, values, [f32::MIN, f32::MAX], "finite")
    }

    pub fn length(self, name: &str, values: &[f32]) -> Result<()> {
        self.named(name, values, [1e-9, 1e9], "above zero, from 1e-9 to 1e9")
    }

    pub fn blend_width(self, width: f32) -> Result<()> {
        self.named("blend width", &[width], [f32::MIN_POSITIVE, 1.0], "above zero and at most 1")
    }

    /// Where something starts to fade, and where it has faded.
    pub fn fade(self, name: &str, [start, end]: [f32; 2]) -> Result<()> {
        match 0.0 <= start && start <= end {
            true => Ok(()),
            false => self.refuse(format_args!("{name} must be two rising numbers from 0 up, not {start} and {end}")),
        }
    }
}

const ITS: Limits = Limits("a material's");

impl<T> Material<T> {
    /// Checks that every value is in range, and that each technique has what it needs, as adding it to a renderer does.
    pub fn check(&self) -> Result<()> {
        if self.layers.len() >= MAX_LAYERS {
            let count = self.layers.len() + 1;
            return Limits("a material")
                .refuse(format_args!("has at most {MAX_LAYERS} layers, counting itself, not {count}"));
        }
        if self.alpha_mode == AlphaMode::Mask && self.has_projected_color() {
            return Limits("a masked material's")
                .refuse("colour map cannot be triplanar or hex tiled; set its alpha mode to blend or opaque");
        }
        self.check_layer()
    }

    /// All but its alpha mode, which counts only in the lowest layer.
    fn check_layer(&self) -> Result<()> {
        self.check_factors()?;
        self.check_projection()?;
        self.check_techniques()?;
        self.layers.iter().try_for_each(Layer::check)?;
        self.all_maps().into_iter().filter_map(|(_, _, map)| map).try_for_each(|map| {
            ITS.named("UV set", &[map.uv_set as f32], [0.0, 1.0], "0 or 1")?;
            ITS.finite("UV transform", &map.transform.to_cols_array())
        })
    }

    /// Checks that each map's texture exists, and has a usage that suits the map.
    pub(crate) fn check_textures(&self, usage_of: impl Fn(&T) -> Result<TextureUsage>) -> Result<()> {
        for (name, allowed, map) in self.all_maps() {
            let usage = map.map(|map| usage_of(&map.texture)).transpose()?;
            if let Some(usage) = usage.filter(|usage| !allowed.contains(usage)) {
                let names = Vec::from_iter(allowed.iter().map(|usage| usage.name())).join(" or ");
                return ITS.refuse(format_args!("{name} map needs a texture whose usage is {names}, not {usage}"));
            }
        }
        Ok(())
    }

    fn check_factors(&self) -> Result<()> {
        ITS.share("base colour", &self.base_color.to_array())?;
        ITS.share("metallic factor", &[self.metallic])?;
        ITS.share("roughness", &[self.roughness])?;
        ITS.amount("emissive colour", &self.emissive.to_array())?;
        ITS.share("specular factor", &[self.specular])?;
        ITS.amount("specular colour", &self.specular_color.to_array())?;
        ITS.finite("normal scale", &[self.normal_scale])?;
        ITS.share("occlusion strength", &[self.occlusion_strength])?;
        ITS.share("opacity", &[self.opacity])?;
        ITS.amount("alpha cutoff", &[self.alpha_cutoff])?;
        ITS.share("translucency", &[self.translucency])
    }

    fn check_projection(&self) -> Result<()> {
        if let Some(triplanar) = self.triplanar {
            ITS.length("triplanar tiling", &[triplanar.tiling])?;
            ITS.within("triplanar offset", &triplanar.offset.to_array(), [-1e6, 1e6])?;
            ITS.within("triplanar sharpness", &[triplanar.sharpness], [1.0, 64.0])?;
            ITS.within("blur of weak axes", &[triplanar.weak_axis_blur], [0.0, 4.0])?;
            ITS.within("triplanar cutoff", &[triplanar.cutoff], [0.0, 0.9])?;
        }
        if let Some(hex) = self.hex_tiling {
            ITS.within("number of hex cells", &[hex.cells], [0.0625, 16.0])?;
            ITS.within("hex rotation", &[hex.rotation], [0.0, 180.0])?;
            ITS.within("hex sharpness", &[hex.sharpness], [1.0, 64.0])?;
        }
        if self.triplanar.is_none() && self.hex_tiling.is_none() {
            return Ok(());
        }
        if self.normal_space != NormalSpace::Tangent {
            return ITS.refuse("normal map must be in tangent space to be triplanar or hex tiled");
        }
        let detail = self.detail.iter().filter(|_| self.triplanar.is_some());
        let others = detail.flat_map(|detail| [&detail.color_map, &detail.normal_map]).chain([&self.height_map]);
        let mut maps = self.maps().into_iter().filter_map(|(_, _, map)| map).chain(others.flatten());
        match maps.any(|map| map.wrap.contains(&Wrap::Clamp)) {
            true => ITS.refuse("maps must repeat or mirror to be triplanar or hex tiled, and one clamps"),
            false => Ok(()),
        }
    }

    fn check_techniques(&self) -> Result<()> {
        if let Some(parallax) = self.parallax {
            if self.height_map.is_none() {
                return ITS.refuse("parallax needs a height map");
            }
            ITS.share("parallax scale", &[parallax.scale])?;
            ITS.share("middle height", parallax.middle.as_slice())?;
            ITS.within("parallax steps", &parallax.steps.map(|steps| steps as f32), [1.0, 256.0])?;
            ITS.within("parallax refinements", &[parallax.refinements as f32], [0.0, 16.0])?;
            ITS.fade("parallax fade", parallax.fade)?;
        }
        if self.displacement.is_some() && !self.has_height() {
            return ITS.refuse("displacement needs a height map");
        }
        self.displacement.as_ref().map_or(Ok(()), Displacement::check)?;
        self.offset.as_ref().map_or(Ok(()), Offset::check)?;
        self.shader.as_ref().map_or(Ok(()), Shader::check)?;
        if let Some(detail) = &self.detail {
            ITS.share("detail colour strength", &[detail.color_strength])?;
            ITS.finite("detail normal scale", &[detail.normal_scale])?;
            ITS.fade("detail fade", detail.fade)?;
        }
        self.ground.as_ref().map_or(Ok(()), GroundBlend::check)?;
        self.variation.as_ref().map_or(Ok(()), Variation::check)
    }
}

impl Variation {
    pub(crate) fn check(&self) -> Result<()> {
        ITS.length("size of variation", &[self.size])?;
        ITS.share("variation of colour", &[self.color])?;
        ITS.share("variation of blend width", &[self.blend_width])
    }
}

impl<T> Layer<T> {
    fn check(&self) -> Result<()> {
        let layer = Limits("a layer's");
        if !self.material.layers.is_empty() {
            return layer.refuse("material cannot have layers of its own");
        }
        if self.masks.len() > MAX_MASKS {
            return layer.refuse(format_args!("masks can be at most {MAX_MASKS}, not {}", self.masks.len()));
        }
        self.material.check_layer()?;
        layer.share("amount", &[self.amount])?;
        layer.blend_width(self.blend_width)?;
        self.masks.iter().try_for_each(Mask::check)
    }
}

impl<T> Mask<T> {
    pub(crate) fn check(&self) -> Result<()> {
        let its = Limits("a mask's");
        its.finite("threshold", &[self.threshold])?;
        its.amount("falloff", &[self.falloff])?;
        match self.source {
            MaskSource::VertexColor(channel) => its.within("channel", &[channel as f32], [0.0, 3.0]),
            MaskSource::Direction(direction) if direction.try_normalize().is_none() => {
                its.refuse(format_args!("direction must be finite and not zero or nearly so, not {direction}"))
            }
            MaskSource::Noise { size, .. } => its.length("size of noise", &[size]),
            _ => Ok(()),
        }
    }
}

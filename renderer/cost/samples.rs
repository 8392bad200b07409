//! Bounds on the samples that a pixel takes. They follow what `shaders_glsl/material/` counts.

use crate::scene::sampled_maps;
use crate::shaders::MAP_COUNT;
use crate::{Combine, Detail, Layer, Mask, MaskSource, Material, Parallax, ParallaxMode};

/// For the slopes of a displaced layer that has no normal map.
const BUMP_SAMPLES: u32 = 4;

/// For a blend into the ground: its height, and the four planes of a displaced landscape.
const GROUND_SAMPLES: u32 = 5;

fn is_sampled<T>(mask: &Mask<T>) -> bool {
    matches!(mask.source, MaskSource::Texture(_) | MaskSource::Runtime(_))
}

/// The least and the most.
pub fn bounds<T: PartialEq>(material: &Material<T>) -> [u32; 2] {
    let (mut least, mut most) = (u32::MAX, 0);
    for (index, layer) in material.stack().enumerate() {
        let (sampled, direction) = (sampled_maps(material, index), u32::from(layer.direction_map().is_some()));
        let bumps = BUMP_SAMPLES * u32::from(material.displacement.is_some() && layer.has_only_height());
        // Masks are read from the top down to the first layer that covers all. Paint can make that any layer.
        let masks: u32 = material.layers[index.saturating_sub(1)..].iter().map(least_masks).sum();
        // A layer that shows alone needs no height.
        least = least.min(masks + (sampled % (1 << MAP_COUNT)).count_ones() + bumps + direction);
        most += (sampled.count_ones() + bumps) * projections(layer) + direction;
    }
    // Masks that decide the depth of parallax are read before it too.
    let turns = 1 + u32::from(material.parallax.is_some() && material.layers.iter().any(|layer| !layer.keeps_relief));
    most +=
        turns * material.layers.iter().flat_map(|layer| &layer.masks).filter(|mask| is_sampled(mask)).count() as u32;
    most += u32::from(material.ground.is_some()) * GROUND_SAMPLES;
    // It adds nothing to the least, since it is skipped where the normal faces away, as it does along outlines.
    most += material.parallax.map_or(0, most_steps) * projections(material);
    if let Some(Detail { color_map, normal_map, fade, .. }) = &material.detail {
        let maps = u32::from(color_map.is_some()) + u32::from(normal_map.is_some());
        least += if fade[1].is_finite() { 0 } else { maps };
        most += maps * axes(material);
    }
    [least, most]
}

fn axes<T>(layer: &Material<T>) -> u32 {
    layer.triplanar.map_or(1, |triplanar| if triplanar.two_projections { 2 } else { 3 })
}

fn projections<T>(layer: &Material<T>) -> u32 {
    axes(layer) * if layer.hex_tiling.is_some() { 3 } else { 1 }
}

/// One that would multiply a zero is skipped.
fn least_masks<T>(layer: &Layer<T>) -> u32 {
    let is_read = |&(index, mask): &(usize, &Mask<T>)| index == 0 || mask.combine != Combine::Multiply;
    layer.masks.iter().enumerate().filter(is_read).filter(|(_, mask)| is_sampled(mask)).count() as u32
}

/// In one projection. A march looks at both ends of its steps, and steps that sum to just under 1 take one more.
fn most_steps(Parallax { mode, scale, steps, refinements, self_shadow, .. }: Parallax) -> u32 {
    let steps = steps[0].max(steps[1]) + 1;
    let from_eye = match mode {
        ParallaxMode::Offset => 1,
        ParallaxMode::Steep | ParallaxMode::Interpolated => steps + 1,
        ParallaxMode::Occlusion => steps + 1 + refinements,
    };
    if scale == 0.0 { 0 } else { from_eye + u32::from(self_shadow) * steps }
}

//! The ground that a scene or a pack brings to the scene that places it.

use glam::{DAffine3, DMat3, DVec3, Vec3Swizzles};

use super::{check_imprints, check_textures};
use crate::import::fault::{Fault, Parsed};
use crate::{Imprint, ImprintShape, MaskSource, Model, ModelLandscape, RuntimeTexture};

/// Its indices are those of the whole model.
#[derive(Clone, Default)]
pub(in crate::import::scene_file) struct Ground {
    pub landscapes: Vec<ModelLandscape>,
    pub textures: Vec<RuntimeTexture>,
    pub imprints: Vec<Imprint<usize, usize>>,
}

impl Ground {
    /// Takes that of a model whose meshes and materials go behind so many others.
    pub fn take<M, T>(model: &mut Model<M, T>, first_mesh: usize, first_material: usize) -> Self {
        let layers = model.landscapes.iter_mut().flat_map(|named| &mut named.landscape.layers);
        layers.for_each(|layer| layer.material += first_material);
        for imprint in &mut model.imprints {
            imprint.material += first_material;
            if let ImprintShape::Mesh(mesh, _) = &mut imprint.shape {
                *mesh += first_mesh;
            }
        }
        Self {
            landscapes: std::mem::take(&mut model.landscapes),
            textures: std::mem::take(&mut model.runtime_textures),
            imprints: std::mem::take(&mut model.imprints),
        }
    }

    /// Counting the landscapes' own.
    pub fn texture_count(&self) -> u128 {
        (self.landscapes.len() + self.textures.len()) as u128
    }

    /// Adds the ground of what is placed at the byte `offset`, with `scene_from_model` for each copy.
    pub fn place(
        &mut self,
        inner: &Self,
        copies: u128,
        scene_from_model: impl Fn(u32) -> DAffine3,
        offset: usize,
    ) -> Parsed<()> {
        if inner.texture_count() == 0 && inner.imprints.is_empty() {
            return Ok(());
        }
        check_textures(self.texture_count() + inner.texture_count() * copies, offset)?;
        check_imprints(self.imprints.len() as u128 + inner.imprints.len() as u128 * copies, offset)?;
        for transform in (0..copies as u32).map(scene_from_model) {
            if !transform.matrix3.abs_diff_eq(DMat3::IDENTITY, 1e-12) {
                let cause = "this has landscapes, runtime textures or imprints, which cannot be turned or scaled";
                return Err(Fault::on_line(offset, cause));
            }
            let Self { landscapes, textures, imprints } = inner.clone().moved(transform.translation);
            self.landscapes.extend(landscapes);
            self.textures.extend(textures);
            self.imprints.extend(imprints);
        }
        Ok(())
    }

    fn moved(mut self, shift: DVec3) -> Self {
        for ModelLandscape { landscape, .. } in &mut self.landscapes {
            landscape.origin += shift;
            let masks = landscape.layers.iter_mut().flat_map(|layer| &mut layer.masks);
            masks.filter(|mask| mask.source == MaskSource::Height).for_each(|mask| mask.threshold += shift.y as f32);
        }
        for texture in &mut self.textures {
            texture.corner += shift.xz();
            texture.heights = texture.heights.map(|height| height + shift.y as f32);
        }
        for imprint in &mut self.imprints {
            match &mut imprint.shape {
                ImprintShape::Mesh(_, transform) => transform.translation += shift,
                ImprintShape::Decal { position, .. } => *position += shift,
            }
        }
        self
    }
}

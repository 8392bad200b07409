//! A renderer's landscapes, runtime textures and imprints, and their edits.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::{
    Brush, Imprint, ImprintId, ImprintShape, Landscape, LandscapeId, LandscapeLayer, LoadedModel, MaskSource, Raster,
    Renderer, Result, RuntimeTexture, RuntimeTextureId, Sculpt, TextureName,
};

/// The handles of a copy of a model's ground, in the model's order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlacedGround {
    /// Its landscapes.
    pub landscapes: Vec<LandscapeId>,
    /// Its other runtime textures.
    pub runtime_textures: Vec<RuntimeTextureId>,
    /// Its imprints.
    pub imprints: Vec<ImprintId>,
}

impl Renderer {
    /// Adds a copy of each of a model's landscapes, runtime textures and imprints, moved by `offset`. They cannot be
    /// turned or scaled. A failure adds none.
    pub fn place_ground(&mut self, model: &LoadedModel, offset: DVec3) -> Result<PlacedGround> {
        let mut placed = PlacedGround::default();
        match self.add_ground(model, offset, &mut placed) {
            Ok(()) => Ok(placed),
            Err(error) => self.remove_ground(&placed).and(Err(error)),
        }
    }

    /// Removes what is still there of what [`Self::place_ground`] has added.
    pub fn remove_ground(&mut self, placed: &PlacedGround) -> Result<()> {
        let mut left = placed.clone();
        left.imprints.retain(|&id| self.imprint(id).is_ok());
        left.landscapes.retain(|&id| self.landscape(id).is_ok());
        left.runtime_textures.retain(|&id| self.scene.has_runtime_texture(id));
        left.imprints.into_iter().try_for_each(|id| self.remove_imprint(id))?;
        left.landscapes.into_iter().try_for_each(|id| self.remove_landscape(id))?;
        left.runtime_textures.into_iter().try_for_each(|id| self.remove_runtime_texture(id))
    }

    fn add_ground(&mut self, model: &LoadedModel, offset: DVec3, placed: &mut PlacedGround) -> Result<()> {
        for texture in &model.runtime_textures {
            let (corner, heights) = (texture.corner + offset.xz(), texture.heights.map(|it| it + offset.y as f32));
            placed.runtime_textures.push(self.add_runtime_texture(&RuntimeTexture { corner, heights, ..*texture })?);
        }
        for mut landscape in model.landscapes.iter().cloned() {
            landscape.origin += offset;
            let masks = landscape.layers.iter_mut().flat_map(|layer| &mut layer.masks);
            masks.filter(|mask| mask.source == MaskSource::Height).for_each(|mask| mask.threshold += offset.y as f32);
            placed.landscapes.push(self.add_landscape(&landscape)?);
        }
        for mut imprint in model.imprints.iter().cloned() {
            match &mut imprint.shape {
                ImprintShape::Mesh(_, transform) => transform.translation += offset,
                ImprintShape::Decal { position, .. } => *position += offset,
            }
            placed.imprints.push(self.add_imprint(&imprint)?);
        }
        Ok(())
    }

    /// Adds a landscape, and its own runtime texture. This reads each of its heights once.
    pub fn add_landscape(&mut self, landscape: &Landscape) -> Result<LandscapeId> {
        let device = self.runner.device().clone();
        self.change()?.add_landscape(&device, landscape)
    }

    /// A landscape with all its edits.
    pub fn landscape(&self, id: LandscapeId) -> Result<&Landscape> {
        self.scene.ground.landscapes.get(id)
    }

    /// Replaces a landscape's layers. All its pages are drawn again.
    pub fn set_landscape_layers(&mut self, id: LandscapeId, layers: &[LandscapeLayer]) -> Result<()> {
        let device = self.runner.device().clone();
        self.change()?.set_landscape_layers(&device, id, layers)
    }

    /// Replaces the heights from this column and row on, which must all lie within the landscape's. Its geometry and its
    /// shadows follow in the next frame, and its pages there are drawn again.
    pub fn set_landscape_heights(&mut self, id: LandscapeId, corner: UVec2, heights: &Raster<f32>) -> Result<()> {
        self.change()?.set_landscape_heights(id, corner, heights)
    }

    /// The same for a layer's weights. One that has none first gets [`Landscape::weights_of`].
    pub fn set_landscape_weights(
        &mut self,
        id: LandscapeId,
        layer: usize,
        corner: UVec2,
        weights: &Raster<u8>,
    ) -> Result<()> {
        let device = self.runner.device().clone();
        self.change()?.set_landscape_weights(&device, id, layer, corner, weights)
    }

    /// Changes the heights under a brush.
    pub fn sculpt_landscape(&mut self, id: LandscapeId, brush: &Brush, sculpt: Sculpt) -> Result<()> {
        let landscape = self.landscape(id)?;
        let part = brush.stroke(landscape, &landscape.heights, |height, strength| match sculpt {
            Sculpt::Raise(amount) => height + amount * strength,
            Sculpt::Flatten(level) => height + ((level - landscape.origin.y) as f32 - height) * strength,
        })?;
        part.map_or(Ok(()), |(corner, heights)| self.set_landscape_heights(id, corner, &heights))
    }

    /// Moves a layer's [weights](LandscapeLayer::weights) under a brush toward `weight`.
    pub fn paint_landscape(&mut self, id: LandscapeId, brush: &Brush, layer: usize, weight: u8) -> Result<()> {
        let landscape = self.landscape(id)?;
        let part = brush.stroke(landscape, &landscape.weights_of(layer)?, |old, strength| {
            // Away from zero, so that a weak brush gets all the way.
            let step = (f32::from(weight) - f32::from(old)) * strength;
            (f32::from(old) + step.abs().ceil().copysign(step)) as u8
        })?;
        part.map_or(Ok(()), |(corner, weights)| self.set_landscape_weights(id, layer, corner, &weights))
    }

    /// Removes a landscape, and its own runtime texture.
    pub fn remove_landscape(&mut self, id: LandscapeId) -> Result<()> {
        self.change()?.remove_landscape(id)
    }

    /// Adds a runtime texture. A scene holds at most [`MAX_RUNTIME_TEXTURES`](crate::MAX_RUNTIME_TEXTURES).
    pub fn add_runtime_texture(&mut self, texture: &RuntimeTexture) -> Result<RuntimeTextureId> {
        self.change()?.add_runtime_texture(texture)
    }

    /// Removes a runtime texture. What names it may stay.
    pub fn remove_runtime_texture(&mut self, id: RuntimeTextureId) -> Result<()> {
        self.change()?.remove_runtime_texture(id)
    }

    /// Has the pages between two corners in x and z drawn again, as they are needed: those of the runtime textures with
    /// this name, or of all. The corners may be infinite. Edits, imprints and materials see to this themselves.
    pub fn invalidate_runtime_textures(&mut self, name: Option<TextureName>, region: [DVec2; 2]) -> Result<()> {
        self.change()?.invalidate_runtime_textures(name, region)
    }

    /// Adds an imprint, and reads its mesh. A scene holds at most [`MAX_IMPRINTS`](crate::MAX_IMPRINTS).
    pub fn add_imprint(&mut self, imprint: &Imprint) -> Result<ImprintId> {
        self.change()?.add_imprint(imprint)
    }

    /// An imprint as it was last given.
    pub fn imprint(&self, id: ImprintId) -> Result<&Imprint> {
        self.scene.ground.imprints.get(id)
    }

    /// Changes or moves an imprint. The pages where it was and where it is are drawn again.
    pub fn set_imprint(&mut self, id: ImprintId, imprint: &Imprint) -> Result<()> {
        self.change()?.set_imprint(id, imprint)
    }

    /// Removes an imprint.
    pub fn remove_imprint(&mut self, id: ImprintId) -> Result<()> {
        self.change()?.remove_imprint(id)
    }
}

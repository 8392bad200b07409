//! From a material to the records that shaders read, and to what it needs of them.

use bytemuck::Zeroable;
use glam::{Mat2, Vec2, Vec3};

use super::deformers::{CompiledOffset, deformations_of, displacement_record};
use super::needs::Needs;
use super::textures::{join_layouts, kind_traits, layout_trait, pool_bit, sampling_traits};
use super::user_shaders::{BoundShader, ShaderNeeds};
use crate::shaders::{
    self, COVERING_ALPHA, DetailRecord, FEATURE_COMPOSED, FEATURE_HAS_MAP_SHIFT, FEATURE_TANGENTS,
    FEATURE_TANGENTS_OF_SECOND_SET, FEATURE_UNLIT, FEATURE_VARIANT_SHIFT, FUNCTION_OFFSET, FUNCTION_OPACITY,
    FUNCTION_SURFACE, GroundBlendRecord, KIND_BLENDED, KIND_MASKED, KIND_OPAQUE, LayerRecord, Leeway, MAP_COUNT,
    MAP_EXTRA, MAP_METALLIC, MAP_NORMAL, MAP_OCCLUSION, MapRecord, MaskRecord, MaterialRecord, NO_INDEX, OffsetRecord,
    ParallaxRecord, Recipe, SLOT_COUNT, TRAIT_TRANSLUCENT, VARIANT_COUNT,
};
use crate::{
    AlphaMode, ColorBlend, Detail, Error, GroundBlend, LayerBlend, Map, Mask, MaskSource, Material, NormalSpace,
    Offset, Parallax, ParallaxMode, Result, Space,
};

/// A material's records. They count their maps from 0 until they are [placed](Self::place).
pub struct Compiled {
    /// One for each layer, from the material's own up.
    pub layers: Vec<MaterialRecord>,
    pub maps: Vec<MapRecord>,
    /// Unless the material is plain.
    pub recipe: Option<Recipe>,
    pub offset: Option<OffsetRecord>,
    /// Its maps are the first.
    pub shader: Option<BoundShader>,
    pub needs: Needs,
}

/// As `ParallaxRecord` describes it.
pub fn fade_record([start, end]: [f32; 2]) -> Vec2 {
    if end.is_finite() { Vec2::new(end, (end - start).max(1e-30).recip()) } else { Vec2::new(f32::MAX, 1.0) }
}

fn only_if(holds: bool, bits: u32) -> u32 {
    if holds { bits } else { 0 }
}

struct Compiler<'a, T> {
    record_of: &'a dyn Fn(&Map<T>) -> Result<MapRecord>,
    maps: Vec<MapRecord>,
    traits: u32,
    techniques: u32,
}

/// The usual maps, and the extra one.
type Run<'a, T> = [Option<&'a Map<T>>; SLOT_COUNT as usize];

impl Compiled {
    /// The material must have been checked.
    pub fn new<T: PartialEq>(
        material: &Material<T>,
        shader: Option<BoundShader>,
        record_of: &dyn Fn(&Map<T>) -> Result<MapRecord>,
    ) -> Result<Self> {
        let (maps, traits, shader_needs) =
            shader.as_ref().map_or_else(Default::default, |it| (it.maps.clone(), it.traits, it.needs));
        let traits = traits | only_if(lets_light_through(material), TRAIT_TRANSLUCENT);
        let mut compiler =
            Compiler { record_of, maps, traits, techniques: techniques_of(material, shader_needs.functions) };
        let layers =
            material.stack().enumerate().map(|(index, layer)| compiler.layer(layer, sampled_maps(material, index)));
        let mut layers = layers.collect::<Result<Vec<_>>>()?;
        let recipe = (compiler.techniques != 0).then(|| compiler.recipe(material, &layers)).transpose()?;
        let techniques = compiler.techniques;
        if recipe.is_some() {
            let tangents = material.tangent_set().map(|set| FEATURE_TANGENTS | (set * FEATURE_TANGENTS_OF_SECOND_SET));
            layers[0].features |= only_if(material.has_projected_color(), shaders::FEATURE_PROJECTED_ALPHA);
            layers[0].features |=
                FEATURE_COMPOSED | tangents.unwrap_or(0) | (techniques % VARIANT_COUNT) << FEATURE_VARIANT_SHIFT;
        }
        let ShaderNeeds { functions, timed, .. } = shader_needs;
        let offset = material
            .offset
            .as_ref()
            .map(|offset| compiler.offset(offset, functions & FUNCTION_OFFSET != 0))
            .transpose()?;
        layers[0].leeway = Leeway::of(material, offset.as_ref(), timed);
        layers[0].wind = offset.as_ref().map_or(layers[0].wind, |offset| offset.wind);
        let (deformations, offset) = (deformations_of(material, offset.as_ref()), offset.map(|offset| offset.record));
        let offsets = offset.map_or(0, |offset| offset.parts);
        let Compiler { traits, maps, .. } = compiler;
        let needs =
            Needs { traits, alpha_mode: material.alpha_mode, shader: shader_needs, techniques, deformations, offsets };
        Ok(Self { layers, maps, recipe, offset, shader, needs })
    }

    /// Makes its indices those of the tables: of its first map, of each layer's record, of its recipe and of its offset.
    pub fn place(
        &mut self,
        first_map: u32,
        records: impl Iterator<Item = u32>,
        [recipe_index, offset_index]: [u32; 2],
    ) {
        if let Some(offset) = &mut self.offset {
            (offset.height_map, self.layers[0].offset) = (offset.height_map + first_map, offset_index + 1);
        }
        self.layers.iter_mut().for_each(|layer| layer.first_map += first_map);
        let Some(recipe) = &mut self.recipe else { return };
        self.layers[0].recipe = recipe_index;
        let mut indices = vec![&mut recipe.detail.first_map];
        for (layer, record) in recipe.layers.iter_mut().zip(records) {
            layer.material = record;
            indices.extend([&mut layer.first_map, &mut layer.direction_map]);
            let sampled = layer.masks.iter_mut().filter(|mask| mask.source == shaders::SOURCE_MAP);
            indices.extend(sampled.map(|mask| &mut mask.index));
        }
        indices.into_iter().filter(|index| **index != NO_INDEX).for_each(|index| *index += first_map);
    }
}

/// Zero for a plain material. No number decides it, so changing one never needs another pipeline.
/// `functions` are those of its shader.
fn techniques_of<T>(material: &Material<T>, functions: u32) -> u32 {
    let is_shaded =
        functions & (FUNCTION_SURFACE | only_if(material.alpha_mode == AlphaMode::Blend, FUNCTION_OPACITY)) != 0;
    let any = |holds: fn(&Material<T>) -> bool| material.stack().any(holds);
    let own = only_if(any(|layer| layer.triplanar.is_some()), shaders::TECHNIQUE_TRIPLANAR)
        | only_if(any(|layer| layer.hex_tiling.is_some()), shaders::TECHNIQUE_HEX)
        | only_if(any(|layer| layer.direction_map().is_some()), shaders::TECHNIQUE_DIRECTION_MAP)
        | only_if(material.parallax.is_some(), shaders::TECHNIQUE_PARALLAX)
        | only_if(!material.layers.is_empty(), shaders::TECHNIQUE_LAYERS)
        | only_if(material.detail.is_some(), shaders::TECHNIQUE_DETAIL)
        | only_if(material.displacement.is_some(), shaders::TECHNIQUE_DISPLACEMENT)
        | only_if(material.displacement.is_some() && any(Material::has_only_height), shaders::TECHNIQUE_BUMPS)
        | only_if(material.ground.is_some(), shaders::TECHNIQUE_GROUND_BLEND)
        | only_if(material.variation.is_some(), shaders::TECHNIQUE_VARIATION);
    let masks = || material.layers.iter().flat_map(|layer| &layer.masks);
    let has_mask_map = masks().any(|mask| mask.map().is_some());
    let has_height_blend = material.layers.iter().any(|layer| layer.blend == LayerBlend::Height);
    let helping = shaders::TECHNIQUE_ANY
        | only_if(is_shaded || material.uv_sets().next().is_some(), shaders::TECHNIQUE_UVS)
        | only_if(any(is_in_object_space), shaders::TECHNIQUE_OBJECT_SPACE)
        | only_if(has_height_blend, shaders::TECHNIQUE_HEIGHT_BLEND)
        | only_if(masks().any(|mask| matches!(mask.source, MaskSource::Runtime(_))), shaders::TECHNIQUE_RUNTIME_MASK)
        | only_if(has_mask_map, shaders::TECHNIQUE_MASK_MAP);
    only_if(own != 0 || is_shaded, own | helping)
}

fn is_in_object_space<T>(material: &Material<T>) -> bool {
    material.triplanar.is_some_and(|triplanar| triplanar.space == Space::Object)
        || (material.direction_map().is_some() && material.normal_space == NormalSpace::Object)
}

fn lets_light_through<T>(material: &Material<T>) -> bool {
    material.double_sided && material.alpha_mode != AlphaMode::Opaque
}

/// Those that are sampled together, by their `MAP_` constants.
fn usual_maps<T>(material: &Material<T>) -> [Option<&Map<T>>; MAP_COUNT as usize] {
    let mut maps = material.maps().map(|(_, _, map)| map);
    maps[MAP_NORMAL as usize].take_if(|_| material.normal_space != NormalSpace::Tangent);
    maps
}

/// A material's features, without the maps that share a sample: those of one channel each that equal the one before.
fn features<T: PartialEq>(material: &Material<T>) -> u32 {
    let (mut features, mut before) = (only_if(material.unlit, FEATURE_UNLIT), None);
    for (kind, map) in (0..).zip(usual_maps(material)).filter(|(_, map)| map.is_some()) {
        let is_shared = (MAP_OCCLUSION..=MAP_METALLIC).contains(&kind) && std::mem::replace(&mut before, map) == map;
        features |= 1 << (FEATURE_HAS_MAP_SHIFT + kind) | u32::from(!is_shared) << kind;
    }
    features
}

/// A bit for each map that is sampled of a material's layer. Its height is, if it or one above it blends by height.
pub fn sampled_maps<T: PartialEq>(material: &Material<T>, index: usize) -> u32 {
    let layer = index.checked_sub(1).map_or(material, |index| &material.layers[index].material);
    let decides = material.layers[index.saturating_sub(1)..].iter().any(|layer| layer.blend == LayerBlend::Height);
    (features(layer) % (1 << MAP_COUNT)) | only_if(decides && layer.height_map.is_some(), 1 << MAP_EXTRA)
}

/// A map that is turned or mirrored on the surface has its slopes turned with it. Their y points against V.
fn normal_axes<T>(map: Option<&Map<T>>, scale: f32) -> Mat2 {
    let rows = map.map_or(Mat2::IDENTITY, |map| map.transform.matrix2.transpose());
    let flip = Mat2::from_diagonal(Vec2::new(1.0, -1.0));
    flip * Mat2::from_cols(rows.x_axis.normalize_or_zero(), rows.y_axis.normalize_or_zero()) * flip * scale
}

/// A map's UV set and axes as it lies in a layer. Triplanar tiling goes into those.
fn projected<T>(map: &Map<T>, layer: &Material<T>) -> (u32, Mat2) {
    let axes = map.transform.matrix2;
    layer.triplanar.map_or((map.uv_set, axes), |triplanar| (0, axes * triplanar.tiling))
}

fn parallax_record(parallax: Parallax) -> ParallaxRecord {
    let usual_middle = if parallax.mode == ParallaxMode::Offset { 0.5 } else { 1.0 };
    ParallaxRecord {
        mode: parallax.mode as u32,
        scale: parallax.scale,
        lift: 1.0 - parallax.middle.unwrap_or(usual_middle),
        refinements: only_if(parallax.mode == ParallaxMode::Occlusion, parallax.refinements),
        steps: parallax.steps.map(|steps| steps as f32).into(),
        fade: fade_record(parallax.fade),
        has_self_shadow: parallax.self_shadow.into(),
        has_depth_offset: parallax.depth_offset.into(),
        ..ParallaxRecord::zeroed()
    }
}

fn ground_record(GroundBlend { texture, height_texture, width, noise, normal }: GroundBlend) -> GroundBlendRecord {
    let (surface, height) = (texture.code(), height_texture.unwrap_or(texture).code());
    GroundBlendRecord { surface, height, width, noise, normal, ..Zeroable::zeroed() }
}

impl<T: PartialEq> Compiler<'_, T> {
    fn map_in(&self, map: &Map<T>, layer: &Material<T>) -> Result<MapRecord> {
        let (mut record, (uv_set, axes)) = ((self.record_of)(map)?, projected(map, layer));
        if record.sampling >> shaders::SAMPLE_UDIM_SHIFT != 0
            && (layer.triplanar.is_some() || layer.hex_tiling.is_some())
        {
            return Err(Error::InvalidArgument(
                "a UDIM set cannot be triplanar or hex tiled, since it does not repeat".into(),
            ));
        }
        record.axes = axes.to_cols_array().into();
        record.sampling &= !only_if(uv_set == 0, shaders::SAMPLE_SECOND_UV_SET);
        Ok(record)
    }

    /// Adds a map that is sampled on its own, and returns its index.
    fn lone(&mut self, map: &Map<T>) -> Result<u32> {
        let record = (self.record_of)(map)?;
        self.traits |= sampling_traits(&record);
        self.maps.push(record);
        Ok(self.maps.len() as u32 - 1)
    }

    /// Adds the records of maps that are sampled together, unless there are none, and returns the index of the first.
    fn run(&mut self, maps: Run<T>, sampled: u32, layer: &Material<T>) -> Result<u32> {
        let first = self.maps.len() as u32;
        if maps.iter().any(Option::is_some) {
            let record = |map: Option<&Map<T>>| map.map_or(Ok(MapRecord::zeroed()), |map| self.map_in(map, layer));
            let mut records = maps.into_iter().map(record).collect::<Result<Vec<MapRecord>>>()?;
            join_layouts(&mut records, sampled);
            for (slot, record) in records.iter().enumerate() {
                self.traits |=
                    sampling_traits(record) | only_if(sampled >> slot & 1 == 1, layout_trait(record, sampled));
            }
            self.maps.extend(records);
        }
        Ok(first)
    }

    fn offset(&mut self, offset: &Offset<T>, has_function: bool) -> Result<CompiledOffset> {
        let index = offset.height.as_ref().map(|height| self.lone(&height.map)).transpose()?;
        Ok(CompiledOffset::new(offset, has_function, index.map(|index| (index, self.maps[index as usize]))))
    }

    fn layer(&mut self, material: &Material<T>, sampled: u32) -> Result<MaterialRecord> {
        let (features, usual) = (features(material), usual_maps(material));
        let is_height_read = sampled >> MAP_EXTRA == 1
            || material.parallax.is_some()
            || self.techniques & shaders::TECHNIQUE_DISPLACEMENT != 0;
        let height = material.height_map.as_ref().filter(|_| is_height_read);
        let first_map =
            self.run(std::array::from_fn(|slot| usual.get(slot).map_or(height, |map| *map)), sampled, material)?;
        let record = |slot: u32| &self.maps[(first_map + slot) as usize];
        for kind in (0..MAP_COUNT).filter(|kind| sampled >> kind & 1 == 1) {
            self.traits |= kind_traits(kind, record(kind));
        }
        self.techniques |= height.map_or(0, |_| pool_bit(record(MAP_EXTRA))) << shaders::TECHNIQUE_HEIGHT_POOLS_SHIFT;
        Ok(MaterialRecord {
            base_color: material.base_color,
            metallic: material.metallic,
            emissive: material.emissive,
            roughness: material.roughness,
            specular_color: material.specular_color,
            specular: material.specular,
            normal_axes: normal_axes(material.normal_map.as_ref(), material.normal_scale).to_cols_array().into(),
            double_sided: material.double_sided.into(),
            occlusion_strength: material.occlusion_strength,
            features,
            first_map,
            tiling: material.triplanar.map_or(1.0, |triplanar| triplanar.tiling),
            opacity: material.opacity,
            alpha_cutoff: material.alpha_cutoff,
            translucency: if lets_light_through(material) { material.translucency } else { 0.0 },
            kinds: match material.alpha_mode {
                AlphaMode::Opaque => 1 << KIND_OPAQUE,
                AlphaMode::Mask => 1 << KIND_MASKED,
                AlphaMode::Blend => {
                    1 << KIND_BLENDED | only_if(material.opacity >= COVERING_ALPHA as f32 / 255.0, 1 << KIND_MASKED)
                }
            },
            ..MaterialRecord::zeroed()
        })
    }

    fn recipe(&mut self, material: &Material<T>, layers: &[MaterialRecord]) -> Result<Recipe> {
        let mut masks = material.layers.iter().flat_map(|layer| &layer.masks);
        let mut recipe = Recipe {
            layer_count: material.layers.len() as u32 + 1,
            is_tinted: (!masks.any(|mask| matches!(mask.source, MaskSource::VertexColor(_)))).into(),
            variation: material.variation.map_or(Vec2::ZERO, |it| Vec2::new(it.color, it.blend_width)),
            variation_rate: material.variation.map_or(0.0, |it| it.size.recip()),
            fills: [0, 1, 2]
                .map(|index| f32::from(material.layers.get(index).is_some_and(|it| !it.keeps_relief)))
                .into(),
            parallax: material.parallax.map_or(ParallaxRecord::zeroed(), parallax_record),
            displacement: material.displacement.map_or(Zeroable::zeroed(), displacement_record),
            detail: self.detail(material.detail.as_ref().unwrap_or(&Detail::default()), material)?,
            ground: material.ground.map_or(Zeroable::zeroed(), ground_record),
            ..Recipe::zeroed()
        };
        recipe.layers[0] = self.projection(material)?;
        for (record, layer) in recipe.layers[1..].iter_mut().zip(&material.layers) {
            *record = LayerRecord {
                amount: layer.amount,
                blend_width: layer.blend_width,
                mask_count: layer.masks.len() as u32,
                ..self.projection(&layer.material)?
            };
            record.flags |= only_if(layer.blend == LayerBlend::Height, shaders::LAYER_BLENDS_BY_HEIGHT);
            for (record, mask) in record.masks.iter_mut().zip(&layer.masks) {
                *record = self.mask(mask)?;
            }
            record.masks[0].combine = shaders::COMBINE_MULTIPLY;
        }
        for (index, (record, layer)) in recipe.layers.iter_mut().zip(layers).enumerate() {
            (record.first_map, record.sampled) = (layer.first_map, sampled_maps(material, index));
        }
        Ok(recipe)
    }

    fn projection(&mut self, layer: &Material<T>) -> Result<LayerRecord> {
        let first = usual_maps(layer).into_iter().chain([layer.height_map.as_ref()]).flatten().next();
        let first = first.map(|map| projected(map, layer));
        let axes = first.map(|(_, axes)| axes).filter(|axes| axes.inverse().is_finite());
        let (triplanar, hex) = (layer.triplanar.unwrap_or_default(), layer.hex_tiling.unwrap_or_default());
        // Where all maps are triplanar, a layer without any is taken to be so too. One axis is then enough.
        let (sharpness, cutoff) =
            if layer.triplanar.is_some() { (triplanar.sharpness, triplanar.cutoff) } else { (64.0, 0.9) };
        let is_displaced = self.techniques & shaders::TECHNIQUE_DISPLACEMENT != 0;
        Ok(LayerRecord {
            axes: axes.unwrap_or(Mat2::IDENTITY).to_cols_array().into(),
            offset: triplanar.offset,
            flags: only_if(layer.triplanar.is_some(), shaders::LAYER_TRIPLANAR)
                | only_if(is_in_object_space(layer), shaders::LAYER_OBJECT_SPACE)
                | only_if(is_displaced && layer.height_map.is_some(), shaders::LAYER_HAS_HEIGHT)
                | only_if(is_displaced && layer.has_only_height(), shaders::LAYER_BUMPS)
                | only_if(triplanar.two_projections, shaders::LAYER_TWO_PROJECTIONS)
                | only_if(layer.hex_tiling.is_some() && first.is_some(), shaders::LAYER_HEX)
                | only_if(first.is_some_and(|(uv_set, _)| uv_set == 1), shaders::LAYER_SECOND_UV_SET),
            direction_map: layer.direction_map().map_or(Ok(NO_INDEX), |map| self.lone(map))?,
            direction_scale: layer.normal_scale,
            least_facing: cutoff.powf(sharpness.recip()),
            sharpness,
            cutoff,
            weak_axis_blur: triplanar.weak_axis_blur,
            hex_cells: hex.cells,
            hex_rotation: hex.rotation.to_radians(),
            hex_sharpness: hex.sharpness,
            ..LayerRecord::zeroed()
        })
    }

    fn mask(&mut self, mask: &Mask<T>) -> Result<MaskRecord> {
        let (source, index, vector) = match mask.source {
            MaskSource::VertexColor(channel) => (shaders::SOURCE_VERTEX_COLOR, channel, Vec3::ZERO),
            MaskSource::Texture(ref map) => (shaders::SOURCE_MAP, self.lone(map)?, Vec3::ZERO),
            MaskSource::Height => (shaders::SOURCE_HEIGHT, 0, Vec3::ZERO),
            MaskSource::Direction(direction) => (shaders::SOURCE_DIRECTION, 0, direction.normalize()),
            MaskSource::Noise { size, seed } => (shaders::SOURCE_NOISE, seed, Vec3::X / size),
            MaskSource::Runtime(name) => (shaders::SOURCE_RUNTIME, name.code(), Vec3::ZERO),
        };
        let slope = mask.slope();
        Ok(MaskRecord { vector, source, index, combine: mask.combine as u32, threshold: mask.threshold, slope })
    }

    fn detail(&mut self, detail: &Detail<T>, material: &Material<T>) -> Result<DetailRecord> {
        let (mut maps, color, normal): (Run<T>, _, _) =
            ([None; _], detail.color_map.as_ref(), detail.normal_map.as_ref());
        (maps[MAP_NORMAL as usize], maps[MAP_EXTRA as usize]) = (normal, color);
        let sampled = only_if(normal.is_some(), 1 << MAP_NORMAL) | only_if(color.is_some(), 1 << MAP_EXTRA);
        let first_map = self.run(maps, sampled, material)?;
        let pools = color.map_or(0, |_| pool_bit(&self.maps[(first_map + MAP_EXTRA) as usize]));
        self.techniques |= pools << shaders::TECHNIQUE_DETAIL_POOLS_SHIFT
            | only_if(normal.is_some(), shaders::TECHNIQUE_DETAIL_NORMAL);
        Ok(DetailRecord {
            normal_axes: normal_axes(detail.normal_map.as_ref(), detail.normal_scale).to_cols_array().into(),
            first_map,
            sampled,
            fade: fade_record(detail.fade),
            color_strength: detail.color_strength,
            is_overlay: (detail.color_blend == ColorBlend::Overlay).into(),
            normal_blend: detail.normal_blend as u32,
            reserved: 0,
        })
    }
}

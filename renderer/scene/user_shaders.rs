//! The shaders that materials have: their values on the GPU, and which of them each program needs.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use glam::UVec4;

use super::needs::{SceneNeeds, Tally};
use super::textures::{Textures, sampling_traits};
use crate::glsl::{Code, Kind, Link, Uniform};
use crate::gpu::{Buffer, Recompile};
use crate::graph::{Graph, Table};
use crate::shaders::{
    FUNCTION_OFFSET, FUNCTION_OPACITY, FUNCTION_SURFACE, MapRecord, Moment, SAMPLE_SECOND_UV_SET, TRAIT_FLAGS_SHIFT,
    VARIANT_COUNT,
};
use crate::{AlphaMode, Error, Material, Result, Shader};

/// So many choices of shaders keep their pipelines while nothing uses them, for materials that come and go.
const MOST_IDLE_LINKS: usize = 16;

/// What a material asks of the programs for its shader. All are zero without one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ShaderNeeds {
    number: u32,
    /// The `FUNCTION_` bits of those that run, and of those among them that go by the time.
    pub functions: u32,
    pub timed: u32,
    /// And of those that read a runtime texture.
    pub grounded: u32,
}

/// A material's shader, checked against what the material gives it.
#[derive(Clone)]
pub struct BoundShader {
    code: Arc<Code>,
    pub needs: ShaderNeeds,
    pub traits: u32,
    pub maps: Vec<MapRecord>,
    /// For each uniform. A map's is an index into `maps`.
    words: Vec<UVec4>,
}

/// For each shader's number, the functions that a program calls.
type Choice = BTreeMap<u32, u32>;

#[derive(Default)]
struct Checked {
    /// By the source, with a number that no other ever has.
    codes: HashMap<String, (u32, Arc<Code>)>,
    count: u32,
}

pub struct UserShaders {
    values: Table<UVec4>,
    /// One that no material has stays until the next frame, so a scene that is loaded again compiles only what has changed.
    checked: Mutex<Checked>,
    /// With the `user_code` of each. The last was used last.
    links: Vec<(Choice, u32, Arc<Link>)>,
    link_count: u32,
}

impl BoundShader {
    /// All that one of its functions goes by, besides the time.
    pub fn inputs_of(&self, function: u32) -> Option<impl PartialEq + use<>> {
        let read = self.code.uniforms.iter().zip(&self.words).filter(|(uniform, _)| uniform.readers & function != 0);
        let inputs = read.map(|(uniform, &word)| match uniform.kind.is_map() {
            true => (Uniform::UNSET, self.maps.get(word.x as usize).copied()),
            false => (word, None),
        });
        (self.needs.functions & function != 0).then(|| (self.needs.number, Vec::from_iter(inputs)))
    }
}

impl UserShaders {
    pub fn new() -> Self {
        let mut values = Table::new("shader values");
        values.insert_one(UVec4::ZERO);
        Self { values, checked: Mutex::default(), links: Vec::new(), link_count: 0 }
    }

    /// Compiles a material's shader, unless that source is known. Its textures must exist.
    pub fn bind(&self, material: &Material, textures: &Textures) -> Result<Option<BoundShader>> {
        let Some(shader) = &material.shader else { return Ok(None) };
        let (number, code) = self.code_of(shader)?;
        let blame = |error: Error| Error::InvalidArgument(format!("{}: {error}", shader.name));
        let functions = code.functions_for(material).map_err(blame)?;
        let (mut given, mut maps) = (HashMap::new(), Vec::new());
        for (name, values) in &shader.parameters {
            given.insert(name, code.uniform(name, false).and_then(|uniform| uniform.word(values)).map_err(blame)?);
        }
        for (name, map) in &shader.maps {
            let usage = textures.usage_of(map.texture)?;
            code.uniform(name, true).and_then(|uniform| uniform.check_usage(usage)).map_err(blame)?;
            given.insert(name, UVec4::X * maps.len() as u32);
            maps.push(textures.record(map)?);
        }
        let words = code.uniforms.iter().map(|it| given.get(&it.name).copied().unwrap_or(Uniform::UNSET)).collect();
        let own = u32::from(code.reads_second_uvs) * (SAMPLE_SECOND_UV_SET << TRAIT_FLAGS_SHIFT);
        let traits = maps.iter().fold(own, |traits, map| traits | sampling_traits(map));
        let grounded = code.uniforms.iter().filter(|it| it.kind == Kind::Runtime).fold(0, |all, it| all | it.readers);
        let needs = ShaderNeeds { number, functions, timed: code.timed & functions, grounded: grounded & functions };
        Ok(Some(BoundShader { code, needs, traits, maps, words }))
    }

    fn code_of(&self, shader: &Shader) -> Result<(u32, Arc<Code>)> {
        let Checked { codes, count } = &mut *self.checked.lock().unwrap_or_else(PoisonError::into_inner);
        if !codes.contains_key(&shader.source) {
            codes.insert(shader.source.clone(), (*count + 1, Code::new(&shader.name, &shader.source)?.into()));
            *count += 1;
        }
        Ok(codes[&shader.source].clone())
    }

    /// Writes its words. Its maps are in their table from `first_map` on.
    pub fn hold(&mut self, shader: &BoundShader, first_map: u32) -> Range<u32> {
        let mut words = vec![UVec4::new(shader.needs.number, shader.needs.functions, 0, 0)];
        words.extend(shader.code.uniforms.iter().zip(&shader.words).map(|(uniform, &word)| {
            if uniform.kind.is_map() && word != Uniform::UNSET { word + UVec4::X * first_map } else { word }
        }));
        self.values.insert(words.into_iter())
    }

    pub fn release(&mut self, words: Range<u32>) {
        self.values.remove(words);
    }

    /// Tells `needs` and the graph which shaders each program has in it, and returns the table of values.
    pub fn upload(&mut self, graph: &mut Graph, tally: &Tally, needs: &mut SceneNeeds, time: f64) -> Result<Buffer> {
        let codes = &mut self.checked.get_mut().unwrap_or_else(PoisonError::into_inner).codes;
        codes.retain(|_, (_, code)| Arc::strong_count(code) > 1);
        let codes: HashMap<u32, Arc<Code>> = codes.values().cloned().collect();
        self.links.retain(|(choice, ..)| choice.keys().all(|number| codes.contains_key(number)));

        let mut bins = [const { Choice::new() }; VARIANT_COUNT as usize];
        let [mut blended, mut cutouts, mut offsets] = [const { Choice::new() }; 3];
        for own in tally.of_surfaces().filter(|own| own.shader.functions != 0) {
            let choose = |choice: &mut Choice, functions: u32| {
                if own.shader.functions & functions != 0 {
                    *choice.entry(own.shader.number).or_default() |= own.shader.functions & functions;
                }
            };
            choose(&mut bins[(own.techniques % VARIANT_COUNT) as usize], FUNCTION_SURFACE);
            choose(
                &mut blended,
                if own.alpha_mode == AlphaMode::Blend { FUNCTION_SURFACE | FUNCTION_OPACITY } else { 0 },
            );
            choose(&mut cutouts, FUNCTION_OPACITY);
            choose(&mut offsets, FUNCTION_OFFSET);
        }
        let places = needs.variants.iter_mut().map(|variant| &mut variant.user_code);
        let places = places.chain([&mut needs.blended.user_code, &mut needs.opacity_code, &mut needs.offset_code]);
        let mut in_use = 0;
        for (place, choice) in places.zip(bins.into_iter().chain([blended, cutouts, offsets])) {
            if !choice.is_empty() {
                (*place, in_use) = (self.link(choice, &codes), in_use + 1);
            }
        }
        self.links.drain(..self.links.len().saturating_sub(in_use + MOST_IDLE_LINKS));
        graph.set_user_code(
            self.links.iter().map(|(_, id, link)| (*id, link.clone() as Arc<dyn Recompile>)).collect(),
        )?;

        if tally.has_timed_shader() {
            let Moment { seconds, fraction } = Moment::of(time);
            *self.values.edit(0) = UVec4::new(seconds as u32, fraction.to_bits(), 0, 0);
        }
        self.values.upload(graph)
    }

    fn link(&mut self, choice: Choice, codes: &HashMap<u32, Arc<Code>>) -> u32 {
        let link = match self.links.iter().position(|(known, ..)| *known == choice) {
            Some(place) => self.links.remove(place),
            None => {
                let parts =
                    Vec::from_iter(choice.iter().map(|(&number, &functions)| (number, &*codes[&number], functions)));
                self.link_count += 1;
                (choice, self.link_count, Link::new(&parts).into())
            }
        };
        self.links.push_mut(link).1
    }

    pub fn submitted(&mut self) {
        self.values.submitted();
    }
}

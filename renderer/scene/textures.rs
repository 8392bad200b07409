//! Textures, and the records of the maps that name them.

use std::collections::HashMap;
use std::ops::Range;

use super::handles::{Generations, TextureId};
use crate::gpu::Device;
use crate::pack::PageFormat;
use crate::shaders::{
    MAP_COUNT, MAP_METALLIC, MAP_OCCLUSION, MAP_ROUGHNESS, MAP_SPECULAR, MapRecord, POOL_BC4, POOL_BC7, POOL_R16,
    SAMPLE_CLAMP_U, SAMPLE_LAYOUT_SHIFT, SAMPLE_MAGNIFY_NEAREST, SAMPLE_MINIFY_NEAREST, SAMPLE_MIRROR_U,
    SAMPLE_NEAREST_MIP, SAMPLE_POOL_SHIFT, SAMPLE_SECOND_UV_SET, SAMPLE_UDIM_SHIFT, TRAIT_FLAGS_SHIFT,
    TRAIT_MIXED_LAYOUTS, TRAIT_POOLS_SHIFT, TRAIT_UDIM, TileRecord,
};
use crate::stream::Streamer;
use crate::{BakedTexture, Error, Filter, Map, Result, TextureUsage, Wrap};

struct Entry {
    texture: BakedTexture,
    tiles: Range<u32>,
    first_tile: TileRecord,
    /// The maps and lightmaps that name it.
    uses: u32,
}

pub struct Textures {
    /// By the index of a handle, which is that of the texture's first tile.
    entries: HashMap<u32, Entry>,
    generations: Generations,
}

impl Textures {
    pub fn new() -> Self {
        Self { entries: HashMap::new(), generations: Generations::new("texture") }
    }

    pub fn add(
        &mut self,
        device: &Device,
        streamer: &mut Streamer,
        texture: &BakedTexture,
        is_resident: bool,
    ) -> Result<TextureId> {
        let (tiles, first_tile) = streamer.textures.add(device, texture, is_resident)?;
        let id = TextureId(self.generations.issue(tiles.start));
        self.entries.insert(tiles.start, Entry { texture: texture.clone(), tiles, first_tile, uses: 0 });
        Ok(id)
    }

    pub fn remove(&mut self, streamer: &mut Streamer, id: TextureId) -> Result<()> {
        let Entry { tiles, uses: 0, .. } = self.entry(id)? else {
            return Err(Error::InvalidArgument(
                "a material or a lightmap still uses the texture; change or remove that first".into(),
            ));
        };
        let tiles = tiles.clone();
        self.entries.remove(&tiles.start);
        self.generations.retire(tiles.start);
        streamer.textures.remove(tiles);
        Ok(())
    }

    pub fn get(&self, id: TextureId) -> Result<&BakedTexture> {
        Ok(&self.entry(id)?.texture)
    }

    pub fn usage_of(&self, id: TextureId) -> Result<TextureUsage> {
        Ok(self.entry(id)?.texture.usage())
    }

    /// The texture must exist.
    pub fn count_use(&mut self, id: TextureId, by: i32) {
        let entry = self.generations.index_of(id.0).ok().and_then(|index| self.entries.get_mut(&index));
        let uses = &mut entry.expect("only textures that exist are named").uses;
        *uses = uses.wrapping_add_signed(by);
    }

    pub fn record(&self, map: &Map) -> Result<MapRecord> {
        let Entry { texture, tiles, first_tile, .. } = self.entry(map.texture)?;
        let udim_length = if texture.tiles()[0].udim.is_some() { tiles.len() as u32 } else { 0 };
        Ok(map_record(map, texture.format(), udim_length, tiles.start, *first_tile))
    }

    fn entry(&self, id: TextureId) -> Result<&Entry> {
        Ok(&self.entries[&self.generations.index_of(id.0)?])
    }
}

/// `udim_length` is zero for a texture that is no UDIM set.
pub fn map_record<T>(
    map: &Map<T>,
    format: PageFormat,
    udim_length: u32,
    first_tile: u32,
    tile: TileRecord,
) -> MapRecord {
    let wrap = |axis: usize| match map.wrap[axis] {
        Wrap::Repeat if udim_length == 0 => 0,
        Wrap::Mirror if udim_length == 0 => SAMPLE_MIRROR_U << axis,
        _ => SAMPLE_CLAMP_U << axis,
    };
    let nearest = |filter: Filter, flag: u32| if filter == Filter::Nearest { flag } else { 0 };
    let filters = nearest(map.magnify, SAMPLE_MAGNIFY_NEAREST)
        | nearest(map.minify, SAMPLE_MINIFY_NEAREST)
        | nearest(map.mips, SAMPLE_NEAREST_MIP);
    let fields = (format as u32) << SAMPLE_POOL_SHIFT | udim_length << SAMPLE_UDIM_SHIFT;
    MapRecord {
        axes: map.transform.matrix2.to_cols_array().into(),
        offset: map.transform.translation,
        sampling: wrap(0) | wrap(1) | filters | (map.uv_set * SAMPLE_SECOND_UV_SET) | fields,
        first_tile,
        tile,
    }
}

/// Tells each of a material's maps which of the usual ones have its layout. `sampled` has a bit for each map that counts.
pub fn join_layouts(maps: &mut [MapRecord], sampled: u32) {
    // A UDIM set's tiles may have any sizes, so it stands alone.
    let layout = |(kind, map): (u32, &MapRecord)| {
        let (flags, set) =
            (map.sampling % (1 << SAMPLE_POOL_SHIFT), (map.sampling >> SAMPLE_UDIM_SHIFT != 0).then_some(kind));
        (sampled >> kind & 1 == 1).then_some((map.axes, map.offset, flags, map.tile.size, map.tile.paging, set))
    };
    let layouts = Vec::from_iter((0..).zip(&*maps).map(layout));
    for (map, own) in maps.iter_mut().zip(&layouts).filter(|(_, own)| own.is_some()) {
        let alike: u32 = (0..).zip(&layouts).map(|(kind, other)| u32::from(other == own) << kind).sum();
        map.sampling |= (alike % (1 << MAP_COUNT)) << SAMPLE_LAYOUT_SHIFT;
    }
}

/// What the way in which a map is sampled asks of the shaders.
pub fn sampling_traits(map: &MapRecord) -> u32 {
    (map.sampling % (1 << SAMPLE_POOL_SHIFT)) << TRAIT_FLAGS_SHIFT
        | (u32::from(map.sampling >> SAMPLE_UDIM_SHIFT != 0) * TRAIT_UDIM)
}

/// A bit for the pool of a map that can lie in several, as at `TRAIT_POOLS_SHIFT`.
pub fn pool_bit(map: &MapRecord) -> u32 {
    let pool = [POOL_BC7, POOL_BC4, POOL_R16].iter().position(|&pool| pool == map.sampling >> SAMPLE_POOL_SHIFT & 0xf);
    pool.map_or(0, |pool| 1 << pool)
}

/// Set unless one look-up serves the map and all those that are `sampled` with it.
pub fn layout_trait(map: &MapRecord, sampled: u32) -> u32 {
    u32::from(!(map.sampling >> SAMPLE_LAYOUT_SHIFT ^ sampled).is_multiple_of(1 << MAP_COUNT)) * TRAIT_MIXED_LAYOUTS
}

/// What it asks of the shaders that a material has a map of this kind.
pub fn kind_traits(kind: u32, map: &MapRecord) -> u32 {
    let scalar = [MAP_OCCLUSION, MAP_ROUGHNESS, MAP_METALLIC, MAP_SPECULAR].iter().position(|&scalar| scalar == kind);
    1 << kind | scalar.map_or(0, |scalar| pool_bit(map) << (TRAIT_POOLS_SHIFT as usize + 3 * scalar))
}

//! One `[runtime_textures.NAME]` table.

use std::sync::Arc;

use glam::{DVec2, Vec3Swizzles};

use super::{extent, paging, rising};
use crate::bounds::WORLD_LIMIT;
use crate::import::fault::{Fault, Parsed};
use crate::import::measure::bounds_of_landscape;
use crate::import::scene_file::description::Names;
use crate::import::scene_file::value::Value;
use crate::{MAX_RUNTIME_TILES, ModelLandscape, RuntimeContent, RuntimeTexture, TextureName};

const KEYS: [&str; 8] = ["content", "over", "corner", "size", "heights", "tile_count", "tile_size", "border"];

pub(super) struct TexturePlan {
    texture: RuntimeTexture,
    /// The landscape that gives it its corner and its size.
    over: Option<usize>,
    /// Whether that gives it its heights too.
    takes_heights: bool,
    /// Where it is written, in bytes.
    pub offset: usize,
}

impl TexturePlan {
    pub fn read(value: Value, names: &Names) -> Parsed<Self> {
        let table = value.table(&KEYS)?;
        let name = value.key.parse::<TextureName>().map_err(|error| value.fault(error.to_string()))?;
        let content = table.require("content")?.named("content", RuntimeContent::ALL, RuntimeContent::name)?;
        if content != RuntimeContent::Height {
            table.forbid(&["heights"], "is for a texture whose content is \"height\"")?;
        }
        let over = table.read("over", |entry| names.landscape(entry))?;
        let size = match (over, table.get("size")) {
            (None, None) => return Err(value.fault(format!("'{}' needs the key 'size', or 'over'", value.key))),
            (None, Some(size)) => extent(size)?,
            (Some(_), _) => table.forbid(&["corner", "size"], "follows from 'over'").map(|()| DVec2::ONE)?,
        };
        let corner = table.read("corner", |entry| entry.list::<f64, 2>(Value::number))?;
        let mut texture = RuntimeTexture::new(name, content, corner.map_or(-size / 2.0, DVec2::from), size);
        let heights = table.read("heights", |entry| rising(entry, [-WORLD_LIMIT, WORLD_LIMIT]))?;
        texture.heights = heights.map_or(texture.heights, |ends| ends.map(|end| end as f32));
        let tile_count = table.read("tile_count", |entry| entry.whole(1..=MAX_RUNTIME_TILES))?;
        (texture.tile_count, texture.paging) = (tile_count.unwrap_or(texture.tile_count), paging(&table)?);
        let takes_heights = content == RuntimeContent::Height && heights.is_none();
        Ok(Self { texture, over, takes_heights, offset: value.offset })
    }

    pub fn finish(&self, landscapes: &[Arc<ModelLandscape>]) -> Parsed<RuntimeTexture> {
        let mut texture = self.texture;
        if let Some(landscape) = self.over.map(|index| &landscapes[index].landscape) {
            (texture.corner, texture.size) = (landscape.origin.xz(), landscape.size);
            if self.takes_heights {
                // With room for what lies on it, and for edits.
                let bounds = bounds_of_landscape(landscape);
                let room = bounds.size().y / 8.0 + 8.0;
                texture.heights = [(bounds.min.y - room) as f32, (bounds.max.y + room) as f32];
            }
        }
        texture.check().map_err(|error| Fault::on_line(self.offset, error.to_string()))?;
        Ok(texture)
    }
}

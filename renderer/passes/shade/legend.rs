//! Lays out a view's name and the meaning of its colours as two lines of character cells.

use std::ops::RangeInclusive;

use font8x8::legacy::BASIC_LEGACY;
use glam::UVec2;

use super::Panel;
use crate::Show;
use crate::shaders::{
    DENSITY_COLDEST_PIXELS, GLYPH_HEIGHT, GLYPH_WIDTH, Glyph, HOTTEST_LIGHTS, HOTTEST_MIP, HOTTEST_SAMPLES,
    HOTTEST_TEXELS, OVERDRAW_HOTTEST_WRITES, PALETTE_AXIS, PALETTE_GREY, PALETTE_HEAT, PALETTE_PATH, PALETTE_RESIDENCY,
    PATH_HARDWARE, PATH_SMALL, PATH_TILED, RESIDENCY_HOTTEST_RATIO, Shading,
};

/// A ramp has as many of these cells as there is room for.
const RAMP_CELLS: RangeInclusive<u16> = 3..=12;

/// A bitmap, and the palette and value of its colour.
type Cell = ([u8; 8], u32, f32);

/// Keeps text about the same size on screen as pictures get finer.
pub fn scale_for(panel: UVec2) -> u32 {
    (panel.x / 600).min(panel.y / 340).max(1)
}

fn text(text: &str) -> Vec<Cell> {
    text.bytes().map(|letter| (BASIC_LEGACY[usize::from(letter & 0x7f)], PALETTE_GREY, 0.95)).collect()
}

fn ramp(low: &str, palette: u32, [from, to]: [f32; 2], high: &str, cells: u16) -> Vec<Cell> {
    let cell = |index: u16| ([0xff; 8], palette, from + (to - from) * f32::from(index) / f32::from(cells - 1));
    [text(&format!(" {low} ")), (0..cells).map(cell).collect(), text(&format!(" {high} "))].concat()
}

fn swatches(palette: u32, entries: [(u32, &str); 3]) -> Vec<Cell> {
    let swatch =
        |(value, name): (u32, &str)| [vec![([0xff; 8], palette, value as f32)], text(&format!(" {name} "))].concat();
    [text(" "), entries.map(swatch).concat()].concat()
}

/// Three significant digits.
fn number(value: f32) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 9.0) as usize)
}

fn lines(show: Show, shading: &Shading, cells: u16) -> (&'static str, Vec<Cell>) {
    let heat = |cold: &str, hot: &str| ramp(cold, PALETTE_HEAT, [0.0, 1.0], hot, cells);
    let share = || ramp("0", PALETTE_GREY, [0.0, 1.0], "1", cells);
    let range = shading.distance_range;
    match show {
        Show::Lit | Show::Overview => ("Lit", Vec::new()),
        Show::BaseColor => ("Base colour", Vec::new()),
        Show::Normal => ("World-space normal", swatches(PALETTE_AXIS, [(0, "+X"), (1, "+Y"), (2, "+Z")])),
        Show::Depth => ("Distance", ramp(&number(range.x), PALETTE_GREY, [1.0, 0.1], &number(range.y), cells)),
        Show::Uv => ("First UV set", text(" red U, green V, blue none ")),
        Show::Clusters => ("Clusters", Vec::new()),
        Show::Triangles => ("Triangles", Vec::new()),
        Show::Density => ("Pixels in a triangle", heat(&format!("{DENSITY_COLDEST_PIXELS}+"), "1")),
        Show::Instances => ("Instances", Vec::new()),
        Show::Lod => ("Level of detail", heat("0 (source)", &shading.highest_level.to_string())),
        Show::Raster => (
            "Raster path",
            swatches(PALETTE_PATH, [(PATH_SMALL, "small"), (PATH_TILED, "tiled"), (PATH_HARDWARE, "hardware")]),
        ),
        Show::Overdraw => ("Writes to a pixel", heat("1", &format!("{OVERDRAW_HOTTEST_WRITES}+"))),
        Show::Roughness => ("Roughness", share()),
        Show::Metallic => ("Metal", share()),
        Show::Occlusion => ("Occlusion", share()),
        Show::Pages => ("Page borders by mip", heat("0", &format!("{HOTTEST_MIP}+"))),
        Show::Mip => ("Resident mip", heat("0", &format!("{HOTTEST_MIP}+"))),
        Show::TexelDensity => ("Texels in a unit", heat("1", &format!("{HOTTEST_TEXELS}+"))),
        Show::Shadow => ("Sunlight", share()),
        Show::ShadowPages => ("Shadow pages", text(" green cached, red drawn now ")),
        Show::AmbientOcclusion => ("Ambient occlusion", share()),
        Show::Lights => ("Lights in a tile", heat("0", &format!("{HOTTEST_LIGHTS}+"))),
        Show::Cost => ("Texture samples", heat("1", &format!("{HOTTEST_SAMPLES}+"))),
        Show::Pools => ("Texture pools", text(" BC7, BC5, BC4, R16 ")),
        Show::Residency | Show::TextureResidency => {
            let missing = ramp(
                "resident  too coarse",
                PALETTE_RESIDENCY,
                [0.0, 1.0],
                &format!("{RESIDENCY_HOTTEST_RATIO}x"),
                cells,
            );
            let title = if show == Show::Residency { "Residency" } else { "Texture residency" };
            (title, [text(" "), vec![([0xff; 8], PALETTE_RESIDENCY, -1.0)], missing].concat())
        }
    }
}

/// The cells in a panel's top left corner. A line that does not fit is left out whole, since a cut one would mislead.
pub fn lay_out(panel: &Panel, scale: u32, shading: &Shading) -> Vec<Glyph> {
    let (cell_size, margin) = (UVec2::new(GLYPH_WIDTH, GLYPH_HEIGHT) * scale, UVec2::splat(4 * scale));
    let room = panel.size.saturating_sub(margin) / cell_size;
    let fits = |line: &Vec<Cell>| line.len() <= room.x as usize;
    let title = Some(text(&format!(" {} ", lines(panel.show, shading, *RAMP_CELLS.end()).0))).filter(fits);
    let key = RAMP_CELLS.rev().map(|cells| lines(panel.show, shading, cells).1).find(fits);
    let mut glyphs = Vec::new();
    for (row, line) in (0..room.y).zip(title.into_iter().chain(key)) {
        glyphs.extend((0..).zip(line).map(|(column, (bitmap, palette, value))| Glyph {
            position: (panel.corner + margin + UVec2::new(column, row) * cell_size).as_ivec2(),
            bitmap: bytemuck::cast(bitmap),
            palette,
            value,
        }));
    }
    glyphs
}

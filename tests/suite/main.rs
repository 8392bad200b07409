//! The integration tests, in one binary so that they link once.

mod bake;
mod command;
mod compatibility;
mod gpu;
mod header;
mod import;
mod landscape_edits;
mod layout;
mod manual;
mod material_cost;
mod normal_baking;
mod pack;
mod scene_decals;
mod scene_file;
mod scene_groups;
mod scene_includes;
mod scene_landscapes;
mod scene_lightmaps;
mod scene_lights;
mod scene_paint;
mod scene_scatter;
mod shader_code;
mod support;
mod viewer;

//! What there is to draw: materials, meshes, instances, decals and the ground, each in tables on the GPU, and lights.
//!
//! The CPU's work in a frame follows what changed, never what exists.

mod cells;
mod changes;
mod decals;
mod deformers;
mod ground;
mod handles;
mod instances;
mod lightmaps;
mod lights;
mod material_lists;
mod materials;
mod meshes;
mod moves;
mod needs;
mod paint;
mod placement;
mod poses;
mod recipe;
mod shadow_maps;
mod table;
mod textures;
mod user_shaders;
mod view_lights;
mod viewpoint;

pub(crate) use cells::CellBuffers;
pub(crate) use changes::ChangeBuffers;
pub(crate) use decals::DecalBuffers;
pub(crate) use ground::GroundBuffers;
pub use handles::{
    DecalId, ImprintId, InstanceId, LandscapeId, LightId, MaterialId, MaterialListId, MeshId, RuntimeTextureId,
    TextureId,
};
pub(crate) use instances::Extent;
pub use instances::{Instance, MAX_INSTANCES};
pub(crate) use lightmaps::LightmapBuffers;
pub(crate) use lights::Lights;
pub(crate) use moves::MoveBuffers;
pub(crate) use needs::{Needs, Role, SceneNeeds, Tally, Variant};
pub(crate) use paint::PaintBuffers;
pub(crate) use placement::split_position;
pub(crate) use poses::PoseBuffers;
pub(crate) use recipe::{Compiled, sampled_maps};
pub(crate) use shadow_maps::ShadowMaps;
pub(crate) use textures::map_record;
pub(crate) use view_lights::{ViewLights, sun_radius};
pub(crate) use viewpoint::Viewpoint;

use std::sync::Arc;

use crate::environment::{Sky, SkyImages};
use crate::gpu::{Buffer, Device};
use crate::graph::Graph;
use crate::shaders::{DEFORMS_BY_POSE, KIND_MARKS, Leeway, TRAIT_MARKS};
use crate::stream::{Planner, StreamBuffers, Streamer, TextureBuffers};
use crate::{BakedMesh, Result, Settings};

pub struct Scene {
    pub materials: materials::Materials,
    pub meshes: meshes::Meshes,
    pub instances: instances::Instances,
    pub lights: lights::Lights,
    pub decals: decals::Decals,
    pub ground: ground::Ground,
    pub sky: Sky,
    pub planner: Planner,
}

/// The scene as passes bind it, under the names that shaders use.
#[derive(Clone, Copy)]
pub struct SceneBuffers {
    pub materials: Buffer,
    pub maps: Buffer,
    pub recipes: Buffer,
    pub offset_records: Buffer,
    pub shader_values: Buffer,
    pub needs: SceneNeeds,
    /// The `DEFORMS_` flags of `needs`, and that of poses.
    pub deformations: u32,
    /// Of all materials in use.
    pub leeway: Leeway,
    pub poses: PoseBuffers,
    /// The scene's clock, in seconds.
    pub time: f64,
    /// No pool takes more, since memory has been short.
    pub pool_ceiling: u64,
    pub decals: DecalBuffers,
    pub ground: GroundBuffers,
    pub paint: PaintBuffers,
    pub lightmaps: Option<LightmapBuffers>,
    /// Those of `needs`, and that of marks.
    pub scene_traits: u32,
    /// A bit for each kind of bin that may be needed.
    pub scene_kinds: u32,
    /// Set if any shadow may have changed, besides those that `changes` and `moves` tell of.
    pub disturbs_all_shadows: bool,
    pub textures: TextureBuffers,
    pub meshes: Buffer,
    pub whole_clusters: Buffer,
    pub levels: Buffer,
    pub nodes: Buffer,
    pub influences: Buffer,
    pub morph_deltas: Buffer,
    pub stream: StreamBuffers,
    pub instances: Buffer,
    pub changes: ChangeBuffers,
    pub moves: MoveBuffers,
    pub cells: CellBuffers,
    pub sky: SkyImages,
    pub size: SceneSize,
}

/// What the number and the size of dispatches and lists follow.
#[derive(Clone, Copy)]
pub struct SceneSize {
    /// The lengths of the tables, free places included.
    pub instances: u32,
    pub cells: u32,
    pub hierarchy_depth: u32,
    pub level_count: u32,
}

impl SceneBuffers {
    /// `kind` is one of the `KIND_` constants.
    pub fn has_kind(&self, kind: u32) -> bool {
        self.scene_kinds >> kind & 1 == 1
    }
}

impl Scene {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Ok(Self {
            materials: materials::Materials::new(),
            meshes: meshes::Meshes::new(),
            instances: instances::Instances::new(device),
            lights: lights::Lights::new(),
            decals: decals::Decals::new(),
            ground: ground::Ground::new(),
            sky: Sky::default(),
            planner: Planner::new(Streamer::new(device)?)?,
        })
    }

    /// Reads its root, or with `is_resident` all its pages.
    pub fn add_mesh(&mut self, mesh: &BakedMesh, is_resident: bool, slots: &[MaterialId]) -> Result<MeshId> {
        self.meshes.add(mesh, is_resident, slots, &mut self.materials, self.planner.streamer())
    }

    /// With room for what poses and materials move.
    pub fn extent(&mut self) -> Extent {
        let Leeway { lift, offset, .. } = self.materials.deformers.sum();
        self.instances.extent.with_room(lift.abs().max_element() + self.instances.poses.overhang, offset)
    }

    /// Records the upload of what has changed. Call [`Self::submitted`] once the graph has been submitted.
    pub fn upload(&mut self, graph: &mut Graph, settings: &Settings) -> Result<SceneBuffers> {
        let Self { materials, meshes, instances, decals, ground, sky, planner, .. } = self;
        instances.moves.update_cells(&mut instances.cells);
        instances.cells.loosen(&instances.poses.reposed);
        if materials.deformers.has_other_leeway {
            instances.cells.loosen_all();
        }
        let (stream, textures) = planner.streamer().update(graph, settings)?;
        for (mesh, missing_error) in planner.streamer().geometry.take_changes() {
            meshes.records.edit(mesh).missing_error = missing_error;
        }
        let ((table, changes), has_marks) =
            (instances.table.upload(graph, &mut instances.changes)?, u32::from(meshes.mark_meshes > 0));
        let (mut needs, instance_count) = (materials.tally.sum(), instances.end());
        Ok(SceneBuffers {
            shader_values: materials.shaders.upload(graph, &materials.tally, &mut needs, decals.time)?,
            materials: materials.records.upload(graph)?,
            maps: materials.maps.upload(graph)?,
            recipes: materials.recipes.upload(graph)?,
            offset_records: materials.offsets.upload(graph)?,
            needs,
            deformations: needs.deformations | (u32::from(instances.poses.are_any()) * DEFORMS_BY_POSE),
            leeway: materials.deformers.sum(),
            poses: instances.poses.upload(graph, instance_count)?,
            time: decals.time,
            pool_ceiling: planner.streamer().ceiling,
            decals: decals.upload(graph)?,
            ground: ground.upload(graph)?,
            paint: instances.paint.upload(graph)?,
            lightmaps: instances.lightmaps.upload(graph)?,
            scene_traits: needs.traits | (has_marks * TRAIT_MARKS),
            scene_kinds: needs.kinds | has_marks << KIND_MARKS,
            disturbs_all_shadows: materials.has_other_cutouts || changes.is_cut_short,
            textures,
            meshes: meshes.records.upload(graph)?,
            whole_clusters: meshes.whole_clusters.upload(graph)?,
            levels: meshes.levels.upload(graph)?,
            nodes: meshes.nodes.upload(graph)?,
            influences: meshes.influences.upload(graph)?,
            morph_deltas: meshes.morph_deltas.upload(graph)?,
            stream,
            instances: table,
            changes,
            moves: instances.moves.upload(graph)?,
            cells: instances.cells.upload(graph)?,
            sky: sky.upload(graph)?,
            size: SceneSize {
                instances: instance_count,
                cells: instances.cells.end(),
                hierarchy_depth: meshes.hierarchy_depths.greatest(),
                level_count: meshes.level_counts.greatest(),
            },
        })
    }

    pub fn submitted(&mut self) {
        let Self { materials, meshes, instances, decals, ground, sky, planner, .. } = self;
        materials.records.submitted();
        materials.maps.submitted();
        materials.recipes.submitted();
        decals.submitted();
        ground.submitted();
        materials.offsets.submitted();
        materials.shaders.submitted();
        (materials.has_other_cutouts, materials.deformers.has_other_leeway) = (false, false);
        meshes.influences.submitted();
        meshes.morph_deltas.submitted();
        meshes.records.submitted();
        meshes.whole_clusters.submitted();
        meshes.levels.submitted();
        meshes.nodes.submitted();
        instances.submitted();
        sky.submitted();
        planner.streamer().submitted();
    }
}

//! The scene's imprints, each as triangles in the world with a tree over them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3Swizzles};

use super::boxes::{Region, around, tree_over};
use super::coats::Style;
use crate::graph::{Ranges, Table};
use crate::pack::ClusterGeometry;
use crate::scene::handles::Generations;
use crate::scene::{ImprintId, Scene, split_position};
use crate::shaders::{
    BoxNode, COAT_BLENDS_BY_HEIGHT, COAT_ONLY_NORMAL, COAT_STAINS, CoatRecord, ImprintRecord, ImprintTriangle,
};
use crate::{
    BakedMesh, DecalMode, Error, Imprint, ImprintShape, LayerBlend, MAX_IMPRINT_TRIANGLES, MAX_IMPRINTS, Result,
    TextureName, Topology,
};

/// The pages under an imprint are found by so many boxes at most.
const MOST_REGIONS: usize = 64;

/// A place in the mesh's space, its UV and its colour.
type Corner = (DVec3, Vec2, [u8; 4]);

struct Entry {
    imprint: Imprint,
    /// How many were added before it.
    sequence: u64,
    coat: u32,
    /// Kept, so that moving a mesh does not read it again.
    corners: Arc<[[Corner; 3]]>,
    nodes: Range<u32>,
    triangles: Range<u32>,
    /// Together they cover it.
    regions: Vec<Region>,
}

pub struct Imprints {
    pub records: Table<ImprintRecord>,
    pub tree: Table<BoxNode>,
    pub nodes: Table<BoxNode>,
    pub triangles: Table<ImprintTriangle>,
    /// Whether the first two have to be made anew.
    pub are_unlisted: bool,
    entries: HashMap<u32, Entry>,
    places: Ranges,
    added: u64,
    generations: Generations,
}

fn rectangle() -> Arc<[[Corner; 3]]> {
    let corner = |index: u8| {
        let uv = Vec2::new((index % 2).into(), (index / 2).into());
        (DVec3::new(f64::from(uv.x) - 0.5, 0.0, f64::from(uv.y) - 0.5), uv, [255; 4])
    };
    [[0, 2, 1], [1, 2, 3]].map(|triangle| triangle.map(corner)).into()
}

fn corners_of(mesh: &BakedMesh) -> Result<Arc<[[Corner; 3]]>> {
    if mesh.topology() != Topology::Triangles {
        return Err(Error::InvalidArgument("an imprint's mesh must have triangles, not points or lines".into()));
    }
    let (percent, mut triangles) = (100.0 * MAX_IMPRINT_TRIANGLES as f64 / mesh.triangle_count() as f64, Vec::new());
    mesh.visit_cut(&mesh.cut_keeping(percent)?, |codes| {
        let ClusterGeometry { positions, colors, uvs: [uvs, _], triangles: own, .. } = codes.into();
        let corner = |vertex: usize| {
            (
                mesh.position(positions[vertex]),
                uvs.get(vertex).copied().unwrap_or_default(),
                colors.get(vertex).copied().unwrap_or([255; 4]),
            )
        };
        triangles.extend(own.iter().map(|corners| corners.map(|vertex| corner(vertex.into()))));
    })?;
    Ok(triangles.into())
}

/// Unless it has no area from above.
fn placed(corners: &[Corner; 3], transform: DAffine3) -> Option<(ImprintTriangle, Region)> {
    let points = corners.map(|(point, ..)| transform.transform_point3(point));
    let (cell, offset) = split_position(points[0]);
    let triangle = ImprintTriangle {
        cell: cell.xz(),
        corners: points.map(|point| offset.xz() + (point - points[0]).xz().as_vec2()),
        uvs: corners.map(|(_, uv, _)| uv),
        colors: corners.map(|(.., color)| u32::from_le_bytes(color)).into(),
        heights: points.map(|point| point.y as f32).into(),
    };
    let [a, b, c] = triangle.corners;
    (b - a).perp_dot(c - a).is_normal().then(|| (triangle, around(points.iter().map(|point| [point.xz(); 2]))))
}

impl Imprints {
    pub fn new() -> Self {
        Self {
            records: Table::new("imprints"),
            tree: Table::new("imprint tree"),
            nodes: Table::new("imprint nodes"),
            triangles: Table::new("imprint triangles"),
            are_unlisted: false,
            entries: HashMap::new(),
            places: Ranges::default(),
            added: 0,
            generations: Generations::new("imprint"),
        }
    }

    pub fn are_any(&self) -> bool {
        !self.entries.is_empty()
    }

    pub fn get(&self, id: ImprintId) -> Result<&Imprint> {
        Ok(&self.entries[&self.generations.index_of(id.0)?].imprint)
    }

    /// What those with any of these coats draw into, and where.
    pub fn with_coats(&self, coats: &[u32]) -> Vec<(Vec<TextureName>, Vec<Region>)> {
        let entries = self.entries.values().filter(|entry| coats.contains(&entry.coat));
        entries.map(|entry| (entry.imprint.into.clone(), entry.regions.clone())).collect()
    }

    /// `places_of` gives a bit for each runtime texture that has one of some names.
    pub fn list(&mut self, places_of: impl Fn(&[TextureName]) -> u32) {
        let mut entries = Vec::from_iter(self.entries.values());
        entries.sort_unstable_by_key(|entry| (entry.imprint.order, entry.sequence));
        self.records.set_all(entries.iter().map(|Entry { imprint, coat, nodes, triangles, .. }| {
            let flags = match imprint.mode {
                DecalMode::Translucent => 0,
                DecalMode::Stain => COAT_STAINS,
                DecalMode::Normal => COAT_STAINS | COAT_ONLY_NORMAL,
            };
            let flags = flags | (u32::from(imprint.blend == LayerBlend::Height) * COAT_BLENDS_BY_HEIGHT);
            let coat = CoatRecord { material: *coat, flags, opacity: imprint.opacity, mask_value: imprint.mask_value };
            ImprintRecord {
                coat,
                into: places_of(&imprint.into),
                first_node: nodes.start,
                first_triangle: triangles.start,
            }
        }));
        let regions = entries.iter().map(|entry| around(entry.regions.iter().copied()));
        self.tree.set_all(tree_over(regions).into_iter());
    }
}

impl Scene {
    pub fn add_imprint(&mut self, imprint: &Imprint) -> Result<ImprintId> {
        if self.ground.imprints.entries.len() == MAX_IMPRINTS {
            return Err(Error::LimitExceeded(format!("a scene holds at most {MAX_IMPRINTS} imprints")));
        }
        let entry = self.enter_imprint(imprint, self.ground.imprints.added, None)?;
        let imprints = &mut self.ground.imprints;
        let index = imprints.places.allocate(1).start;
        imprints.added += 1;
        imprints.entries.insert(index, entry);
        Ok(ImprintId(imprints.generations.issue(index)))
    }

    pub fn set_imprint(&mut self, id: ImprintId, imprint: &Imprint) -> Result<()> {
        let index = self.ground.imprints.generations.index_of(id.0)?;
        let old = &self.ground.imprints.entries[&index];
        if old.imprint == *imprint {
            return Ok(());
        }
        let has_same_mesh = matches!((old.imprint.shape, imprint.shape), (ImprintShape::Mesh(old, _), ImprintShape::Mesh(new, _)) if old == new);
        let entry = self.enter_imprint(imprint, old.sequence, has_same_mesh.then(|| old.corners.clone()))?;
        let old = self.ground.imprints.entries.insert(index, entry).expect("its handle is live");
        self.leave_imprint(old)
    }

    pub fn remove_imprint(&mut self, id: ImprintId) -> Result<()> {
        let imprints = &mut self.ground.imprints;
        let index = imprints.generations.index_of(id.0)?;
        imprints.generations.retire(index);
        imprints.places.free(index..index + 1);
        let old = imprints.entries.remove(&index).expect("its handle is live");
        self.leave_imprint(old)
    }

    fn enter_imprint(&mut self, imprint: &Imprint, sequence: u64, known: Option<Arc<[[Corner; 3]]>>) -> Result<Entry> {
        imprint.check()?;
        let (corners, transform) = match (imprint.shape, known) {
            (ImprintShape::Mesh(_, transform), Some(corners)) => (corners, transform),
            (ImprintShape::Mesh(mesh, transform), None) => {
                let mesh = self.planner.streamer().geometry.mesh(self.meshes.index_of(mesh)?);
                (corners_of(mesh.expect("its handle is live"))?, transform)
            }
            (ImprintShape::Decal { position, size, turn }, _) => {
                let (scale, turn) =
                    (size.extend(1.0).xzy().as_dvec3(), DQuat::from_rotation_y(turn.to_radians().into()));
                (rectangle(), DAffine3::from_scale_rotation_translation(scale, turn, position))
            }
        };
        let Imprint { material: source, blend_width, .. } = *imprint;
        let style = Style { source, size: None, masks: Vec::new(), blend_width, variation: None };
        let coat = self.ground.coats.take(style, &mut self.materials)?;

        let (triangles, regions): (Vec<_>, Vec<Region>) = corners.iter().filter_map(|it| placed(it, transform)).unzip();
        let tree = tree_over(regions.iter().copied());
        // A winding road has a large box, and covers little of it.
        let in_order = Vec::from_iter(tree.iter().filter_map(|node| regions.get(node.item as usize).copied()));
        let runs = in_order.chunks(in_order.len().div_ceil(MOST_REGIONS).max(2));
        let regions = Vec::from_iter(runs.map(|run| around(run.iter().copied())));
        self.redraw(&imprint.into, &regions);
        let imprints = &mut self.ground.imprints;
        let (nodes, triangles) =
            (imprints.nodes.insert(tree.into_iter()), imprints.triangles.insert(triangles.into_iter()));
        imprints.are_unlisted = true;
        Ok(Entry { imprint: imprint.clone(), sequence, coat, corners, nodes, triangles, regions })
    }

    fn leave_imprint(&mut self, Entry { imprint, coat, nodes, triangles, regions, .. }: Entry) -> Result<()> {
        self.redraw(&imprint.into, &regions);
        let imprints = &mut self.ground.imprints;
        imprints.nodes.remove(nodes);
        imprints.triangles.remove(triangles);
        imprints.are_unlisted = true;
        self.ground.coats.give_back(coat, &mut self.materials)
    }
}

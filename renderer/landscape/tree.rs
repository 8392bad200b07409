//! A landscape as a mesh whose pages are made when they are wanted, with the errors and the bounds that culling needs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, PoisonError, RwLock};

use glam::{DVec2, DVec3, IVec2, IVec3, UVec2, Vec3, Vec4};

use super::diamond::{Diamonds, span_of};
use super::patch::{CLUSTER_HALVINGS, Measure, Terrain};
use super::{Landscape, Raster};
use crate::material::Limits;
use crate::pack::{ClusterCodes, ClusterLod, GroupEntry, MeshHead, MeshPages, MeshTables, PageEntry};
use crate::shaders::{Level, NO_GROUP, NODE_INNER, NODE_MAX_CHILDREN, Node, WholeCluster};
use crate::{BakedMesh, Result};

const PAGE_CLUSTERS: u32 = 2 << CLUSTER_HALVINGS[0];
/// The landscape's middle is at most so many steps of its grid from any of its points.
const MOST_STEPS: f64 = (1 << 22) as f64;
/// Even flat ground is refined until its triangles are about so many times the allowed error.
const LONGEST_EDGE: f64 = 64.0;

/// What the workers make pages of.
struct Source {
    terrain: Terrain,
    diamonds: Diamonds,
    /// The sphere and the error of each group.
    lods: Vec<(Vec4, f32)>,
}

pub struct HeightTree {
    /// Its tables stay as they were made. An edit changes its pages, and `nodes`.
    pub mesh: BakedMesh,
    source: Arc<RwLock<Source>>,
    /// By page.
    measures: Vec<Measure>,
    leaves: Vec<u32>,
    nodes: Vec<Node>,
    /// For each node, or `NO_GROUP`.
    parents: Vec<u32>,
    /// The heights that its box has room for.
    room: [f32; 2],
}

/// What an edit has changed.
pub struct Edit {
    /// Each with a box on the grid around all that it has moved.
    pub pages: BTreeMap<u32, [Vec3; 2]>,
    pub nodes: BTreeMap<u32, Node>,
}

/// The farthest that a landscape's heights are from its origin.
pub const HEIGHT_LIMIT: f32 = 1e7;

/// The lowest and the highest.
pub fn range_of(heights: &Raster<f32>) -> Result<[f32; 2]> {
    let mut wrong = None;
    let range = heights.values().fold([f32::MAX, f32::MIN], |[low, high], height| {
        wrong = wrong.or((!(-HEIGHT_LIMIT..=HEIGHT_LIMIT).contains(&height)).then_some(height));
        [low.min(height), high.max(height)]
    });
    let refuse = |wrong: f32| {
        Limits("a landscape's")
            .refuse(format_args!("heights must be finite and within {HEIGHT_LIMIT:e} of 0, not {wrong}"))
    };
    wrong.map_or(Ok(range), refuse)
}

/// Up to a sixteenth more, so that a small edit changes few groups.
fn rounded_up(value: f32) -> f32 {
    f32::from_bits(value.to_bits().next_multiple_of(1 << 19))
}

impl MeshPages for RwLock<Source> {
    fn clusters(&self, page: u32) -> Vec<(ClusterLod, ClusterCodes)> {
        let Source { terrain, diamonds, lods } = &*self.read().unwrap_or_else(PoisonError::into_inner);
        let lod = |source_group: u32, level: u32| {
            let (sphere, error) = lods.get(source_group as usize).copied().unwrap_or_default();
            ClusterLod { sphere, error, source_group, level: level as u8 }
        };
        let (mut parts, mut triangles, mut clusters) = (Vec::new(), Vec::new(), Vec::new());
        let Some(page) = diamonds.pages.get(page as usize) else {
            let top = diamonds.pages[diamonds.pages.len() - 1];
            top.patches.iter().for_each(|patch| patch.divide(CLUSTER_HALVINGS[1] - 1, &mut triangles));
            return vec![(lod(top.group, top.level + 1), terrain.cluster(&triangles))];
        };
        for (patch, finer) in page.patches.into_iter().zip(page.finer) {
            patch.divide(CLUSTER_HALVINGS[0], &mut parts);
            for part in parts.drain(..) {
                triangles.clear();
                part.divide(CLUSTER_HALVINGS[1], &mut triangles);
                clusters.push((lod(finer, page.level), terrain.cluster(&triangles)));
            }
        }
        clusters
    }
}

impl Source {
    fn box_of(&self, page: u32, Measure { low, high, .. }: Measure) -> [Vec3; 2] {
        let [first, last] = span_of(&self.diamonds.pages[page as usize].patches);
        [(first, low), (last, high)].map(|(at, height)| self.terrain.on_grid(at, height).as_vec3())
    }

    /// Those of all finer groups must be known. The errors of the levels are taken to be independent.
    fn lod_of(&self, group: u32, measures: &[Measure]) -> (Vec4, f32) {
        let pages = self.diamonds.groups[group as usize].pages.clone();
        let boxes = pages.clone().map(|page| self.box_of(page, measures[page as usize]));
        let [low, high] = boxes.fold([Vec3::MAX, Vec3::MIN], |[low, high], own| [low.min(own[0]), high.max(own[1])]);
        let (middle, rung) = ((low + high) / 2.0, ((high - low).with_y(0.0).length() / 16.0).max(1.0));
        let center = middle.with_y((middle.y / rung).round() * rung);
        let (mut radius, mut below) = ((high - center).max(center - low).length(), 0.0f32);
        for (sphere, error) in self.diamonds.children_of(group).into_iter().map(|child| self.lods[child as usize]) {
            (radius, below) = (radius.max(1.001 * (sphere.truncate().distance(center) + sphere.w)), below.max(error));
        }
        let step = f64::from(self.diamonds.pages[pages.start as usize].step()) * self.terrain.spacing.max_element();
        let own = pages.map(|page| f64::from(measures[page as usize].deviation)).fold(step / LONGEST_EDGE, f64::max);
        (center.extend(rounded_up(radius)), rounded_up(((own / self.terrain.grid_step) as f32).hypot(below)))
    }

    fn leaf(&self, page: u32, measure: Measure) -> Node {
        let (group, [box_min, box_max]) = (self.diamonds.pages[page as usize].group, self.box_of(page, measure));
        let (lod_sphere, parent_error) = self.lods[group as usize];
        Node { lod_sphere, box_min, parent_error, box_max, page, first: 0, count: PAGE_CLUSTERS, group, reserved: 0 }
    }
}

fn inner_node(nodes: &[Node], first: u32, count: u32) -> Node {
    let children = &nodes[first as usize..][..count as usize];
    let box_min = children.iter().map(|child| child.box_min).fold(Vec3::MAX, Vec3::min);
    let box_max = children.iter().map(|child| child.box_max).fold(Vec3::MIN, Vec3::max);
    let center = (box_min + box_max) / 2.0;
    let radius =
        children.iter().map(|it| it.lod_sphere.truncate().distance(center) + it.lod_sphere.w).fold(0.0, f32::max);
    let (lod_sphere, parent_error) =
        (center.extend(1.001 * radius), children.iter().map(|it| it.parent_error).fold(0.0, f32::max));
    Node { lod_sphere, box_min, parent_error, box_max, page: NODE_INNER, first, count, group: NO_GROUP, reserved: 0 }
}

/// On all cores.
fn measure_all(terrain: &Terrain, diamonds: &Diamonds, range: [f32; 2]) -> Vec<Measure> {
    // The last page refines nothing that has to be measured.
    let mut measures = vec![Measure { low: range[0], high: range[1], deviation: 0.0 }; diamonds.pages.len()];
    let count = measures.len() - 1;
    let share = count.div_ceil(std::thread::available_parallelism().map_or(1, usize::from)).max(256);
    std::thread::scope(|scope| {
        for (measures, pages) in measures[..count].chunks_mut(share).zip(diamonds.pages.chunks(share)) {
            scope.spawn(move || measures.iter_mut().zip(pages).for_each(|(it, page)| *it = terrain.measure(page)));
        }
    });
    measures
}

impl HeightTree {
    pub fn new<M>(landscape: &Landscape<M>) -> Result<Self> {
        // Its box leaves room for edits.
        let ([low, high], longest) = (range_of(&landscape.heights)?, landscape.size.max_element());
        let rung = (longest / 128.0).log2().ceil().exp2() as f32;
        let room = [((low / rung).floor() - 1.0) * rung, ((high / rung).ceil() + 1.0) * rung];
        let reach = (longest / 2.0).max(room[0].abs().max(room[1].abs()).into());
        let grid_step = (reach / MOST_STEPS).log2().ceil().exp2();
        let terrain = Terrain { heights: landscape.heights.clone(), spacing: landscape.spacing(), grid_step };
        let diamonds = Diamonds::new(terrain.last());
        let (measures, top) = (measure_all(&terrain, &diamonds, room), diamonds.groups.len() as u32 - 1);
        let corners = [terrain.on_grid(IVec2::ZERO, room[0]), terrain.on_grid(terrain.last(), room[1])];

        let mut source = Source { terrain, diamonds, lods: Vec::new() };
        for group in 0..top {
            source.lods.push(source.lod_of(group, &measures));
        }
        // No edit changes the last group's, so its one whole cluster is seen only while the rest is on its way.
        let diagonal = (corners[1] - corners[0]).as_vec3().length();
        source.lods.push((((corners[0] + corners[1]).as_vec3() / 2.0).extend(16.0 * diagonal), 16.0 * diagonal));

        let (tables, leaves, parents) = make_tables(&source, &measures, corners, landscape.size);
        let (nodes, source) = (tables.nodes.clone(), Arc::new(RwLock::new(source)));
        Ok(Self { mesh: BakedMesh::generated(tables, source.clone()), source, measures, leaves, nodes, parents, room })
    }

    /// Whether an edit can give it heights in this range.
    pub fn has_room_for(&self, [low, high]: [f32; 2]) -> bool {
        self.room[0] <= low && high <= self.room[1]
    }

    /// On the grid, at least all that is drawn between two corners, which run from 0 to 1.
    pub fn heights_within(&self, region: [DVec2; 2]) -> [i32; 2] {
        let source = self.source.read().unwrap_or_else(PoisonError::into_inner);
        let [first, last] =
            region.map(|corner| (corner.clamp(DVec2::ZERO, DVec2::ONE) * source.terrain.last().as_dvec2()).as_ivec2());
        let (mut range, mut waiting) = ([f32::MAX, f32::MIN], vec![source.lods.len() as u32 - 1]);
        let mut seen = BTreeSet::new();
        // Patches about as large as the region are enough.
        while let Some(group) = waiting.pop() {
            for index in source.diamonds.groups[group as usize].pages.clone() {
                let (page, Measure { low, high, .. }) =
                    (source.diamonds.pages[index as usize], self.measures[index as usize]);
                let [start, end] = span_of(&page.patches);
                if start.cmpgt(last + 1).any() || end.cmplt(first).any() {
                    continue;
                }
                if page.finer.contains(&NO_GROUP) || (end - start).max_element() <= 4 * (last - first).max_element() {
                    let error = 2.0 * source.lods[group as usize].1 * source.terrain.grid_step as f32;
                    range = [range[0].min(low - error), range[1].max(high + error)];
                } else {
                    waiting.extend(page.finer.into_iter().filter(|&finer| seen.insert(finer)));
                }
            }
        }
        range.map(|height| source.terrain.on_grid(IVec2::ZERO, height.clamp(self.room[0], self.room[1])).y)
    }

    /// Takes heights that differ from the last ones only from `first` to `last`.
    pub fn edit(&mut self, heights: &Raster<f32>, [first, last]: [UVec2; 2]) -> Edit {
        let source = &mut *self.source.write().unwrap_or_else(PoisonError::into_inner);
        source.terrain.heights = heights.clone();
        let (first, last, top) = (first.as_ivec2(), last.as_ivec2(), source.lods.len() as u32 - 1);
        let (mut pages, mut waiting, mut seen) = (BTreeMap::new(), vec![top], BTreeSet::new());
        while let Some(group) = waiting.pop() {
            for index in source.diamonds.groups[group as usize].pages.clone() {
                let page = source.diamonds.pages[index as usize];
                // Whether a triangle is steep depends on the points a step around it.
                let ([low, high], step) = (span_of(&page.patches), page.step());
                if (low - step).cmpgt(last).any() || (high + step).cmplt(first).any() {
                    continue;
                }
                waiting.extend(page.finer.into_iter().filter(|&finer| finer != NO_GROUP && seen.insert(finer)));
                if ((first + step - 1) / step * step).min(source.terrain.last()).cmple(last).all() {
                    let old = self.measures[index as usize];
                    let new = if group == top { old } else { source.terrain.measure(&page) };
                    self.measures[index as usize] = new;
                    pages.insert(
                        index,
                        source
                            .box_of(index, Measure { low: old.low.min(new.low), high: old.high.max(new.high), ..new }),
                    );
                }
            }
        }

        let mut groups = BTreeSet::from_iter(pages.keys().map(|&page| source.diamonds.pages[page as usize].group));
        let mut nodes = BTreeSet::new();
        while let Some(group) = groups.pop_first() {
            let lod = if group == top { source.lods[top as usize] } else { source.lod_of(group, &self.measures) };
            let old = std::mem::replace(&mut source.lods[group as usize], lod);
            for holder in
                source.diamonds.groups[group as usize].holders.into_iter().filter(|it| old != lod && *it != NO_GROUP)
            {
                // Another cut may be drawn there now.
                let [low, high] = pages
                    .get(&holder)
                    .copied()
                    .unwrap_or_else(|| source.box_of(holder, self.measures[holder as usize]));
                let error = Vec3::Y * 2.0 * lod.1.max(old.1);
                pages.insert(holder, [low - error, high + error]);
                groups.insert(source.diamonds.pages[holder as usize].group);
            }
            for page in source.diamonds.groups[group as usize].pages.clone() {
                self.nodes[self.leaves[page as usize] as usize] = source.leaf(page, self.measures[page as usize]);
                nodes.insert(self.leaves[page as usize]);
            }
        }

        let mut edit = Edit { pages, nodes: BTreeMap::new() };
        while let Some(index) = nodes.pop_first() {
            if let Node { page: NODE_INNER, first, count, .. } = self.nodes[index as usize] {
                self.nodes[index as usize] = inner_node(&self.nodes, first, count);
            }
            edit.nodes.insert(index, self.nodes[index as usize]);
            nodes.extend(Some(self.parents[index as usize]).filter(|parent| *parent != NO_GROUP));
        }
        edit
    }
}

/// With the leaf of each page, and the parent of each node. They hold for any heights within `corners`.
fn make_tables(
    source: &Source,
    measures: &[Measure],
    corners: [IVec3; 2],
    size: DVec2,
) -> (MeshTables, Vec<u32>, Vec<u32>) {
    let Source { terrain, diamonds, lods } = source;
    let (top, (sphere, error)) = (diamonds.pages[diamonds.pages.len() - 1], lods[lods.len() - 1]);
    let triangles = 2 * terrain.last().element_product() as u32;
    let mut tables = MeshTables::new(MeshHead {
        grid_origin: DVec3::new(size.x, 0.0, size.y) / 2.0,
        grid_step: terrain.grid_step,
        source_box: corners.map(|corner| corner.as_dvec3() * terrain.grid_step),
        dropped: [0; 3],
        source_triangles: triangles,
        triangles,
        grid_min: corners[0],
        grid_max: corners[1],
        lod_sphere: sphere.into(),
        material_slots: 2,
        level_count: top.level + 2,
        ..bytemuck::Zeroable::zeroed()
    });
    let (mut leaves, mut parents) = (Vec::new(), Vec::new());
    for level in diamonds.pages.chunk_by(|one, other| one.level == other.level) {
        let mut row = tables.nodes.len() as u32..(tables.nodes.len() + level.len()) as u32;
        let pages = leaves.len() as u32..(leaves.len() + level.len()) as u32;
        tables.nodes.extend(pages.map(|page| source.leaf(page, measures[page as usize])));
        leaves.extend(row.clone());
        while row.len() > NODE_MAX_CHILDREN as usize {
            for first in row.clone().step_by(NODE_MAX_CHILDREN as usize) {
                let count = NODE_MAX_CHILDREN.min(row.end - first);
                parents.extend(std::iter::repeat_n(tables.nodes.len() as u32, count as usize));
                tables.nodes.push(inner_node(&tables.nodes, first, count));
            }
            row = row.end..tables.nodes.len() as u32;
        }
        parents.resize(tables.nodes.len(), NO_GROUP);
        let node_count = row.len() as u32;
        tables
            .levels
            .insert(0, Level { first_node: row.start, node_count, least_error: 0.0, greatest_parent_error: error });

        // A cluster spans at most 16 steps, and has 81 vertices and two ranges of materials.
        let across = (f64::from(16 * level[0].step()) * terrain.spacing / terrain.grid_step).as_uvec2() + 1;
        let bits: u32 =
            [across.x, across.y, (corners[1].y - corners[0].y) as u32].map(|it| (it.ilog2() + 1).min(24)).iter().sum();
        let memory_bytes = (PAGE_CLUSTERS * (64 + 336 + 8 + (81 * bits).div_ceil(32) * 4)).next_multiple_of(64);
        let entry = PageEntry { stored_bytes: 0, checksum: 0, memory_bytes, cluster_count: PAGE_CLUSTERS };
        tables.pages.extend(std::iter::repeat_n(entry, level.len()));
    }
    for (group, diamond) in (0..).zip(&diamonds.groups) {
        tables.children.extend(diamonds.children_of(group));
        tables.groups.push(GroupEntry {
            error: lods[group as usize].1,
            added_triangles: 1024 * diamond.pages.len() as u32,
            level: top.level - diamonds.pages[diamond.pages.start as usize].level,
            first_page: diamond.pages.start,
            page_count: diamond.pages.len() as u32,
            children_end: tables.children.len() as u32,
        });
    }
    tables.whole_clusters.push(WholeCluster { error, page: tables.pages.len() as u32, cluster: 0, reserved: 0 });
    tables.pages.push(PageEntry { stored_bytes: 0, checksum: 0, memory_bytes: 2048, cluster_count: 1 });
    (tables, leaves, parents)
}

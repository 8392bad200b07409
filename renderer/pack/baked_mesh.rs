//! A mesh's cluster DAG: its tables in memory, and its pages wherever they are stored.

use std::fmt;
use std::sync::Arc;

use glam::{DVec3, IVec3, Vec4};

use super::compress::{StoredCluster, StoredPage, read_page};
use super::source::Store;
use super::tables::MeshHead;
use super::{ClusterCodes, ClusterGeometry, ClusterLod, Dropped, MeshTables, Page};
use crate::shaders::{NO_GROUP, WholeCluster};
use crate::{Bounds, Error, Result, Topology};

/// A mesh at every level of detail, ready for a renderer. Its pages are read when they are needed, and a clone
/// shares them.
#[derive(Clone)]
pub struct BakedMesh(Arc<Parts>);

struct Parts {
    tables: MeshTables,
    store: Store,
    /// For each page and the end: its offset in the store, and the ID of its first cluster.
    starts: Vec<(u64, u64)>,
    /// Its number in its pack, for messages.
    index: usize,
    /// It stands in for the store.
    maker: Option<Arc<dyn MeshPages>>,
}

/// Makes the pages of a mesh that is stored nowhere. Many threads call it at once.
pub trait MeshPages: Send + Sync {
    /// They take no more bytes than the tables say.
    fn clusters(&self, page: u32) -> Vec<(ClusterLod, ClusterCodes)>;
}

impl BakedMesh {
    /// The pages lie end to end in `store`, from `offset` on.
    pub(crate) fn new(tables: MeshTables, store: Store, offset: u64, index: usize) -> Self {
        Self::of_parts(tables, (store, offset, index), None)
    }

    pub(crate) fn generated(tables: MeshTables, maker: Arc<dyn MeshPages>) -> Self {
        Self::of_parts(tables, (Store::new("a landscape", Vec::<u8>::new()), 0, 0), Some(maker))
    }

    fn of_parts(
        tables: MeshTables,
        (store, offset, index): (Store, u64, usize),
        maker: Option<Arc<dyn MeshPages>>,
    ) -> Self {
        let mut starts = vec![(offset, 0)];
        for page in &tables.pages {
            let (offset, id) = starts[starts.len() - 1];
            starts.push((offset + u64::from(page.stored_bytes), id + u64::from(page.cluster_count)));
        }
        Self(Arc::new(Parts { tables, store, starts, index, maker }))
    }

    /// A mesh that is nothing but its root, on a grid with steps of 1.
    pub(crate) fn of_one_cluster(geometry: &ClusterGeometry) -> Self {
        let (cluster, mut page) = (StoredCluster::new(ClusterLod::FINEST, &geometry.quantize()), StoredPage::default());
        page.push(&cluster);
        let (grid_min, grid_max) = cluster.corners;
        let mut tables = MeshTables::new(MeshHead {
            grid_origin: DVec3::ZERO,
            grid_step: 1.0,
            source_box: [grid_min.as_dvec3(), grid_max.as_dvec3()],
            dropped: [0; 3],
            source_triangles: cluster.triangles,
            triangles: cluster.triangles,
            grid_min,
            grid_max,
            lod_sphere: Vec4::ZERO.into(),
            material_slots: cluster.highest_slot + 1,
            level_count: 1,
            uv_rates: [0.0; 2],
            closes_seams: 0,
            reserved: 0,
        });
        tables.whole_clusters.push(WholeCluster { error: 0.0, page: 0, cluster: 0, reserved: 0 });
        tables.pages.push(page.entry());
        Self::new(tables, Store::new("one cluster", page.bytes), 0, 0)
    }

    /// Whether it holds triangles, or points and lines.
    pub fn topology(&self) -> Topology {
        self.tables().topology()
    }

    /// The triangles of the source, before any were dropped or trimmed. Marks are none.
    pub fn source_triangle_count(&self) -> u64 {
        self.tables().marks.map_or(self.tables().head.source_triangles, |_| 0).into()
    }

    /// The same for points.
    pub fn source_point_count(&self) -> u64 {
        self.tables().marks.map_or(0, |marks| marks.source_points).into()
    }

    /// The same for lines.
    pub fn source_line_count(&self) -> u64 {
        self.tables().marks.map_or(0, |marks| self.tables().head.source_triangles - marks.source_points).into()
    }

    /// The source's triangles or marks that could not be drawn.
    pub fn dropped(&self) -> Dropped {
        let [not_finite, zero_area, repeated] = self.tables().head.dropped;
        Dropped { not_finite, zero_area, repeated }
    }

    /// The triangles at full detail. Marks are none.
    pub fn triangle_count(&self) -> u64 {
        self.tables().marks.map_or(self.tables().head.triangles, |_| 0).into()
    }

    /// The points at full detail, with the lines that are too short for the grid.
    pub fn point_count(&self) -> u64 {
        self.tables().marks.map_or(0, |marks| marks.points).into()
    }

    /// The lines at full detail.
    pub fn line_count(&self) -> u64 {
        self.tables().marks.map_or(0, |marks| self.tables().head.triangles - marks.points).into()
    }

    /// The clusters of all levels.
    pub fn cluster_count(&self) -> u64 {
        self.0.starts[self.tables().pages.len()].1
    }

    /// The levels of detail, the finest included.
    pub fn level_count(&self) -> u32 {
        self.tables().head.level_count
    }

    /// Whether it was baked to [close its seams](crate::Mesh::closes_seams). Points and lines have none.
    pub fn closes_seams(&self) -> bool {
        self.tables().head.closes_seams != 0
    }

    /// One more than the highest joint that moves a vertex. Zero without a skin.
    pub fn joint_count(&self) -> usize {
        self.tables().rig.joints.len()
    }

    /// Its morph targets.
    pub fn morph_target_count(&self) -> usize {
        self.tables().rig.targets.len()
    }

    /// The pages in which it streams.
    pub fn page_count(&self) -> u32 {
        self.tables().pages.len() as u32
    }

    /// The bytes that it takes on a GPU, when all of it is there.
    pub fn memory_bytes(&self) -> u64 {
        let MeshTables { pages, nodes, rig, .. } = self.tables();
        let resident = size_of_val(&nodes[..]) + size_of_val(&rig.deltas[..]);
        pages.iter().map(|page| u64::from(page.memory_bytes)).sum::<u64>() + resident as u64
    }

    /// The bytes that it takes in a pack.
    pub fn disk_bytes(&self) -> u64 {
        self.stored_bytes() + self.tables().to_bytes().len() as u64
    }

    /// The spacing of the grid that positions were snapped to.
    pub fn position_step(&self) -> f64 {
        self.tables().head.grid_step
    }

    /// The box around the mesh, in its own space.
    pub fn bounds(&self) -> Bounds {
        let head = &self.tables().head;
        Bounds { min: self.position(head.grid_min), max: self.position(head.grid_max) }
    }

    pub(crate) fn tables(&self) -> &MeshTables {
        &self.0.tables
    }

    pub(crate) fn position(&self, on_grid: IVec3) -> DVec3 {
        self.tables().head.grid_origin + on_grid.as_dvec3() * self.position_step()
    }

    /// The bytes of all pages on disk.
    pub(crate) fn stored_bytes(&self) -> u64 {
        self.0.starts[self.tables().pages.len()].0 - self.0.starts[0].0
    }

    fn place_of(&self, page: u32) -> String {
        format!("mesh {}, page {page}", self.0.index)
    }

    pub(crate) fn page_fault(&self, page: u32, cause: impl Into<String>) -> Error {
        self.0.store.fault(self.place_of(page), cause)
    }

    /// A page as it lies on disk.
    pub(crate) fn stored_page(&self, page: u32) -> Result<Vec<u8>> {
        let (entry, (offset, _)) = (self.tables().pages[page as usize], self.0.starts[page as usize]);
        self.0.store.read_checked(offset, entry.stored_bytes.into(), entry.checksum, &|| self.place_of(page))
    }

    pub(crate) fn clusters(&self, page: u32) -> Result<Vec<(ClusterLod, ClusterCodes)>> {
        if let Some(maker) = &self.0.maker {
            return Ok(maker.clusters(page));
        }
        let MeshTables { pages, groups, head, rig, .. } = self.tables();
        let is_linked = |(lod, codes): &(ClusterLod, ClusterCodes)| {
            ((lod.source_group as usize) < groups.len() || lod.source_group == NO_GROUP)
                && codes.highest_slot() < head.material_slots
                && rig.serves(&codes.deformation)
        };
        match read_page(&self.stored_page(page)?, pages[page as usize].cluster_count) {
            Ok(clusters) if clusters.iter().any(|(_, codes)| codes.topology != self.topology()) => {
                Err(self.page_fault(page, "it and its mesh disagree on whether they hold triangles"))
            }
            Ok(clusters) if clusters.iter().all(is_linked) => Ok(clusters),
            Ok(_) => Err(self.page_fault(page, "it names a group, a material, a joint or a morph that does not exist")),
            Err(cause) => Err(self.page_fault(page, cause)),
        }
    }

    /// A page as it lies on the GPU.
    pub(crate) fn page(&self, page: u32) -> Result<Page> {
        let unpacked = Page::new(&self.clusters(page)?, self.0.starts[page as usize].1 as u32);
        let (bytes, stated) = (unpacked.bytes().len(), self.tables().pages[page as usize].memory_bytes as usize);
        if bytes == stated || (bytes < stated && self.0.maker.is_some()) {
            Ok(unpacked)
        } else {
            Err(self.page_fault(page, "it does not have the size that its mesh states"))
        }
    }
}

/// Tables hold each page's checksum, so they stand for the whole mesh.
impl PartialEq for BakedMesh {
    fn eq(&self, other: &Self) -> bool {
        self.tables() == other.tables()
    }
}

impl fmt::Debug for BakedMesh {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let content = match self.topology() {
            Topology::Triangles => format!("{} triangles", self.triangle_count()),
            Topology::Marks => format!("{} points and {} lines", self.point_count(), self.line_count()),
        };
        write!(formatter, "BakedMesh({content} in {} pages)", self.page_count())
    }
}

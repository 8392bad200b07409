//! Baking a mesh from the host's memory.

use glam::Vec4;

use super::baking::preserve_area;
use super::error::{call, gw_error, gw_result};
use super::input::{Out, invalid, object, sized, sized_array, slice};
use super::packs::gw_baked_mesh;
use crate::{MAX_MORPH_TARGETS, Mesh, MissingNormals, MorphTarget, Result, Topology};

/// Indexed triangles, or else points and lines, which need not be welded or clean. Each stream but the positions may be null.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_mesh_desc {
    pub size: u32,
    pub vertex_count: u32,
    pub triangle_count: u32,
    /// Where there are no normals, each triangle gets its own. By default they are smooth but for creases.
    pub flat: bool,
    /// Makes the missing tangents that a normal map needs, along this UV set.
    pub make_tangents: bool,
    pub tangent_uv_set: u8,
    /// Added to every position, so that a survey far from its origin keeps its precision.
    pub origin: [f64; 3],
    /// Three floats a vertex.
    pub positions: *const f32,
    pub normals: *const f32,
    /// Four, as in glTF.
    pub tangents: *const f32,
    /// Two, with V running down.
    pub uvs: [*const f32; 2],
    /// Four bytes: sRGB and linear alpha.
    pub colors: *const u8,
    /// Three a triangle, so that cross(b - a, c - a) points out of its front.
    pub indices: *const u32,
    /// One a triangle; or one a point, and then one a line.
    pub material_slots: *const u16,
    /// A mesh that has either has no triangles. They are lit only if they have normals.
    pub point_count: u32,
    pub line_count: u32,
    /// One a point. Null stands for 0, 1, 2 and so on.
    pub point_indices: *const u32,
    /// Two a line.
    pub line_indices: *const u32,
    /// Four a vertex in each of two sets, as in glTF. A joint is below 4,096.
    pub joints: [*const u16; 2],
    /// One for each of those. The baker makes a vertex's weights sum to one.
    pub weights: [*const f32; 2],
    pub morph_targets: *const gw_morph_target,
    /// At most 4,096.
    pub morph_target_count: u32,
    /// A gw_preserve_area.
    pub preserve_area: u32,
    /// Keeps UV seams, hard edges and the borders of materials shut under a material with displacement or an offset.
    pub closes_seams: bool,
    pub reserved: [u8; 7],
}

/// What is added to each vertex at a weight of 1. Each stream has three floats a vertex, or is null.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_morph_target {
    pub size: u32,
    pub positions: *const f32,
    /// To the unit normals and tangents.
    pub normals: *const f32,
    pub tangents: *const f32,
}

fn morph_targets(first: *const gw_morph_target, count: u32, vertices: usize) -> Result<Vec<MorphTarget>> {
    if count as usize > MAX_MORPH_TARGETS {
        return invalid(format!("a mesh has at most {MAX_MORPH_TARGETS} morph targets, not {count}"));
    }
    let copy = |target: gw_morph_target| {
        let deltas = |first| stream::<_, _, 3>(first, vertices, "a morph target's stream");
        Ok(MorphTarget {
            positions: deltas(target.positions)?,
            normals: deltas(target.normals)?,
            tangents: deltas(target.tangents)?,
        })
    };
    sized_array(first, count as usize, "morph_targets")?.map(|target| copy(target?)).collect()
}

/// `count` entries of `N` values, or none for a null pointer.
fn stream<T: Copy, U: From<[T; N]>, const N: usize>(first: *const T, count: usize, name: &str) -> Result<Vec<U>> {
    Ok(slice(first.cast::<[T; N]>(), if first.is_null() { 0 } else { count }, name)?
        .iter()
        .map(|&entry| entry.into())
        .collect())
}

/// In memory, on all cores.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_bake_mesh(
    desc: *const gw_mesh_desc,
    mesh: *mut *mut gw_baked_mesh,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (desc, out) = (sized(desc, "desc")?, Out::new(mesh, "mesh")?);
        let (vertices, triangles) = (desc.vertex_count as usize, desc.triangle_count as usize);
        let (points, lines) = (desc.point_count as usize, desc.line_count as usize);
        object(desc.positions, "positions")?;
        match (triangles, points + lines) {
            (_, 0) => object(desc.indices, "indices").map(drop)?,
            (0, _) => {}
            _ => return invalid("a mesh has either triangles, or points and lines; bake them as two meshes"),
        }
        let slots = triangles + points + lines;
        let joints = |set: usize| stream::<_, _, 4>(desc.joints[set], vertices, "joints");
        let weights = |set: usize| stream::<_, Vec4, 4>(desc.weights[set], vertices, "weights");
        let mut mesh = Mesh {
            origin: desc.origin.into(),
            positions: stream::<_, _, 3>(desc.positions, vertices, "positions")?,
            normals: stream::<_, _, 3>(desc.normals, vertices, "normals")?,
            missing_normals: if desc.flat { MissingNormals::Flat } else { MissingNormals::Smooth },
            uvs: [stream::<_, _, 2>(desc.uvs[0], vertices, "uvs")?, stream::<_, _, 2>(desc.uvs[1], vertices, "uvs")?],
            tangents: stream::<_, Vec4, 4>(desc.tangents, vertices, "tangents")?,
            tangent_uv_set: desc.make_tangents.then_some(desc.tangent_uv_set.into()),
            colors: stream::<_, _, 4>(desc.colors, vertices, "colors")?,
            joints: [joints(0)?, joints(1)?],
            weights: [weights(0)?, weights(1)?],
            morph_targets: morph_targets(desc.morph_targets, desc.morph_target_count, vertices)?,
            closes_seams: desc.closes_seams,
            preserve_area: preserve_area(desc.preserve_area)?.unwrap_or_default(),
            topology: Topology::Triangles,
            triangles: stream::<_, _, 3>(desc.indices, triangles, "indices")?,
            material_slots: stream::<_, [u16; 1], 1>(desc.material_slots, slots, "material_slots")?.into_flattened(),
        };
        if points + lines > 0 {
            match desc.point_indices.is_null() {
                true if points > vertices => {
                    return invalid(format!("{points} points need more than {vertices} vertices"));
                }
                true => mesh.push_points(0..desc.point_count),
                false => mesh.push_points(slice(desc.point_indices, points, "point_indices")?.iter().copied()),
            }
            mesh.push_lines(slice(desc.line_indices.cast::<[u32; 2]>(), lines, "line_indices")?.iter().copied());
        }
        out.give(gw_baked_mesh(crate::bake(&mesh, |_| {})?));
        Ok(())
    })
}

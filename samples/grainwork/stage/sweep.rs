//! The room that a model's instances take, through all of the clips that they play.

use std::collections::HashMap;

use grainwork::glam::{DAffine3, DVec3};
use grainwork::{Actor, Armature, Attachment, BakedMesh, BakedTexture, Bounds, Mesh, Model, Playback, Pose};

/// A clip is looked at so many times after its start.
const MOMENTS: u32 = 24;

/// Each instance as a shape under one transform, or under one for each moment.
pub struct Sweep<'a> {
    model: &'a Model<BakedMesh, BakedTexture>,
    /// By armature and clip.
    poses: HashMap<(usize, Option<usize>), Vec<Pose>>,
    /// One for each mesh at rest, and then those of deformed parts.
    shapes: Vec<Shape>,
    /// By armature, clip, part and mesh: an index into those.
    deformed: HashMap<(usize, Option<usize>, usize, usize), usize>,
}

struct Shape {
    bounds: Bounds,
    /// From a coarse level of detail. Those of a mesh at rest are read when they are needed.
    points: Option<Vec<DVec3>>,
}

fn coarse(mesh: &BakedMesh) -> Option<Mesh> {
    mesh.mesh_within(mesh.bounds().size().max_element() / 100.0).ok()
}

fn distinct_points(meshes: impl Iterator<Item = Mesh>) -> Vec<DVec3> {
    let points = meshes.flat_map(|mesh| mesh.positions.into_iter().map(move |point| mesh.origin + point.as_dvec3()));
    let mut points = Vec::from_iter(points);
    points.sort_unstable_by_key(|point| point.to_array().map(f64::to_bits));
    points.dedup();
    points
}

fn poses_of(armature: &Armature, clip: Option<usize>) -> Vec<Pose> {
    let mut playback = Playback::default();
    (playback.clip, playback.loops) = (clip, false);
    let (seconds, last) = clip.map_or((0.0, 0), |clip| (armature.clips()[clip].seconds(), MOMENTS));
    let pose = |moment| Pose::new(armature, &playback, seconds * f64::from(moment) / f64::from(MOMENTS));
    (0..=last).flat_map(pose).collect()
}

impl<'a> Sweep<'a> {
    pub fn of(model: &'a Model<BakedMesh, BakedTexture>) -> Self {
        let at_rest = model.meshes.iter().map(|part| Shape { bounds: part.mesh.bounds(), points: None });
        let (mut shapes, mut poses, mut deformed) = (Vec::from_iter(at_rest), HashMap::new(), HashMap::new());
        let mut coarse_meshes = HashMap::new();
        for &Actor { armature: index, first_instance, playback: Playback { clip, .. }, .. } in &model.actors {
            let armature = &model.armatures[index];
            let poses: &Vec<Pose> = poses.entry((index, clip)).or_insert_with(|| poses_of(armature, clip));
            for part in armature.parts().iter().filter(|part| poses.iter().any(|pose| pose.deforms(part))) {
                let mesh = model.instances[first_instance + part.instance].mesh;
                let found = coarse_meshes.entry(mesh).or_insert_with(|| coarse(&model.meshes[mesh].mesh));
                let Some(coarse) = found else { continue };
                deformed.entry((index, clip, part.instance, mesh)).or_insert_with(|| {
                    let points =
                        distinct_points(poses.iter().map(|it| coarse.posed(it.joints(part), it.weights(part))));
                    let bounds = points.iter().map(|&point| Bounds::of_point(point)).fold(Bounds::EMPTY, Bounds::union);
                    shapes.push(Shape { bounds, points: Some(points) });
                    shapes.len() - 1
                });
            }
        }
        Self { model, poses, shapes, deformed }
    }

    /// Calls `visit` with each shape's index and its transform, until that returns `None`.
    fn visit(&self, mut visit: impl FnMut(usize, DAffine3) -> Option<()>) -> Option<()> {
        let Model { instances, actors, armatures, .. } = self.model;
        let parts = actors.iter().flat_map(|actor| armatures[actor.armature].parts().iter().map(move |it| (actor, it)));
        let mut parts = parts.peekable();
        for (index, instance) in instances.iter().enumerate() {
            let Some((actor, part)) = parts.next_if(|(actor, part)| actor.first_instance + part.instance == index)
            else {
                visit(instance.mesh, instance.transform)?;
                continue;
            };
            let shape = self.deformed.get(&(actor.armature, actor.playback.clip, part.instance, instance.mesh));
            let shape = shape.copied().unwrap_or(instance.mesh);
            match part.attachment {
                Attachment::Node(node, node_from_mesh) => {
                    let mut poses = self.poses[&(actor.armature, actor.playback.clip)].iter();
                    poses.try_for_each(|pose| visit(shape, actor.transform * pose.nodes()[node] * node_from_mesh))?;
                }
                _ => visit(shape, instance.transform)?,
            }
        }
        Some(())
    }

    pub fn bounds(&self) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        self.visit(|shape, transform| {
            bounds = bounds.union(self.shapes[shape].bounds.transformed(&transform));
            Some(())
        });
        bounds
    }

    /// `None` if there would be more than `most`, or a page is damaged. Streaming reports that, if a frame needs it.
    pub fn points(&self, most: usize) -> Option<Vec<DVec3>> {
        let (mut at_rest, mut points) = (vec![None; self.model.meshes.len()], Vec::new());
        self.visit(|shape, transform| {
            if self.shapes[shape].points.is_none() && at_rest[shape].is_none() {
                at_rest[shape] = Some(distinct_points([coarse(&self.model.meshes[shape].mesh)?].into_iter()));
            }
            let own = self.shapes[shape].points.as_ref().or_else(|| at_rest[shape].as_ref())?;
            (points.len() + own.len() <= most)
                .then(|| points.extend(own.iter().map(|&it| transform.transform_point3(it))))
        })?;
        Some(points)
    }
}

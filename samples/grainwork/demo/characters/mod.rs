//! A crowd of one skinned figure, in which no two are in step.

mod body;
mod moves;
mod skeleton;
mod skin;

use grainwork::glam::{Affine3A, DAffine3, DQuat, DVec3, IVec3, Vec3};
use grainwork::{
    Actor, Armature, ArmatureNode, ArmaturePart, Attachment, Model, ModelInstance, ModelMesh, Playback, Skin,
};

use super::carving::scatter;
use super::props::{Look, Set, sheet, with};
use skeleton::Joint;

/// In millions of triangles. Finer cloth than this shows only from very near.
pub const DEFAULT_DETAIL: f64 = 0.25;
const COLUMNS: i32 = 25;
const ROWS: i32 = 40;
/// In metres.
const SPACING: DVec3 = DVec3::new(0.85, 0.0, 0.95);
const OUTFITS: i32 = 61;

/// For each of a figure's material slots: its name, its roughness, and the linear colours that it comes in.
const WARDROBE: [(&str, f32, &[[f32; 3]]); body::GARMENTS] = [
    ("skin", 0.55, &[[0.72, 0.45, 0.32], [0.56, 0.31, 0.18], [0.3, 0.14, 0.075], [0.14, 0.065, 0.04]]),
    (
        "sweater",
        0.9,
        &[
            [0.6, 0.07, 0.04],
            [0.8, 0.45, 0.04],
            [0.03, 0.27, 0.3],
            [0.75, 0.7, 0.58],
            [0.07, 0.16, 0.5],
            [0.16, 0.3, 0.07],
            [0.75, 0.22, 0.05],
            [0.3, 0.08, 0.25],
        ],
    ),
    ("trousers", 0.8, &[[0.035, 0.06, 0.14], [0.03, 0.03, 0.035], [0.32, 0.24, 0.14], [0.1, 0.17, 0.28]]),
    ("shoes", 0.45, &[[0.7, 0.7, 0.68], [0.1, 0.04, 0.02], [0.02, 0.02, 0.02]]),
    ("hair", 0.6, &[[0.012, 0.01, 0.01], [0.07, 0.03, 0.012], [0.38, 0.23, 0.07], [0.2, 0.05, 0.015]]),
];

/// One of `count`, by chance.
fn choose(count: usize, seed: IVec3) -> usize {
    (((scatter(seed) + 1.0) / 2.0 * count as f32) as usize).min(count - 1)
}

/// 1,000 figures of about so many triangles each. The second camera has them all in its view.
pub fn crowd(triangles: f32) -> Model {
    let (mut set, joints) = (Set::new(1.0), skeleton::joints());
    let mut dye = |name: &str, color: [f32; 3], roughness: f32| {
        let look = |it: &mut Look| (it.base_color, it.roughness, it.double_sided) = (color.into(), roughness, false);
        set.material(name, with(&Look::default(), look))
    };
    let racks = WARDROBE.map(|(name, roughness, colors)| {
        let numbered = (1..).zip(colors);
        Vec::from_iter(numbered.map(|(number, &color)| dye(&format!("{name} {number}"), color, roughness)))
    });
    let ground = dye("ground", [0.42, 0.37, 0.3], 0.9);
    let outfit = |number| {
        Vec::from_iter((1..).zip(&racks).map(|(slot, rack)| rack[choose(rack.len(), IVec3::new(number, slot, 7))]))
    };

    let model = &mut set.model;
    model.material_lists.extend((0..OUTFITS).map(outfit));
    model.meshes.push(ModelMesh::new(body::figure(&joints, triangles), outfit(0)));
    model.meshes[0].name = "figure".into();
    model.armatures.push(armature(&joints));
    for cell in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| IVec3::new(column - COLUMNS / 2, 0, -row))) {
        let chance = |salt: i32| f64::from(scatter(cell.with_y(salt)));
        let stray = DVec3::new(0.12 * chance(1) + 0.5 * f64::from(cell.z & 1), 0.0, 0.15 * chance(2));
        let transform = DAffine3::from_scale_rotation_translation(
            DVec3::splat(1.0 + 0.06 * chance(3)),
            DQuat::from_rotation_y(0.35 * chance(4)),
            (cell.as_dvec3() + stray) * SPACING,
        );
        let mut actor = Actor::new(0, model.instances.len(), transform);
        // Two in four walk.
        actor.playback = Playback::looping(choose(4, cell.with_y(5)).saturating_sub(1));
        (actor.playback.start, actor.playback.speed) = (10.0 * chance(6), 1.0 + 0.15 * chance(7));
        model.actors.push(actor);
        let instance = model.instances.push_mut(ModelInstance::new(0, transform));
        instance.material_list = Some(choose(OUTFITS as usize, cell.with_y(8)));
    }
    set.place(with(&sheet(4000.0, 4000.0), |mesh| mesh.tangent_uv_set = None), ground, DVec3::ZERO);

    let mut model = set.seen_from(DVec3::new(2.6, 2.0, 4.2), DVec3::new(0.3, 1.05, -1.0), 36.0);
    let mut all = Set::new(1.0).seen_from(DVec3::new(0.2, 30.0, 90.0), DVec3::new(0.2, 0.9, -15.4), 7.6);
    model.cameras.append(&mut all.cameras);
    model
}

fn armature(joints: &[Joint]) -> Armature {
    let node = |joint: &Joint| {
        with(&ArmatureNode::default(), |node| {
            (node.name, node.parent) = (joint.name.clone(), joint.parent);
            node.translation = joint.offset(joints).as_dvec3();
        })
    };
    let mut nodes = Vec::from_iter(joints.iter().map(node));
    nodes[0].weights = vec![0.0];
    let unbind = |at: Vec3| Affine3A::from_translation(-at);
    let skin = Skin::new(joints.iter().map(|joint| unbind(joint.at)).enumerate().collect());
    let part = with(&ArmaturePart::new(0, Attachment::Skin(0)), |part| part.morphed_by = Some(0));
    Armature::new(nodes, vec![skin], vec![part], moves::clips(joints)).expect("its parts agree")
}

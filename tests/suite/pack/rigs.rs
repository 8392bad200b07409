//! Skins, morph targets, seams and clips through the baker, the cache and the file.

use grainwork::glam::{Affine3A, Vec4};
use grainwork::{Mesh, Model, Pack, bake};

use super::Studio;
use crate::gpu::poses::{curled, worm};
use crate::import::gltf_animation::figure;
use crate::support::packs::{Disk, pack_bytes};
use crate::support::shapes::{baked, cube};
use crate::support::stage::with;

#[test]
fn a_pack_and_the_cache_keep_the_rig_and_the_clips() {
    let studio = Studio::new();
    studio.write("figure.glb", figure().glb());
    let (first, second) = (studio.pack("figure.glb"), studio.pack("figure.glb"));
    assert_eq!((first.meshes_baked, second.meshes_baked), (1, 0));
    second.pack.save(studio.path("figure.grain")).unwrap();
    let (source, opened) =
        (Model::load(studio.path("figure.glb")).unwrap(), Pack::open(studio.path("figure.grain")).unwrap().model);
    assert_eq!((&opened.armatures, &opened.actors), (&source.armatures, &source.actors));
    assert_eq!((opened.meshes[0].mesh.joint_count(), opened.meshes[0].mesh.morph_target_count()), (2, 1));
    assert_eq!(
        opened.meshes[0].mesh.mesh_within(0.0).unwrap(),
        first.pack.model.meshes[0].mesh.mesh_within(0.0).unwrap()
    );

    let other_weights = with(&worm(8), |it| it.weights[0][20] = Vec4::X);
    let pack = |mesh: Mesh| {
        let model = with(&source, |it| (it.meshes[0].mesh, it.actors) = (mesh, Vec::new()));
        studio.packer.pack_model("worm", model, &Default::default(), |_, _| {}).unwrap().meshes_baked
    };
    let other_target = with(&worm(8), |it| it.morph_targets[1].positions[3].x = 1.0);
    assert_eq!([worm(8), worm(8), other_weights, other_target].map(pack), [1, 0, 1, 1]);
}

#[test]
fn every_level_is_written_without_loss_and_has_the_posed_volume() {
    let (source, joints) = (worm(48), curled(0.5, 1.0, Affine3A::IDENTITY));
    let volume = |mesh: &Mesh| {
        let posed = mesh.posed(&joints, &[0.7, 1.0]);
        let corners = posed.triangles.iter().map(|corners| corners.map(|at| posed.positions[at as usize]));
        corners.map(|[a, b, c]| a.cross(b).dot(c)).sum::<f32>()
    };
    for mesh in [baked(&with(&cube(12), |it| it.material_slots.clear())), baked(&source)] {
        let read = Disk::with_pack(&pack_bytes(&mesh)).1;
        assert_eq!(pack_bytes(&read), pack_bytes(&mesh));
        for error in [0.0, 0.01, 0.03] {
            let cut = read.mesh_within(error).unwrap();
            assert_eq!(cut, mesh.mesh_within(error).unwrap());
            assert!(
                mesh.joint_count() == 0 || (volume(&cut) / volume(&source) - 1.0).abs() < 0.001 + 3.0 * error as f32,
                "{error}"
            );
        }
    }
}

#[test]
fn the_baker_refuses_a_bad_skin() {
    let refused = |change: fn(&mut Mesh)| bake(&with(&worm(4), change), |_| {}).unwrap_err().to_string();
    assert!(refused(|it| it.joints[0][2][1] = 4096).contains("at vertex 2, but each must be below 4096"));
    assert!(refused(|it| it.weights[0][3].x = f32::NAN).contains("at vertex 3"));
    assert!(refused(|it| it.weights[0].clear()).contains("0 weights in set 0"));
    assert!(refused(|it| it.morph_targets[1].positions.truncate(2)).contains("2 positions in morph target 1"));
}

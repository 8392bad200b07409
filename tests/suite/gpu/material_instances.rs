//! Materials that inherit, and what changing one costs.

use grainwork::glam::{DAffine3, Vec3};
use grainwork::{AlphaMode, Detail, Layer, Mask, MaskSource, Parallax, ParallaxMode, Quality, Show, Triplanar};

use crate::support::stage::{Stage, with};
use crate::support::surfaces::*;
use crate::support::textures::{canvas, head_on};

#[test]
fn an_instance_follows_its_ancestors_in_what_it_does_not_override() {
    let mut stage = Stage::new();
    let root = stage.renderer.add_material(&flat(Vec3::X)).unwrap();
    let child = stage.renderer.add_material_instance(root, &with(&flat(Vec3::X), |it| it.roughness = 0.25)).unwrap();
    let own = stage.renderer.material(child).unwrap().clone();
    let leaf = stage.hang(&canvas(), &own, DAffine3::IDENTITY);
    stage.renderer.set_material_parent(leaf, Some(child)).unwrap();
    let mut change = |id, change: fn(&mut grainwork::Material)| {
        let changed = with(stage.renderer.material(id).unwrap(), change);
        stage.renderer.set_material(id, &changed).unwrap();
        (stage.values(&head_on(), Show::BaseColor)[0], stage.values(&head_on(), Show::Roughness)[0].x)
    };
    assert_eq!(change(root, |it| (it.base_color, it.roughness) = (Vec3::Y, 0.25)), (Vec3::Y, 0.25));
    assert_eq!(change(child, |it| it.base_color = Vec3::Z), (Vec3::Z, 0.25));
    // Passing through an override's value does not undo it.
    assert_eq!(change(root, |it| (it.base_color, it.roughness) = (Vec3::X, 0.75)), (Vec3::Z, 0.25));
    assert_eq!(change(child, |it| it.roughness = 0.75), (Vec3::Z, 0.75));
    assert_eq!(change(root, |it| it.roughness = 0.5), (Vec3::Z, 0.5));

    let heights = stage.height_map(|uv| uv.x);
    let renderer = &mut stage.renderer;
    for parent in [root, leaf] {
        assert!(renderer.set_material_parent(root, Some(parent)).unwrap_err().to_string().contains("cycle"));
    }
    assert!(renderer.remove_material(root).unwrap_err().to_string().contains("material instance"));
    let high = with(renderer.material(root).unwrap(), |it| it.height_map = Some(heights));
    renderer.set_material(root, &high).unwrap();
    let deep = with(renderer.material(leaf).unwrap(), |it| it.parallax = Some(Parallax::default()));
    renderer.set_material(leaf, &deep).unwrap();
    assert!(renderer.set_material(root, &flat(Vec3::ONE)).unwrap_err().to_string().contains("needs a height map"));
    assert_eq!((renderer.material(root).unwrap(), renderer.material(leaf).unwrap()), (&high, &deep));
    renderer.set_material_parent(leaf, None).unwrap();
    [child, root].into_iter().for_each(|id| renderer.remove_material(id).unwrap());
    assert_eq!((renderer.material_parent(leaf).unwrap(), renderer.material(leaf).unwrap()), (None, &deep));
    stage.close();
}

#[test]
fn changing_numbers_or_adding_unused_materials_compiles_nothing() {
    let mut stage = Stage::unused();
    let id = stage.hang(
        &crate::support::textures::canvas(),
        &crate::support::surfaces::flat(Vec3::ONE),
        grainwork::glam::DAffine3::IDENTITY,
    );
    let (heights, normals) = (stage.height_map(|uv| uv.x), stage.normal_map(|uv| uv.extend(1.0)));
    let material = |share: f32| {
        with(&flat(Vec3::splat(share)), |it| {
            (it.height_map, it.emissive, it.specular) = (Some(heights), Vec3::X * share, share);
            it.triplanar =
                Some(with(&Triplanar::default(), |it| (it.tiling, it.two_projections) = (1.0 + share, share > 0.5)));
            it.parallax = Some(with(&Parallax::default(), |it| {
                (it.scale, it.self_shadow, it.depth_offset) = (share / 10.0, share > 0.5, share > 0.5);
                it.mode = if share > 0.5 { ParallaxMode::Steep } else { ParallaxMode::Offset };
            }));
            it.detail = Some(with(&Detail::default(), |it| (it.normal_map, it.normal_scale) = (Some(normals), share)));
            it.layers =
                vec![with(&Layer::new(flat(Vec3::Y), vec![Mask::new(MaskSource::Height)]), |it| it.amount = share)];
        })
    };
    let first = stage.values_with(id, &material(0.0), Show::Lit);
    let made = stage.renderer.pipeline_count();
    stage
        .renderer
        .add_material(&with(&flat(Vec3::X), |it| (it.alpha_mode, it.normal_map) = (AlphaMode::Blend, Some(normals))))
        .unwrap();
    for share in [0.3, 1.0] {
        assert_ne!(stage.values_with(id, &material(share), Show::Lit), first);
        stage.pixels(&head_on(), &with(&floats(Show::Lit), |it| it.material_quality = Quality::Low));
    }
    assert_eq!(stage.renderer.pipeline_count(), made);
    stage.values_with(id, &with(&material(1.0), |it| it.detail = None), Show::Lit);
    assert_eq!(stage.renderer.pipeline_count(), made + 1);
    stage.renderer.close().unwrap();
}

//! What materials are said to cost, against what the shaders count.

use grainwork::glam::{DAffine3, Vec3};
use grainwork::{
    AlphaMode, Detail, HexTiling, Layer, LayerBlend, Map, Mask, MaskSource, Material, MaterialCost, NormalSpace,
    Output, Parallax, ParallaxMode, Show, Technique, TextureUsage, Triplanar, Variation, View,
};

use crate::support::shapes::sphere;
use crate::support::stage::{Stage, camera, depth_settings, with};
use crate::support::textures::{canvas, texture};

struct Maps {
    color: Map,
    normal: Map,
    data: Map,
    /// Black, so that parallax takes every step.
    deep: Map,
    /// From 0 at the left to 1 at the right.
    ramp: Map,
}

impl Maps {
    fn new(stage: &mut Stage) -> Self {
        let mut map = |usage, side, value: fn(u32) -> u8| {
            let baked = texture(side, usage, |at| [value(at.x), value(at.x), value(at.x), 255]);
            Map::new(stage.renderer.add_resident_texture(&baked).unwrap())
        };
        Self {
            color: map(TextureUsage::Color, 4, |_| 200),
            normal: map(TextureUsage::Normal, 4, |_| 128),
            data: map(TextureUsage::Data, 4, |_| 128),
            deep: map(TextureUsage::Height, 64, |_| 0),
            ramp: map(TextureUsage::Mask, 16, |x| x as u8 * 17),
        }
    }

    /// It takes three samples, since three of its maps share one.
    fn plain(&self) -> Material {
        with(&Material::default(), |it| {
            (it.base_color_map, it.normal_map, it.height_map) = (Some(self.color), Some(self.normal), Some(self.deep));
            (it.occlusion_map, it.roughness_map, it.metallic_map) = (Some(self.data), Some(self.data), Some(self.data));
        })
    }

    fn detail(&self, fade: f32) -> Option<Detail> {
        Some(with(&Detail::default(), |it| {
            (it.color_map, it.normal_map, it.fade) = (Some(self.data), Some(self.normal), [fade; 2]);
        }))
    }
}

fn triplanar(two_projections: bool) -> Option<Triplanar> {
    Some(with(&Triplanar::default(), |it| (it.sharpness, it.cutoff, it.two_projections) = (4.0, 0.1, two_projections)))
}

#[test]
fn pixels_take_from_the_least_to_the_most_samples() {
    let mut stage = Stage::new();
    let maps = Maps::new(&mut stage);
    let plain = maps.plain();
    let parallax = |mode, self_shadow| {
        let parallax = with(&Parallax::default(), |it| {
            (it.mode, it.self_shadow, it.steps, it.scale, it.fade) = (mode, self_shadow, [4, 4], 0.5, [3.3; 2]);
        });
        with(&plain, |it| it.parallax = Some(parallax))
    };
    let layered = |blend| {
        let ramp = with(&Mask::new(MaskSource::Texture(maps.ramp)), |it| it.falloff = 0.5);
        let top = with(&Material::default(), |it| {
            (it.base_color_map, it.height_map) = (Some(maps.color), Some(maps.deep));
            (it.normal_map, it.normal_space) = (Some(maps.data), NormalSpace::World);
        });
        let layer = with(&Layer::new(top, vec![ramp]), |it| (it.blend, it.blend_width) = (blend, 1.0));
        with(&plain, |it| it.layers = vec![layer])
    };
    let projected = |two_projections, fade| {
        let hex = Some(with(&HexTiling::default(), |it| (it.cells, it.sharpness) = (4.0, 3.0)));
        with(&plain, |it| {
            (it.triplanar, it.hex_tiling, it.detail) = (triplanar(two_projections), hex, maps.detail(fade))
        })
    };
    // With the bounds, and how far the dearest pixel stays under the upper one, which allows for rounding in the steps.
    let cases = [
        (Material::default(), [0, 0], 0),
        (plain.clone(), [3, 3], 0),
        (projected(false, 3.4), [3, 33], 0),
        (projected(true, f32::INFINITY), [5, 22], 0),
        (layered(LayerBlend::Lerp), [3, 6], 0),
        (layered(LayerBlend::Height), [3, 8], 0),
        (parallax(ParallaxMode::Offset, false), [3, 4], 0),
        (parallax(ParallaxMode::Steep, false), [3, 9], 1),
        (parallax(ParallaxMode::Occlusion, true), [3, 18], 2),
    ];
    // With all of them in use from the start, each pipeline is compiled once.
    let all = Vec::from_iter(cases.iter().map(|(material, ..)| stage.renderer.add_material(material).unwrap()));
    stage.renderer.add_material_list(&all).unwrap();
    let ball = with(&sphere(12, 0.0), |mesh| {
        mesh.uvs[0] = mesh.positions.iter().map(|at| at.truncate() * 0.5 + 0.5).collect();
    });
    let id = stage.hang(&ball, &plain, DAffine3::IDENTITY);
    let settings = with(&depth_settings(96, 96, 0.0), |it| {
        (it.show, it.shadows, it.sun_direction) = (Show::Cost, true, Vec3::new(1.0, 0.2, 0.3));
    });
    // Relief shades itself only in a view that has the sun's shadow.
    let view =
        with(&View::new(&camera([2.2, 2.2, 2.4], [0.0; 3]), &settings), |view| view.outputs.push(Output::Shadow));
    for (index, (material, [least, most], slack)) in cases.into_iter().enumerate() {
        stage.renderer.set_material(id, &material).unwrap();
        let cost = stage.renderer.material_cost(id).unwrap();
        assert_eq!([cost.least_samples, cost.most_samples], [least, most], "case {index}");
        stage.renderer.settle_views(std::slice::from_ref(&view)).unwrap();
        let pixels = stage.renderer.read_picture().unwrap().floats();
        let counts = pixels.chunks(4).filter(|pixel| pixel[3] > 0.0).map(|pixel| pixel[0] as u32);
        assert_eq!([counts.clone().min(), counts.max()], [Some(least), Some(most - slack)], "case {index}");
    }
    stage.close();
}

#[test]
fn the_shaders_grow_with_each_map_and_technique_and_with_no_number() {
    let mut stage = Stage::new();
    let maps = Maps::new(&mut stage);
    let id = stage.hang(&canvas(), &Material::default(), DAffine3::IDENTITY);
    let mut cost_of = |material: &Material| -> MaterialCost {
        stage.renderer.set_material(id, material).unwrap();
        stage.renderer.material_cost(id).unwrap()
    };
    let top = with(&maps.plain(), |it| it.triplanar = triplanar(false));
    let steps: [&dyn Fn(&mut Material); 10] = [
        &|it| it.base_color_map = Some(maps.color),
        &|it| *it = maps.plain(),
        &|it| it.variation = Some(Variation::default()),
        &|it| it.hex_tiling = Some(HexTiling::default()),
        &|it| it.parallax = Some(Parallax::default()),
        &|it| it.detail = maps.detail(20.0),
        &|it| it.layers = vec![Layer::default()],
        &|it| it.layers[0].material = top.clone(),
        &|it| it.layers[0].masks = vec![Mask::new(MaskSource::Texture(maps.ramp))],
        &|it| {
            let bent =
                with(&maps.plain(), |it| (it.normal_map, it.normal_space) = (Some(maps.data), NormalSpace::World));
            it.layers.push(Layer::new(bent, Vec::new()));
        },
    ];
    let mut material = Material::default();
    let mut cost = cost_of(&material);
    assert!(cost.techniques.is_empty() && cost.shader_instructions > 100);
    for (index, step) in steps.into_iter().enumerate() {
        step(&mut material);
        let before = std::mem::replace(&mut cost, cost_of(&material));
        assert!(cost.shader_instructions > before.shader_instructions, "step {index}: {before:?}, then {cost:?}");
    }
    assert_eq!(cost.techniques, Technique::ALL[..7]);
    (material.roughness, material.layers[0].amount) = (0.1, 0.5);
    assert_eq!(cost_of(&material), cost);

    let moving = with(&material, |it| {
        (it.displacement, it.offset) = (Some(Default::default()), Some(Default::default()));
    });
    assert_eq!(cost_of(&moving).techniques[7..], [Technique::Displacement, Technique::Offset]);

    let glass = with(&maps.plain(), |it| it.alpha_mode = AlphaMode::Blend);
    let [plain, composed] = [glass.clone(), with(&glass, |it| it.detail = maps.detail(20.0))].map(|it| cost_of(&it));
    assert!(composed.shader_instructions > plain.shader_instructions);
    stage.close();
}

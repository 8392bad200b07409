//! A long, random life of one renderer. `GRAINWORK_SOAK_FRAMES` and `GRAINWORK_SOAK_SEED` choose another.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use grainwork::glam::{DAffine3, DVec3, UVec2, Vec3};
use grainwork::{Camera, Instance, InstanceId, MaterialId, MeshId, PoolKind, Show, TextureId, TextureUsage};

use crate::support::packs::{Disk, textured_pack_bytes};
use crate::support::shapes::{baked, sphere};
use crate::support::stage::{Stage, camera, depth_settings, differences, with};
use crate::support::textures::{colored, texture};

const MOST_ASSETS: usize = 6;
const MOST_COPIES: usize = 12;

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits ^ bits >> 31) as usize % bound
    }

    fn point(&mut self, reach: f64) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| self.below(2001) as f64 / 1000.0 - 1.0)) * reach
    }

    fn place(&mut self) -> DAffine3 {
        DAffine3::from_translation(self.point(5.0)) * DAffine3::from_rotation_y(self.point(3.0).x)
    }
}

/// A mesh and a texture on a disk of their own, with a material and copies.
struct Asset {
    disk: Arc<Disk>,
    ids: (MeshId, MaterialId, TextureId),
    tint: Vec3,
    copies: Vec<(InstanceId, DAffine3)>,
    /// A page that could not be read is not tried again.
    has_failed: bool,
}

fn load(stage: &mut Stage, pack: &[u8], tint: Vec3, places: &[DAffine3]) -> Asset {
    let (disk, model) = Disk::with_model(pack);
    let texture = stage.add_texture(&model.textures[0].texture);
    let material = stage.renderer.add_material(&with(&colored(texture), |it| it.base_color = tint)).unwrap();
    let mesh = stage.renderer.add_mesh(&model.meshes[0].mesh, &[material]).unwrap();
    let copies = places.iter().map(|&place| (stage.place(mesh, place), place)).collect();
    Asset { disk, ids: (mesh, material, texture), tint, copies, has_failed: false }
}

fn unload(stage: &mut Stage, Asset { ids: (mesh, material, texture), copies, .. }: &Asset) -> Vec<DAffine3> {
    copies.iter().for_each(|(id, _)| stage.renderer.remove_instance(*id).unwrap());
    stage.renderer.remove_mesh(*mesh).unwrap();
    stage.renderer.remove_material(*material).unwrap();
    stage.renderer.remove_texture(*texture).unwrap();
    copies.iter().map(|(_, place)| *place).collect()
}

fn edit(stage: &mut Stage, asset: &mut Asset, dice: &mut Dice) {
    let (renderer, copy) = (&mut stage.renderer, dice.below(asset.copies.len().max(1)));
    match dice.below(12) {
        0..4 if asset.copies.len() < MOST_COPIES => {
            let place = dice.place();
            asset.copies.push((renderer.add_instance(&Instance::new(asset.ids.0, place)).unwrap(), place));
        }
        4 | 5 if !asset.copies.is_empty() => renderer.remove_instance(asset.copies.swap_remove(copy).0).unwrap(),
        6..9 if !asset.copies.is_empty() => {
            asset.copies[copy].1 = dice.place();
            renderer.move_instance(asset.copies[copy].0, asset.copies[copy].1).unwrap();
        }
        9 => {
            asset.tint = dice.point(1.0).abs().as_vec3();
            renderer.set_material(asset.ids.1, &with(&colored(asset.ids.2), |it| it.base_color = asset.tint)).unwrap();
        }
        10 => asset.has_failed |= !asset.disk.is_broken.fetch_xor(true, Relaxed),
        _ => {}
    }
}

/// In MiB.
fn own_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok())
        .map(|kib: u64| kib >> 10)
}

#[test]
fn memory_stays_flat_and_the_last_frame_is_a_fresh_renderers() {
    let number = |name: &str, default: u64| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (frames, mut dice) = (number("GRAINWORK_SOAK_FRAMES", 240), Dice(number("GRAINWORK_SOAK_SEED", 1)));
    let ball = with(&sphere(70, 0.08), |it| it.uvs[0] = it.positions.iter().map(|at| at.truncate()).collect());
    let ramps = texture(1024, TextureUsage::Color, |at| [(at.x / 4) as u8, (at.y / 4) as u8, 128, 255]);
    let pack = textured_pack_bytes(&baked(&ball), Some(ramps));
    let (mut stage, mut assets) = (Stage::new(), Vec::<Asset>::new());
    let usual = with(&depth_settings(64, 48, 0.25), |it| (it.show, it.shadows, it.mip_bias) = (Show::Lit, true, -3.0));
    let (kinds, mut settings, mut eye) = (stage.pool_kinds(), usual.clone(), DVec3::Z * 9.0);
    let look = |eye: DVec3| -> Camera { camera(eye.into(), [0.01, 0.02, 0.03]) };
    let (mut peaks, mut failed_reads) = ([(0, 0); 4], 0);
    for frame in 0..frames {
        let asset = dice.below(assets.len().max(1));
        match dice.below(24) {
            0 | 1 if assets.len() < MOST_ASSETS => {
                assets.push(load(&mut stage, &pack, Vec3::ONE, &[dice.place(), dice.place()]));
            }
            2 if !assets.is_empty() => drop(unload(&mut stage, &assets.swap_remove(asset))),
            3 => settings.size = UVec2::new(1 + dice.below(96) as u32, 1 + dice.below(64) as u32),
            4 => settings.geometry_pool = [None, Some(512 << 10), Some(1 << 20)][dice.below(3)],
            5 => settings.texture_pool = [None, Some(1 << 20), Some(3 << 20)][dice.below(3)],
            6 => {
                (settings.shadow_pool, settings.upload_budget) =
                    [(None, usual.upload_budget), (Some(2 << 20), 100 << 10)][dice.below(2)]
            }
            7 => settings.pools = *kinds.get(dice.below(2)).unwrap_or(&PoolKind::Fixed),
            8 => eye = dice.point(1.0) * [3.0, 9.0, 9.0, 1e6][dice.below(4)],
            _ if !assets.is_empty() => edit(&mut stage, &mut assets[asset], &mut dice),
            _ => {}
        }
        eye += dice.point(0.05);
        stage.renderer.render(&look(eye), &settings).unwrap();
        failed_reads += stage.renderer.take_streaming_errors().len();
        let (device, host) = &mut peaks[(4 * frame / frames) as usize];
        *device = stage.renderer.stats().map_or(0, |stats| stats.device_bytes >> 20).max(*device);
        *host = if frame % 64 == 0 { own_memory().unwrap_or(0).max(*host) } else { *host };
        if frame % 5000 == 4999 {
            println!("{} frames: {device} MiB on the device, and {host} on the host", frame + 1);
        }
    }
    println!(
        "{frames} frames, {failed_reads} failed reads; MiB on the device and on the host in each quarter: {peaks:?}"
    );
    let stats = stage.stats();
    assert!(failed_reads > 0 && stats.streaming.failed_pages > 0 && stats.textures.failed_pages > 0, "{stats:?}");
    // The allocator takes blocks of 64 MiB. The host's figure counts other tests too, so only a long run is held to it.
    assert!(peaks[3].0 <= peaks[0].0.max(peaks[1].0) + 64, "{peaks:?}");
    assert!(frames < 10_000 || peaks[3].1 <= peaks[1].1 + 64, "{peaks:?}");

    let mut fresh = Stage::new();
    for asset in &mut assets {
        let places = Vec::from_iter(asset.copies.iter().map(|(_, place)| *place));
        load(&mut fresh, &pack, asset.tint, &places);
        if asset.has_failed {
            unload(&mut stage, asset);
            *asset = load(&mut stage, &pack, asset.tint, &places);
        }
    }
    let last = look(DVec3::new(2.0, 3.0, 9.0));
    let [soaked, wanted] = [&mut stage, &mut fresh].map(|stage| stage.pixels(&last, &usual));
    assert!(stage.drawn().triangles > 1000);
    // A sampler rounds its weights by a page's place in its pool.
    let (_, greatest) = crate::support::ground::gap(&soaked, &wanted);
    assert!(greatest < 0.001, "{greatest}");
    let depths = [&mut stage, &mut fresh].map(|stage| stage.depths(&last, &with(&usual, |it| it.show = Show::Depth)));
    assert_eq!(differences(&depths[0], &depths[1]), 0);
    assets.iter().for_each(|asset| drop(unload(&mut stage, asset)));
    stage.pixels(&last, &usual);
    assert_eq!((stage.stats().streaming.resident_pages, stage.stats().textures.resident_pages), (0, 0));
    stage.close();
    fresh.close();
}

//! The command line: its options, their defaults and their checks.
use crate::die;
use bevy::pbr::experimental::meshlet::*;
use std::path::PathBuf;

const USAGE: &str = "bevy-peer --mesh FILE.ply|FILE.meshlet_mesh [--grid N=8] [--size WxH=1920x1080] [--frames F=100]
  --png OUT.png     write OUT-near.png and OUT-far.png
  --shadows         Bevy's default cascades (4 x 2048^2, to 150 units)
  --bake-only       stop after the bake (needs no GPU)
  --subdivide K     midpoint-subdivide K times before baking
  --save FILE.meshlet_mesh   keep the bake; give it to --mesh later to skip baking
  --quant Q         snap positions to 1/(100 * 2^Q) units (Bevy's default: 4)
  --threads T       bake threads (default: all cores)
  --slots LOG2      cluster_buffer_slots = 2^LOG2, at most 25 (default: the most the device binds)
  --warmup W        warm-up frames per camera (default 20)
  --no-gpu-timers   wall time only, without the timestamp queries' overhead";

pub struct Args {
    pub mesh: PathBuf,
    pub grid: u32,
    pub size: (u32, u32),
    pub frames: usize,
    pub warmup: usize,
    pub png: Option<PathBuf>,
    pub save: Option<PathBuf>,
    pub shadows: bool,
    pub bake_only: bool,
    pub gpu_timers: bool,
    pub subdivide: u32,
    pub quant: u8,
    pub threads: usize,
    pub slots: Option<u32>,
}

pub fn args() -> Args {
    fn num<T: std::str::FromStr>(s: &str) -> T {
        s.parse().unwrap_or_else(|_| die(format!("bad number '{s}'")))
    }
    let mut a = Args {
        mesh: PathBuf::new(),
        grid: 8,
        size: (1920, 1080),
        frames: 100,
        warmup: 20,
        png: None,
        save: None,
        shadows: false,
        bake_only: false,
        gpu_timers: true,
        subdivide: 0,
        quant: MESHLET_DEFAULT_VERTEX_POSITION_QUANTIZATION_FACTOR,
        threads: std::thread::available_parallelism().map_or(1, |n| n.get()),
        slots: None,
    };
    let mut it = std::env::args().skip(1);
    while let Some(flag) = it.next() {
        let mut val = || it.next().unwrap_or_else(|| die(format!("{flag} needs a value")));
        match flag.as_str() {
            "--mesh" => a.mesh = val().into(),
            "--grid" => a.grid = num(&val()),
            "--size" => {
                let v = val();
                let (w, h) = v.split_once('x').unwrap_or_else(|| die("--size wants WxH"));
                a.size = (num(w), num(h));
            }
            "--frames" => a.frames = num(&val()),
            "--warmup" => a.warmup = num(&val()),
            "--png" => a.png = Some(val().into()),
            "--save" => a.save = Some(val().into()),
            "--shadows" => a.shadows = true,
            "--bake-only" => a.bake_only = true,
            "--no-gpu-timers" => a.gpu_timers = false,
            "--subdivide" => a.subdivide = num(&val()),
            "--quant" => a.quant = num(&val()),
            "--threads" => a.threads = num(&val()),
            "--slots" => a.slots = Some(num(&val())),
            _ => die(format!("usage: {USAGE}")),
        }
    }
    let zero = [a.grid, a.size.0, a.size.1, a.frames as u32, a.threads as u32].contains(&0);
    if a.mesh.as_os_str().is_empty() || zero || a.slots.is_some_and(|s| s > 25) {
        die(format!("usage: {USAGE}"));
    }
    a
}

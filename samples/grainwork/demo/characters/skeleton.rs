//! The figure's joints at rest. It is 1.75 m tall, faces +Z and has its left on +X, with its arms half raised.

use std::f32::consts::FRAC_1_SQRT_2;

use grainwork::glam::Vec3;

pub const PELVIS: usize = 0;
pub const SPINE: usize = 1;
pub const CHEST: usize = 2;
pub const NECK: usize = 3;
pub const HEAD: usize = 4;
/// These are the left side's. The right's come [`SIDE`] later.
pub const COLLAR: usize = 5;
pub const ARM: usize = 6;
pub const FOREARM: usize = 7;
pub const HAND: usize = 8;
/// Two for the thumb, and two for each finger.
pub const FINGERS: usize = 9;
pub const THIGH: usize = 19;
pub const SHIN: usize = 20;
pub const FOOT: usize = 21;
pub const TOES: usize = 22;
pub const SIDE: usize = 18;
pub const COUNT: usize = COLLAR + 2 * SIDE;

/// Of the left arm, and where its palm faces.
pub const ALONG_ARM: Vec3 = Vec3::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2, 0.0);
pub const PALM: Vec3 = Vec3::new(-FRAC_1_SQRT_2, -FRAC_1_SQRT_2, 0.0);

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub at: Vec3,
}

impl Joint {
    /// From its parent.
    pub fn offset(&self, joints: &[Self]) -> Vec3 {
        self.at - self.parent.map_or(Vec3::ZERO, |parent| joints[parent].at)
    }
}

pub fn joints() -> Vec<Joint> {
    let shoulder = Vec3::new(0.175, 1.395, -0.01);
    let wrist = shoulder + ALONG_ARM * 0.52;
    let mut left = vec![
        ("pelvis".to_owned(), PELVIS, Vec3::new(0.0, 0.96, 0.0)),
        ("spine".into(), PELVIS, Vec3::new(0.0, 1.07, 0.0)),
        ("chest".into(), SPINE, Vec3::new(0.0, 1.22, 0.0)),
        ("neck".into(), CHEST, Vec3::new(0.0, 1.45, -0.015)),
        ("head".into(), NECK, Vec3::new(0.0, 1.55, 0.0)),
        ("collar".into(), CHEST, Vec3::new(0.04, 1.4, -0.01)),
        ("arm".into(), COLLAR, shoulder),
        ("forearm".into(), ARM, shoulder + ALONG_ARM * 0.275),
        ("hand".into(), FOREARM, wrist),
    ];
    for finger in 0..5 {
        let across = 2.5 - finger as f32;
        let (root, direction) = match finger {
            0 => (ALONG_ARM * 0.028 + Vec3::Z * 0.022 + PALM * 0.006, ALONG_ARM + Vec3::Z + PALM * 0.35),
            _ => (
                ALONG_ARM * (0.092 - 0.004 * across * across) + Vec3::Z * 0.02 * across,
                ALONG_ARM + Vec3::Z * 0.11 * across,
            ),
        };
        left.push((format!("finger {finger}"), HAND, wrist + root));
        left.push((format!("fingertip {finger}"), left.len() - 1, wrist + root + direction.normalize() * 0.04));
    }
    left.extend([
        ("thigh".into(), PELVIS, Vec3::new(0.088, 0.91, 0.0)),
        ("shin".into(), THIGH, Vec3::new(0.108, 0.5, 0.012)),
        ("foot".into(), SHIN, Vec3::new(0.122, 0.085, -0.015)),
        ("toes".into(), FOOT, Vec3::new(0.13, 0.028, 0.105)),
    ]);
    let joint = |index: usize| {
        let is_right = index >= left.len();
        let (name, parent, at) = left[if is_right { index - SIDE } else { index }].clone();
        match index {
            ..COLLAR => Joint { name, parent: (index != PELVIS).then_some(parent), at },
            _ if !is_right => Joint { name: format!("left {name}"), parent: Some(parent), at },
            _ => {
                let parent = Some(if parent < COLLAR { parent } else { parent + SIDE });
                Joint { name: format!("right {name}"), parent, at: at.with_x(-at.x) }
            }
        }
    };
    (0..COUNT).map(joint).collect()
}

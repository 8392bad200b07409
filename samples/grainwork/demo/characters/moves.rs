//! The figure's clips, each of them on the spot.

use std::f32::consts::TAU;

use grainwork::glam::{Affine3A, EulerRot, Quat, Vec3};
use grainwork::{Clip, Property, Track};

use super::skeleton::*;

const KEYS: usize = 32;

/// The angles of the left limbs, in degrees. The right ones do the same half a round later.
#[derive(Default)]
struct Side {
    shrug: f32,
    /// Forward, and outward from hanging down.
    arm: [f32; 2],
    elbow: f32,
    fist: f32,
    /// Forward.
    thigh: f32,
    knee: f32,
    /// Both upward.
    ankle: f32,
    toes: f32,
}

/// At a share of a round: the limbs; and how the pelvis, the chest and the head bow, turn and lean, in degrees.
type Move = fn(f32) -> (Side, [Vec3; 3]);

/// 1 at `middle` of a round, and next to nothing beyond twice `width` from there.
fn pulse(phase: f32, middle: f32, width: f32) -> f32 {
    (-(((phase - middle + 0.5).rem_euclid(1.0) - 0.5) / width).powi(2)).exp()
}

fn walk(phase: f32) -> (Side, [Vec3; 3]) {
    let (sine, cosine) = (TAU * phase).sin_cos();
    let side = Side {
        arm: [-2.0 - 24.0 * cosine, 11.0],
        elbow: 26.0 - 14.0 * cosine,
        fist: 22.0,
        thigh: 8.0 + 21.0 * cosine + 9.0 * pulse(phase, 0.8, 0.12),
        knee: 4.0 + 14.0 * pulse(phase, 0.13, 0.11) + 56.0 * pulse(phase, 0.72, 0.15),
        ankle: 9.0 * pulse(phase, 0.42, 0.15) - 16.0 * pulse(phase, 0.63, 0.08),
        toes: 28.0 * pulse(phase, 0.56, 0.07),
        ..Side::default()
    };
    (
        side,
        [
            Vec3::new(1.0, -6.0 * cosine, 2.0 * sine),
            Vec3::new(2.0, 12.0 * cosine, -3.0 * sine),
            Vec3::Y * -5.0 * cosine,
        ],
    )
}

fn cheer(phase: f32) -> (Side, [Vec3; 3]) {
    let ((sine, cosine), dip) = ((TAU * phase).sin_cos(), 0.5 + 0.5 * (2.0 * TAU * phase).sin());
    let side = Side {
        shrug: 11.0 + 8.0 * cosine,
        arm: [105.0 + 35.0 * cosine, 24.0],
        elbow: 55.0 - 38.0 * cosine,
        fist: 68.0,
        thigh: 3.0 + 11.0 * dip,
        knee: 6.0 + 22.0 * dip,
        ankle: 3.0 + 11.0 * dip,
        ..Side::default()
    };
    (side, [Vec3::Z * 2.0 * sine, Vec3::new(-3.0, -7.0 * cosine, 6.0 * cosine), Vec3::new(-9.0, 9.0 * sine, 0.0)])
}

fn dance(phase: f32) -> (Side, [Vec3; 3]) {
    let ((sine, cosine), lift) = ((TAU * phase).sin_cos(), pulse(phase, 0.25, 0.13));
    let side = Side {
        shrug: 4.0 * sine,
        arm: [12.0 - 32.0 * sine, 27.0 + 9.0 * cosine],
        elbow: 88.0 - 16.0 * sine,
        fist: 45.0,
        thigh: 9.0 + 48.0 * lift,
        knee: 16.0 + 68.0 * lift,
        ankle: 7.0 - 22.0 * lift,
        ..Side::default()
    };
    (
        side,
        [
            Vec3::new(0.0, -9.0 * sine, 3.0 * sine),
            Vec3::new(5.0, 26.0 * sine, -7.0 * sine),
            Vec3::new(0.0, -10.0 * sine, 7.0 * cosine),
        ],
    )
}

/// Of each joint, in its parent's space.
fn rotations(pose: Move, phase: f32) -> [Quat; COUNT] {
    let about = |axis: Vec3, degrees: f32| Quat::from_axis_angle(axis, degrees.to_radians());
    let turn = |it: Vec3| Quat::from_euler(EulerRot::YXZ, it.y.to_radians(), it.x.to_radians(), it.z.to_radians());
    let (mut all, [pelvis, chest, head]) = ([Quat::IDENTITY; COUNT], pose(phase).1);
    all[..COLLAR].copy_from_slice(&[pelvis, chest / 2.0, chest / 2.0, head / 2.0, head / 2.0].map(turn));
    for (first, phase) in [(0, phase), (SIDE, phase + 0.5)] {
        let (Side { shrug, arm: [forward, outward], elbow, fist, thigh, knee, ankle, toes }, _) = pose(phase);
        let limbs = [
            (COLLAR, about(Vec3::Z, shrug)),
            (ARM, about(Vec3::X, -forward) * about(Vec3::Z, outward - 45.0)),
            (FOREARM, about(PALM, elbow)),
            (HAND, about(Vec3::NEG_Z, fist / 8.0)),
            (THIGH, about(Vec3::X, -thigh) * about(Vec3::Z, -1.5)),
            (SHIN, about(Vec3::X, knee)),
            (FOOT, about(Vec3::X, -ankle)),
            (TOES, about(Vec3::X, -toes)),
        ];
        let curl = |joint| if joint < FINGERS + 2 { about(-PALM, fist / 2.5) } else { about(Vec3::NEG_Z, fist) };
        for (joint, turn) in limbs.into_iter().chain((FINGERS..THIGH).map(|joint| (joint, curl(joint)))) {
            let [x, y, z, w] = turn.to_array();
            all[first + joint] = if first == 0 { turn } else { Quat::from_xyzw(x, -y, -z, w) };
        }
    }
    all
}

/// Where the pelvis is when the lowest heel or toe is on the ground.
fn grounded(joints: &[Joint], rotations: &[Quat; COUNT]) -> Vec3 {
    let mut placed: Vec<Affine3A> = Vec::new();
    for (joint, &rotation) in joints.iter().zip(rotations) {
        let local = Affine3A::from_rotation_translation(rotation, joint.offset(joints));
        placed.push(joint.parent.map_or(local, |parent| placed[parent] * local));
    }
    let soles = [(FOOT, -0.04), (TOES, 0.0), (TOES, 0.07)].into_iter().flat_map(|(joint, ahead)| {
        [joint, joint + SIDE].map(|joint| placed[joint].transform_point3(Vec3::new(0.0, -joints[joint].at.y, ahead)).y)
    });
    joints[PELVIS].at - Vec3::Y * soles.fold(f32::MAX, f32::min)
}

pub fn clips(joints: &[Joint]) -> Vec<Clip> {
    let clip = |(name, seconds, pose): (&str, f32, Move)| {
        let phases = Vec::from_iter((0..=KEYS).map(|key| key as f32 / KEYS as f32));
        let keys = Vec::from_iter(phases.iter().map(|&phase| rotations(pose, phase)));
        let track =
            |node, property, values| Track::new(node, property, phases.iter().map(|it| it * seconds).collect(), values);
        let turns =
            |joint| track(joint, Property::Rotation, keys.iter().flat_map(|key| key[joint].to_array()).collect());
        let others = [
            track(
                PELVIS,
                Property::Translation,
                keys.iter().flat_map(|key| grounded(joints, key).to_array()).collect(),
            ),
            track(PELVIS, Property::Weights, phases.iter().map(|phase| 0.5 - 0.5 * (TAU * phase).cos()).collect()),
        ];
        Clip::new(name, (0..COUNT).map(turns).chain(others).collect())
    };
    [("walk", 1.1, walk as Move), ("cheer", 1.3, cheer), ("dance", 1.2, dance)].map(clip).into()
}

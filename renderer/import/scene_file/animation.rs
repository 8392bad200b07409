//! The `animation` key of instances, and the actors that a scene comes to.

use std::collections::BTreeSet;

use super::group::Group;
use super::placement::{Placement, check_total};
use super::value::{Value, unknown};
use crate::import::fault::{Fault, Parsed};
use crate::{Actor, Armature, MAX_ACTORS, Playback};

/// The most that a time in seconds or a speed may be. Nested ones multiply.
const LARGEST: f64 = 1e6;

/// What a placement says of the actors that it places.
pub(super) struct Cue {
    /// Without one, each keeps its own.
    clip: Option<Choice>,
    start: f64,
    speed: f64,
    loops: Option<bool>,
    stagger: f64,
    /// Where it is written, in bytes.
    offset: usize,
}

enum Choice {
    Nothing,
    Number(usize),
    Name(String),
}

impl Choice {
    fn read(value: Value) -> Parsed<Self> {
        match (value.switch(), value.text(), value.whole(0..=u32::MAX)) {
            (Ok(plays), ..) => Ok(if plays { Self::Number(0) } else { Self::Nothing }),
            (_, Ok(name), _) => Ok(Self::Name(name.into())),
            (.., Ok(number)) => Ok(Self::Number(number as usize)),
            _ => Err(value.must_be("a clip's name in quotes, its number from 0, or false")),
        }
    }

    fn find(&self, armature: &Armature) -> Option<usize> {
        match self {
            Self::Nothing => None,
            Self::Number(number) => Some(*number).filter(|&number| number < armature.clips().len()),
            Self::Name(name) => armature.find_clip(name),
        }
    }
}

impl Cue {
    pub fn read(value: Value) -> Parsed<Self> {
        let plain = Self { clip: None, start: 0.0, speed: 1.0, loops: None, stagger: 0.0, offset: value.offset };
        if !value.is_table() {
            return Ok(Self { clip: Some(Choice::read(value)?), ..plain });
        }
        let table = value.table(&["clip", "start", "speed", "loop", "stagger"])?;
        let number = |key: &str, least: f64| {
            let wanted = format!("a number from {least} to {LARGEST}");
            table.read(key, |value| value.number_if(&wanted, |number| (least..=LARGEST).contains(&number)))
        };
        Ok(Self {
            clip: table.read("clip", Choice::read)?,
            start: number("start", -LARGEST)?.unwrap_or(plain.start),
            speed: number("speed", -LARGEST)?.unwrap_or(plain.speed),
            loops: table.read("loop", Value::switch)?,
            stagger: number("stagger", 0.0)?.unwrap_or(plain.stagger),
            offset: table.get("clip").map_or(value.offset, |clip| clip.offset),
        })
    }

    /// Refuses one that would do nothing to any of these.
    fn check(&self, armatures: &[&Armature]) -> Result<(), String> {
        let most = armatures.iter().map(|armature| armature.clips().len()).fold(0, usize::max);
        let names = armatures.iter().flat_map(|armature| armature.clips()).map(|clip| clip.name.as_str());
        let names = BTreeSet::from_iter(names.filter(|name| !name.is_empty()));
        match &self.clip {
            Some(Choice::Nothing) => Ok(()),
            _ if most == 0 => Err("what is placed here has no animation".into()),
            Some(Choice::Number(number)) if *number >= most => {
                Err(format!("there is no clip {number}: what is placed here has {most}, counted from 0"))
            }
            Some(Choice::Name(name)) if names.is_empty() => {
                Err(format!("unknown clip '{name}'; these clips have no names, so give a number below {most}"))
            }
            Some(Choice::Name(name)) if !names.contains(name.as_str()) => Err(unknown("clip", name, names.into_iter())),
            _ => Ok(()),
        }
    }

    /// `seed` tells one copy from another.
    fn applied_to(&self, own: Playback, armature: &Armature, seed: u64) -> Playback {
        // A hash with SplitMix64's constants.
        let mix = |bits: u64, (shift, factor): (u32, u64)| (bits ^ (bits >> shift)).wrapping_mul(factor);
        let rounds = [(63, 0x9e37_79b9_7f4a_7c15), (30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)];
        let share = (rounds.into_iter().fold(seed + 1, mix) >> 11) as f64 / (1_u64 << 53) as f64;
        Playback {
            clip: match &self.clip {
                Some(Choice::Nothing) => None,
                choice => choice.as_ref().and_then(|choice| choice.find(armature)).or(own.clip),
            },
            start: own.start + own.speed * (self.start + self.stagger * share),
            speed: own.speed * self.speed,
            loops: self.loops.unwrap_or(own.loops),
        }
    }
}

/// The actors of a group. Like its instances, they are only counted, and each is worked out from its index.
#[derive(Default)]
pub(super) struct Troupe {
    pub count: usize,
    /// Only a model has them.
    actors: Vec<Actor>,
    /// Those that any of them has.
    armatures: BTreeSet<usize>,
}

impl Troupe {
    /// Of a model whose armatures come after so many.
    pub fn of(mut actors: Vec<Actor>, first_armature: usize) -> Self {
        actors.iter_mut().for_each(|actor| actor.armature += first_armature);
        Self { count: actors.len(), armatures: actors.iter().map(|actor| actor.armature).collect(), actors }
    }

    /// Adds a placement's copies of another, and returns the index of the first actor among them.
    pub fn add(&mut self, placement: &Placement, inner: &Self, armatures: &[Armature]) -> Parsed<usize> {
        if let Some(cue) = &placement.animation {
            let placed = Vec::from_iter(inner.armatures.iter().map(|&index| &armatures[index]));
            cue.check(&placed).map_err(|cause| Fault::on_line(cue.offset, cause))?;
        }
        let total = self.count as u128 + placement.copies() * inner.count as u128;
        check_total(total, MAX_ACTORS, "copies of animated models", placement.offset)?;
        self.armatures.extend(&inner.armatures);
        Ok(std::mem::replace(&mut self.count, total as usize))
    }
}

impl Group {
    pub fn actor(&self, index: usize, groups: &[Self], armatures: &[Armature]) -> Actor {
        if self.placed.is_empty() {
            return self.troupe.actors[index];
        }
        let placed = &self.placed[self.placed.partition_point(|placed| placed.first_actor <= index) - 1];
        let (placement, group, index) = (&placed.placement, &groups[placed.group], index - placed.first_actor);
        let (copy, inner) = (index / group.troupe.count, group.actor(index % group.troupe.count, groups, armatures));
        let first_instance = placed.first_instance + copy * group.count;
        // The actors of one copy stay in step, as a rider and a horse must.
        let seed = ((group.count as u64) << 32) + first_instance as u64;
        let cued =
            placement.animation.as_ref().map(|cue| cue.applied_to(inner.playback, &armatures[inner.armature], seed));
        Actor {
            armature: inner.armature,
            first_instance: first_instance + inner.first_instance,
            transform: placement.scene_from_copy(copy as u32) * placed.upright.upright_from_file() * inner.transform,
            playback: cued.unwrap_or(inner.playback),
        }
    }
}

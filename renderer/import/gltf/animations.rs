//! Reads glTF's animations into clips.

use std::fmt::Display;

use serde::Deserialize;

use super::accessor::{Accessor, Source};
use super::document::{Document, Whole};
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::parts;
use crate::{ArmatureNode, Clip, Interpolation, Property, Track};

/// Channels may share accessors, so a tiny file can describe more than any memory holds. Its clips may come to this
/// many numbers, plus one for each byte of its buffers.
const FREE_NUMBERS: usize = 1 << 26;
const ELEMENTS_PER_READ: usize = 1 << 16;

#[derive(Deserialize)]
pub(super) struct Animation {
    name: Option<String>,
    #[serde(default)]
    channels: Vec<Channel>,
    #[serde(default)]
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: Whole,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    /// Without one, the channel is an extension's.
    node: Option<Whole>,
    path: String,
}

#[derive(Deserialize)]
struct Sampler {
    input: Whole,
    output: Whole,
    interpolation: Option<String>,
}

/// A channel that changes a node.
pub(super) struct Change {
    animation: usize,
    channel: usize,
    pub node: usize,
    pub property: Property,
}

fn at_channel<Cause: Display>(animation: usize, channel: usize) -> impl Fn(Cause) -> Fault {
    move |cause| Fault::new(format_args!("animation {animation}, channel {channel}"), cause.to_string())
}

/// Those of all animations.
pub(super) fn changes(document: &Document) -> Parsed<Vec<Change>> {
    let mut changes = Vec::new();
    for (animation, described) in document.animations.iter().enumerate() {
        for (channel, Channel { target, .. }) in described.channels.iter().enumerate() {
            let Some(node) = target.node else { continue };
            node.pick(&document.nodes, "nodes").map_err(at_channel(animation, channel))?;
            let property = target.path.parse().map_err(at_channel(animation, channel))?;
            changes.push(Change { animation, channel, node: node.0, property });
        }
    }
    Ok(changes)
}

/// A clip for each animation. `index_of` finds a glTF node among `nodes`.
pub(super) fn clips(
    source: &Source,
    changes: &[Change],
    nodes: &[ArmatureNode],
    index_of: &[Option<usize>],
) -> Parsed<Vec<Clip>> {
    // All are counted before any is read.
    let (mut opened, mut numbers) = (Vec::new(), 0);
    let limit = FREE_NUMBERS + source.data_bytes + source.unpacked_bytes;
    for change @ &Change { animation, channel, node, property } in changes {
        let is_drawn = |&node: &usize| property != Property::Weights || !nodes[node].weights.is_empty();
        let Some(node) = index_of[node].filter(is_drawn) else { continue };
        let (interpolation, keys) = change.open(source).map_err(at_channel(animation, channel))?;
        numbers += keys.iter().map(|accessor| accessor.count * accessor.width).sum::<usize>();
        if numbers > limit {
            return Err(at_channel(animation, channel)(format!("the animations have more than {limit} numbers")));
        }
        opened.push((change, Track { interpolation, ..Track::new(node, property, Vec::new(), Vec::new()) }, keys));
    }
    let named = |animation: &Animation| Clip::new(animation.name.clone().unwrap_or_default(), Vec::new());
    let mut clips = Vec::from_iter(source.document.animations.iter().map(named));
    for (change, track, [times, values]) in opened {
        let track = Track { times: read(&times)?, values: read(&values)?, ..track };
        track.check(nodes).map_err(at_channel(change.animation, change.channel))?;
        clips[change.animation].tracks.push(track);
    }
    Ok(clips)
}

impl Change {
    /// Its times and its values.
    fn open<'a>(&self, source: &'a Source) -> Checked<(Interpolation, [Accessor<'a>; 2])> {
        let Animation { channels, samplers, .. } = &source.document.animations[self.animation];
        let sampler = channels[self.channel].sampler.pick(samplers, "samplers")?;
        let interpolation = sampler.interpolation.as_deref().map_or(Ok(Interpolation::Linear), str::parse);
        let shape = match self.property {
            Property::Translation | Property::Scale => "VEC3",
            Property::Rotation => "VEC4",
            Property::Weights => "SCALAR",
        };
        let keys = [source.accessor(sampler.input, &["SCALAR"])?, source.accessor(sampler.output, &[shape])?];
        Ok((interpolation.map_err(|error| format!("its interpolation {error}"))?, keys))
    }
}

fn read(accessor: &Accessor) -> Parsed<Vec<f32>> {
    let mut numbers = Vec::with_capacity(accessor.count * accessor.width);
    for range in parts::ranges(0..accessor.count, ELEMENTS_PER_READ) {
        let elements = accessor.gather::<4>(range)?;
        numbers.extend(elements.iter().flat_map(|element| &element[..accessor.width]).map(|&number| number as f32));
    }
    Ok(numbers)
}

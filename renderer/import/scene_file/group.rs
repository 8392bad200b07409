//! What a file or a named group comes to. Its instances are only counted, and each is worked out from its index.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::animation::Troupe;
use super::ground::Ground;
use super::placement::{Placement, check_total};
use super::slots::{Look, Replacements};
use super::{decals, lightmaps, lights};
use crate::import::fault::Parsed;
use crate::{BakeSettings, Dab, Decal, InstanceOrigin, Light, Lightmap, MAX_PAINTED_INSTANCES, ModelInstance};

/// Its indices are those of the whole model.
#[derive(Default)]
pub(super) struct Group {
    pub count: usize,
    /// The longest chain of scene files that starts here.
    pub depth: usize,
    /// A model has instances, and a scene or a named group has placements.
    pub instances: Vec<ModelInstance>,
    pub placed: Vec<Placed>,
    pub troupe: Troupe,
    pub lights: Vec<Light>,
    pub decals: Vec<Decal<usize>>,
    pub ground: Ground,
    /// By instance.
    pub paint: BTreeMap<usize, Vec<Dab>>,
    pub lightmaps: BTreeMap<usize, Lightmap<usize>>,
    pub looks: OnceLock<BTreeSet<Look>>,
}

pub(super) struct Placed {
    pub placement: Placement,
    pub group: usize,
    /// The up axis and the unit that its line gives a nested scene, which turn and scale that as a whole.
    pub upright: BakeSettings,
    pub replacements: Replacements,
    /// The instances that earlier placements of its group make.
    pub first_instance: usize,
    /// The same for earlier tables, since one with variants makes several placements.
    pub first_of_table: usize,
    /// The same for actors.
    pub first_actor: usize,
    /// An index into the model's placements, if it is among them.
    pub origin: Option<u32>,
}

impl Group {
    /// Adds the copies of a group, with all that they bring.
    pub fn place(&mut self, placed: Placed, groups: &[Self]) -> Parsed<()> {
        let (placement, inner) = (&placed.placement, &groups[placed.group]);
        let (offset, copies) = (placement.offset, placement.copies());
        self.count = placement.add_instances(self.count, inner.count)?;
        self.depth = self.depth.max(inner.depth);
        let upright = placed.upright.upright_from_file();
        let scene_from_model = |copy: u32| placement.scene_from_copy(copy) * upright;
        lights::place(&mut self.lights, &inner.lights, copies, scene_from_model, offset)?;
        decals::place(&mut self.decals, &inner.decals, copies, scene_from_model, offset)?;
        self.ground.place(&inner.ground, copies, scene_from_model, offset)?;
        self.check_paint(inner.paint.len() as u128 * copies, offset)?;
        for (index, dabs) in &inner.paint {
            let painted = (placed.first_instance + index..self.count).step_by(inner.count);
            self.paint.extend(painted.map(|instance| (instance, dabs.clone())));
        }
        lightmaps::check_count(self.lightmaps.len() as u128 + inner.lightmaps.len() as u128 * copies, offset)?;
        for (index, &lightmap) in &inner.lightmaps {
            let lit = (placed.first_instance + index..self.count).step_by(inner.count);
            self.lightmaps.extend(lit.map(|instance| (instance, lightmap)));
        }
        self.placed.push(placed);
        Ok(())
    }

    /// Refuses paint on so many `more` instances if that is too many.
    pub fn check_paint(&self, more: u128, offset: usize) -> Parsed<()> {
        check_total(self.paint.len() as u128 + more, MAX_PAINTED_INSTANCES, "painted instances", offset)
    }

    /// Those that any of its instances has.
    pub fn looks<'a>(&'a self, groups: &'a [Self]) -> &'a BTreeSet<Look> {
        self.looks.get_or_init(|| {
            let of_placed = |placed: &'a Placed| {
                groups[placed.group].looks(groups).iter().map(move |&look| placed.replacements.applied_to(look))
            };
            self.instances.iter().map(Look::of).chain(self.placed.iter().flat_map(of_placed)).collect()
        })
    }

    /// Works out one instance from its index alone, so that all can be made in parallel.
    pub fn instance(&self, index: usize, groups: &[Self]) -> ModelInstance {
        if self.placed.is_empty() {
            return self.instances[index];
        }
        let placed = &self.placed[self.placed.partition_point(|placed| placed.first_instance <= index) - 1];
        let (placement, group, index) = (&placed.placement, &groups[placed.group], index - placed.first_instance);
        let mut inner = group.instance(index % group.count, groups);
        placed.upright.orient_instance(&mut inner);
        let Look { mesh, material, material_list } = placed.replacements.applied_to(Look::of(&inner));
        let in_table = (placed.first_instance - placed.first_of_table + index) as u32;
        let origin = placed.origin.map(|placement| InstanceOrigin { placement, index: in_table });
        ModelInstance {
            mesh,
            transform: placement.scene_from_copy((index / group.count) as u32) * inner.transform,
            material,
            material_list,
            draw_distance: placement.draw_distance.min(inner.draw_distance),
            shadow: placement.shadow.unwrap_or(inner.shadow),
            receives_decals: placement.receives_decals.unwrap_or(inner.receives_decals),
            origin: if placement.paint.is_some() { origin } else { inner.origin.or(origin) },
        }
    }
}

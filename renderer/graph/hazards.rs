//! Derives barriers from what each command reads and writes.

use ash::vk::{AccessFlags2, PipelineStageFlags2};

use crate::gpu::{Access, Resource};

const WRITES: AccessFlags2 =
    AccessFlags2::from_raw(AccessFlags2::SHADER_STORAGE_WRITE.as_raw() | AccessFlags2::TRANSFER_WRITE.as_raw());

const SHADER_READS: AccessFlags2 = AccessFlags2::from_raw(
    AccessFlags2::SHADER_STORAGE_READ.as_raw()
        | AccessFlags2::SHADER_SAMPLED_READ.as_raw()
        | AccessFlags2::UNIFORM_READ.as_raw(),
);

/// What has happened to a resource that later commands may have to wait for.
#[derive(Default)]
struct History {
    /// The last write.
    write: Access,
    /// The accesses that a barrier has let see that write.
    informed: Vec<Access>,
    /// The stages that have read since.
    readers: PipelineStageFlags2,
}

/// A frame touches a few dozen resources, so a list beats a map.
#[derive(Default)]
pub struct Hazards {
    histories: Vec<(Resource, History)>,
}

fn join(all: &mut Access, more: Access) {
    all.stages |= more.stages;
    all.kinds |= more.kinds;
}

fn covers(all: Access, part: Access) -> bool {
    all.stages.contains(part.stages) && all.kinds.contains(part.kinds)
}

impl Hazards {
    /// Notes the uses of one command, and returns the two sides of the barrier that must come before it, if any.
    pub fn before_command(&mut self, uses: &[(Resource, Access)]) -> Option<(Access, Access)> {
        let (mut before, mut after) = (Access::default(), Access::default());
        for &(resource, access) in uses {
            let history = self.history(resource);
            if history.write != Access::default()
                && (access.kinds.intersects(WRITES) || !history.informed.iter().any(|&seen| covers(seen, access)))
            {
                join(&mut before, history.write);
                join(&mut after, access);
            }
            if access.kinds.intersects(WRITES) && !history.readers.is_empty() {
                before.stages |= history.readers;
                after.stages |= access.stages;
            }
        }
        // A barrier is global. Made for every kind of read, it spares later shaders one for other resources.
        if after.kinds.intersects(SHADER_READS) {
            after.kinds |= SHADER_READS;
        }
        for (_, history) in
            self.histories.iter_mut().filter(|(_, it)| it.write != Access::default() && covers(before, it.write))
        {
            history.informed.extend((!history.informed.contains(&after)).then_some(after));
        }
        // Writes first: a command that also reads what it writes stays among the readers.
        for &(resource, access) in uses.iter().filter(|(_, access)| access.kinds.intersects(WRITES)) {
            *self.history(resource) =
                History { write: Access::new(access.stages, access.kinds & WRITES), ..History::default() };
        }
        for &(resource, access) in uses.iter().filter(|(_, access)| !(access.kinds & !WRITES).is_empty()) {
            self.history(resource).readers |= access.stages;
        }
        (!before.stages.is_empty()).then_some((before, after))
    }

    fn history(&mut self, resource: Resource) -> &mut History {
        let index = self.histories.iter().position(|(known, _)| known.is_same_as(resource)).unwrap_or_else(|| {
            self.histories.push((resource, History::default()));
            self.histories.len() - 1
        });
        &mut self.histories[index].1
    }
}

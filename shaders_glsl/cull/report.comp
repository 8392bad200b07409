#version 460
// Lists the groups that were wanted, in memory that the CPU reads. The list has room for all groups.
#extension GL_KHR_shader_subgroup_ballot : require
#include "shared/prelude.glsl"

layout(local_size_x = 256) in;

readonly buffer Wanted { uint wanted[]; };
buffer State { CullState state; };
writeonly buffer Reports { Report reports[]; };

layout(push_constant) uniform Constants {
    uint group_count;
};

void main() {
    uint group = gl_GlobalInvocationID.x;
    if (group >= group_count || wanted[group] == 0) return;
    uvec4 lanes = subgroupBallot(true);
    uint start = 0;
    if (subgroupElect()) start = atomicAdd(state.report_count, subgroupBallotBitCount(lanes));
    reports[subgroupBroadcastFirst(start) + subgroupBallotExclusiveBitCount(lanes)] = Report(group, wanted[group]);
}

#version 460
// Lists the blocks of which pages were wanted, in memory that the CPU reads.
#include "shared/prelude.glsl"

layout(local_size_x = 256) in;

readonly buffer WantedPages { uint64_t wanted_pages[]; };
buffer State { CullState state; };
writeonly buffer TextureReports { TextureReport texture_reports[]; };

layout(push_constant) uniform Constants {
    uint block_count;
};

void main() {
    TextureReport report;
    report.block = gl_GlobalInvocationID.x;
    report.reserved = 0;
    if (report.block >= block_count) return;
    uint64_t any_page = 0;
    [[unroll]] for (int kind = 0; kind < WANT_KINDS; kind++) {
        any_page |= report.pages[kind] = wanted_pages[report.block * WANT_KINDS + kind];
    }
    if (any_page == 0) return;
    uint index = atomicAdd(state.texture_report_count, 1);
    if (index < MOST_TEXTURE_REPORTS) texture_reports[index] = report;
}

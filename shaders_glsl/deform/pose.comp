#version 460
// Poses and offsets the vertices of each cluster that has a shape.

#pragma user_code
#include "shared/prelude.glsl"
#include "deform/shaping.glsl"
#include "deform/looks.glsl"
#include "deform/skin.glsl"
#include "deform/offset.glsl"

readonly buffer PreviousInstances { InstanceRecord previous_instances[]; };

// Wind turns a surface too little to be worth new normals.
const bool BENDS_NORMALS = (OFFSETS & ~OFFSET_WIND) != 0;

// Offsets a posed vertex of `instance`, which is as it stood at the site's moment.
void offset_vertex(Site site, InstanceRecord instance, float strength, bool turns, inout Vertex vertex) {
    Placement placement = place(drawn_view, instance);
    mat3 axes = placement.world_from_grid / placement.scale, to_grid = grid_from_offset(placement.world_from_grid, placement.scale) * strength;
    vec4 grid = meshes[instance.mesh].grid;
    vec3 position = in_cell(instance, vertex.position), normal = normalize_or(vertex.normal, vec3(0.0));
    site.cell = instance.cell, site.origin = in_cell(instance, -grid.xyz / grid.w);
    site.normal = normalize_or(for_normals(axes) * vertex.direction, vec3(0.0));

    // The vertex, and then a step to either side of it. The surface between those three gives the new normal.
    float step = OFFSET.normal_step / placement.scale;
    mat2x3 sides = axes_across(normal);
    mat3 shifts = mat3(0.0);
    vec3 rest = site.rest;
    uint count = BENDS_NORMALS && turns && step > 0.0 && normal != vec3(0.0) ? 3 : 1;
    [[dont_unroll]] for (uint index = 0; index < count; index++) {
        vec3 aside = index == 0 ? vec3(0.0) : (index == 1 ? sides[0] : sides[1]) * step;
        site.position = index == 0 ? position : position + placement.world_from_grid * aside, site.rest = rest + aside;
        vec3 shift = to_grid * find_offset(site);
        if (index == 0) shifts[0] = shift; else if (index == 1) shifts[1] = shift; else shifts[2] = shift;
    }
    vertex.position += shifts[0];
    if (count == 1) return;
    mat2x3 bent = sides + mat2x3(shifts[1] - shifts[0], shifts[2] - shifts[0]) / step;
    vertex.normal = cross(bent[0], bent[1]), vertex.tangent = bent * (vertex.tangent * sides);
}

void pose_cluster(uvec2 entry) {
    Piece piece = open_piece(entry);
    OpenCluster cluster = piece.cluster;
    Parts parts = open_parts(cluster);
    InstanceRecord instance = instances[instance_of(entry.x)];
    Freedom freedom = freedom_of(instance_of(entry.x), instance, leeway_of(instance));
    View view = views[view_of(entry.x)];
    uvec4 starts = range_starts(cluster);
    bool keeps_all = TARGET != TARGET_SHADOW && has_moved(piece);
    has_missed_page = false;

    for (uint index = gl_LocalInvocationIndex; index < vertex_count(cluster.record); index += gl_WorkGroupSize.x) {
        uint anchor = deforms(DEFORMS_IN_WORLD | DEFORMS_BY_HEIGHT) ? read_anchor(parts, index) : 0;
        vec3 normal = read_normal(cluster, index, vec3(0.0));
        vec4 tangent = keeps_all && has_stream(cluster.record, STREAM_TANGENTS) ? read_tangent(cluster, index) : vec4(0.0);
        Vertex rest = Vertex(read_position(cluster, index), normal, tangent.xyz, has_direction(anchor) ? decode_direction(anchor) : normal);
        Vertex vertex = is_posed(freedom) ? pose_vertex(poses[freedom.pose], poses[freedom.pose].values, parts, index, rest) : rest;

        Site site;
        site.looks = read_looks(cluster, parts, index, read_vertex_slot(cluster, starts, index), stand_in_of(anchor));
        site.instance = instance_of(entry.x), site.material = material_index(instance, site.looks.slot), site.moment = deforming.now;
        site.rest = rest.position;
        site.offset = has_offset(freedom) ? materials[site.material].offset - 1 : NO_INDEX;
        site.pixel = error_divisor(view, eye_distance(place(view, instance), vertex.position)) / view.focal_length;
        float strength = site.offset != NO_INDEX ? faded(OFFSET.fade, camera_distance(instance, vertex.position)) : 0.0;
        if (strength > 0.0) offset_vertex(site, instance, strength, keeps_all, vertex);

        vec3 before = vertex.position;
        bool was_posed_otherwise = is_posed(freedom) && poses[freedom.pose].previous_values != poses[freedom.pose].values;
        bool was_offset_otherwise = strength > 0.0 && (deforming.before != deforming.now || instance.previous != NO_INDEX);
        if (keeps_all && deforming.wants_motion != 0 && (was_posed_otherwise || was_offset_otherwise)) {
            Vertex earlier = is_posed(freedom) ? pose_vertex(poses[freedom.pose], poses[freedom.pose].previous_values, parts, index, rest) : rest;
            site.moment = deforming.before;
            InstanceRecord as_it_was = instance;
            if (instance.previous != NO_INDEX) as_it_was = previous_instances[instance.previous];
            if (strength > 0.0) offset_vertex(site, as_it_was, strength, false, earlier);
            before = earlier.position;
        }

        positions[index] = vertex.position;
        vec4 new_normal = vec4(normalize_or(vertex.normal, vec3(0.0, 0.0, 1.0)), normal != vec3(0.0));
        shapes[piece.posed + index] = uvec4(floatBitsToUint(vertex.position), keeps_all ? pack_vector(new_normal) : 0);
        if (keeps_all) shapes[moved_slots(piece) + index] = uvec4(floatBitsToUint(before), pack_vector(vec4(normalize_or(vertex.tangent, vec3(1.0, 0.0, 0.0)), tangent.w)));
        if (is_displaced(piece)) shapes[direction_slots(piece) + index] = uvec4(floatBitsToUint(normalize_or(vertex.direction, vec3(0.0))), site.looks.slot);
    }
    measure(piece, has_missed_page);
}

void main() {
    uint count = list_length(batch, LIST_CLUSTERS);
    for (uint item = gl_WorkGroupID.x; item < count; item += gl_NumWorkGroups.x) pose_cluster(visible[bins[list_word(LIST_CLUSTERS, item)]]);
}

#version 460
// Displaces the vertices of each patch, and of each cluster that was fine enough without any.
//
// A vertex on an edge or a corner of its triangle goes by nothing that the triangles beside it do not have too, down to
// the mip: that follows from its distance and the mesh's own rate of UVs. So all of them put it at the very same place.

#include "shared/prelude.glsl"
#define COMPOSES
#include "deform/shaping.glsl"
#include "deform/looks.glsl"
#include "material/height.glsl"

// A point of the posed mesh.
struct Point {
    vec3 position;
    vec3 direction;
    vec4 uvs;
    vec4 color;
    uint slot;
};

Point find_point(Piece piece, Parts parts, uint vertex) {
    uint triangle = source_triangle(piece, 0);
    uvec3 corners = is_patch(piece) ? read_triangle(piece.cluster, triangle) : uvec3(vertex), stand_ins = uvec3(0);
    vec3 weights = is_patch(piece) ? lattice_weights(patch_of(piece), segments_of(piece), vertex) : vec3(1.0, 0.0, 0.0);
    uvec3 counts = uvec3(greaterThan(weights, vec3(0.0)));
    uint first = findLSB(counts.x | counts.y << 1 | counts.z << 2), slot = read_material_slot(piece.cluster, triangle);
    if (counts.x + counts.y + counts.z == 1) {
        uint corner = first == 0 ? corners.x : first == 1 ? corners.y : corners.z;
        weights = vec3(counts), slot = shapes[direction_slots(piece) + corner].w, stand_ins = counts * stand_in_of(read_anchor(parts, corner));
    } else if (counts != uvec3(1) && parts.seams != NO_INDEX) {
        uint edge = counts.z == 0 ? 0 : counts.x == 0 ? 1 : 2, word = cluster_words[parts.seams + 3 * triangle + edge];
        uvec3 ends = uvec3(word & 0xffff, word >> 16, 0);
        stand_ins = edge == 0 ? ends : edge == 1 ? ends.zxy : ends.yzx;
    }

    mat3 places, directions;
    mat3x4 uvs, colors;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        Looks looks = read_looks(piece.cluster, parts, corners[corner], slot, stand_ins[corner]);
        places[corner] = position_in(piece.posed + corners[corner]), directions[corner] = position_in(direction_slots(piece) + corners[corner]);
        uvs[corner] = vec4(looks.first_uv, looks.second_uv), colors[corner] = color_of(looks);
        if (corner == first) slot = looks.slot;
    }
    vec3 direction = blend(directions, weights);
    if (direction == vec3(0.0)) direction = cross(places[1] - places[0], places[2] - places[0]);
    return Point(blend(places, weights), normalize_or(direction, vec3(0.0)), blend(uvs, weights), blend(colors, weights), slot);
}

bool is_landscape(MaterialRecord material) { return uses(TECHNIQUE_LANDSCAPE) && material.features >> FEATURE_VARIANT_SHIFT >= BIN_GENTLE; }

// How far the point is displaced, in steps of the grid.
float find_lift(uint subject, InstanceRecord instance, Freedom freedom, Point point) {
    MaterialRecord material = materials[material_index(instance, point.slot)];
    if ((material.features & FEATURE_COMPOSED) == 0) return 0.0;
    DisplacementRecord displacement = recipes[material.recipe].displacement;
    View view = views[view_of(subject)];
    Placement placement = place(view, instance);
    Dicing dicing = dicing_of(view, placement, freedom, rung_of(batch));
    float pixel = pixel_at(view, dicing, eye_distance(placement, point.position));
    float strength = clamp(2.0 - 2.0 * pixel / dicing.flat_pixel, 0.0, 1.0) * faded(displacement.fade, camera_distance(instance, point.position));
    if (strength * displacement.magnitude == 0.0) return 0.0;

    float spacing = spacing_at(dicing, pixel);
    float scale = displacement.magnitude * strength / meshes[instance.mesh].grid.w;
    if (is_landscape(material)) {
        Whereabouts at = Whereabouts(instance.cell.xz, in_cell(instance, point.position).xz);
        return (read_soil(material.landscape, at, spacing, 1u << PLANE_RELIEF, URGENCY).relief - displacement.middle) * scale;
    }
    vec2 uv_steps = meshes[instance.mesh].uv_rates * (spacing / placement.scale);
    Locus locus;
    locus.recipe = material.recipe, locus.instance = instance_of(subject);
    locus.first_uvs = Coordinates(point.uvs.xy, mat2(uv_steps.x), vec2(0.0)), locus.second_uvs = Coordinates(point.uvs.zw, mat2(uv_steps.y), vec2(0.0));
    locus.position = to_world(place(drawn_view, instance), point.position);
    locus.normal = normalize_or(point.direction * grid_from_offset(placement.world_from_grid / placement.scale, 1.0), point.direction);
    locus.steps = axes_across(locus.normal) * spacing;
    locus.effort = 1.0, locus.urgency = URGENCY, locus.noise = 0.0;
    return (find_height(locus, point.color, deforming.paint_count) - displacement.middle) * scale;
}

void dice(uvec2 entry) {
    Piece piece = open_piece(entry);
    if (!is_displaced(piece) || is_replaced_by_patches(piece)) return;
    Parts parts = open_parts(piece.cluster);
    InstanceRecord instance = instances[instance_of(entry.x)];
    Freedom freedom = freedom_of(instance_of(entry.x), instance, leeway_of(instance));
    has_missed_page = false;
    for (uint vertex = gl_LocalInvocationIndex; vertex < vertex_count(piece); vertex += gl_WorkGroupSize.x) {
        Point point = find_point(piece, parts, vertex);
        if (is_landscape(materials[material_index(instance, 0)])) point.direction = vec3(0.0, 1.0, 0.0);
        vec3 lift = point.direction * find_lift(entry.x, instance, freedom, point), position = point.position + lift;
        positions[vertex] = position;
        shapes[piece.drawn + vertex] = uvec4(floatBitsToUint(position), pack_lift(lift / most_lift(freedom)));
    }
    measure(piece, has_missed_page);
}

void main() {
    uint cluster_count = list_length(batch, LIST_CLUSTERS), count = cluster_count + list_length(batch, LIST_PATCHES);
    for (uint item = gl_WorkGroupID.x; item < count; item += gl_NumWorkGroups.x) {
        dice(visible[bins[item < cluster_count ? list_word(LIST_CLUSTERS, item) : list_word(LIST_PATCHES, item - cluster_count)]]);
    }
}

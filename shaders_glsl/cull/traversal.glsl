// The steps of traversal: what happens to one instance, one node and one cluster.
//
// A cluster is drawn when its own error is within what the view allows, and its parent's is not. Each group's
// error is therefore judged twice, for the clusters in it and for those made from it, by different threads in
// different shaders. The two must never disagree, or the surface would have a hole or a second skin; so both
// read the same bits and go through the same `precise` arithmetic. (Karis et al., "Nanite: A Deep Dive", 2021.)
#include "shared/scene.glsl"
#include "shared/cluster.glsl"
#include "shared/visibility.glsl"
#include "cull/box_test.glsl"
#include "cull/lists.glsl"

readonly buffer Meshes { MeshRecord meshes[]; };
readonly buffer WholeClusters { WholeCluster whole_clusters[]; };
readonly buffer Levels { Level levels[]; };
readonly buffer Nodes { Node nodes[]; };
// Where each page lies in the pool, in clusters.
readonly buffer PageTable { uint page_table[]; };

struct Traversal {
    uint phase;
    uint occlusion;
    // The rung, in a recovery. Otherwise 0.
    uint recovery;
};

// An instance in a view, which is what a list entry names.
struct Subject {
    uint id;
    View view;
    InstanceRecord instance;
    Placement placement;
};

Subject load_subject(uint id) {
    View view = views[view_of(id)];
    InstanceRecord instance = instances[instance_of(id)];
    return Subject(id, view, instance, place(view, instance));
}

// The error, in grid steps, that is too small to see anywhere in `sphere`.
float allowed_error(Traversal traversal, Subject subject, vec4 sphere) {
    View view = subject.view;
    uint rung = traversal.recovery != 0 ? traversal.recovery : coarsening.rung;
    if (rung == RUNG_COUNT - 1) return LARGEST_FLOAT;
    precise float pixels = rung == 0 ? view.error : max(view.error, 0.25) * (rung == 1 ? 4.0 : 32.0);

    precise vec3 center = to_world(subject.placement, sphere.xyz);
    precise float to_center = sqrt(fma(center.x, center.x, fma(center.y, center.y, center.z * center.z)));
    precise float w = view.is_perspective != 0 ? max(fma(-sphere.w, subject.placement.scale, to_center), view.near) : 1.0;
    precise float allowed = pixels * w / (view.focal_length * subject.placement.scale);
    return allowed;
}

uint test_box_of(Traversal traversal, Subject subject, vec3 center, vec3 reach, out ScreenBounds bounds) {
    return test_box(subject.view, traversal.occlusion, subject.placement, subject.instance.previous, center, reach, bounds);
}

// Draws a distant instance at once, as a single cluster. Returns PASSED only if its levels must be searched.
uint visit_instance(Traversal traversal, Subject subject) {
    MeshRecord mesh = meshes[subject.instance.mesh];
    if (length(to_world(subject.placement, mesh.box_center)) > subject.instance.draw_distance) return CULLED;
    ScreenBounds bounds;
    uint verdict = test_box_of(traversal, subject, mesh.box_center, mesh.box_reach, bounds);
    if (verdict != PASSED) return verdict;

    float allowed = allowed_error(traversal, subject, mesh.lod_sphere);
    uint whole = mesh.first_whole_cluster;
    uint end = whole + mesh.whole_cluster_count;
    while (whole < end && whole_clusters[whole].error > allowed) whole++;
    if (whole == end) return PASSED;
    uint cluster = page_table[whole_clusters[whole].page] + whole_clusters[whole].cluster;
    draw_cluster(traversal.phase, traversal.recovery, subject.id, cluster, subject.view, subject.placement, bounds);
    return CULLED;
}

// The least and the greatest error that any group of the mesh is allowed, with room for rounding.
vec2 allowed_error_range(Traversal traversal, Subject subject, MeshRecord mesh) {
    float nearest = allowed_error(traversal, subject, mesh.lod_sphere);
    float farthest = allowed_error(traversal, subject, mesh.lod_sphere * vec4(1.0, 1.0, 1.0, -1.0));
    return vec2(nearest * 0.999, farthest * 1.001);
}

bool may_be_drawn(Level level, vec2 allowed_range) {
    return level.greatest_parent_error > allowed_range.x && level.least_error <= allowed_range.y;
}

// PASSED means that the node's children, or a leaf's clusters, must be visited.
uint visit_node(Traversal traversal, Subject subject, Node node) {
    if (node.parent_error <= allowed_error(traversal, subject, node.lod_sphere)) return CULLED;
    ScreenBounds bounds;
    return test_box_of(traversal, subject, (node.box_min + node.box_max) * 0.5, (node.box_max - node.box_min) * 0.5, bounds);
}

uint first_child(Node node) { return node.page == NODE_INNER ? node.first : page_table[node.page] + node.first; }

// Draws the cluster if it passes. Its leaf has already found its parent too coarse.
uint visit_cluster(Traversal traversal, Subject subject, uint index) {
    Cluster cluster = clusters[index];
    if (cluster.error > allowed_error(traversal, subject, cluster.lod_sphere)) return CULLED;
    vec3 reach = vec3(cluster.grid_size) * 0.5;
    ScreenBounds bounds;
    uint verdict = test_box_of(traversal, subject, vec3(cluster.grid_min) + reach, reach, bounds);
    if (verdict == PASSED) {
        draw_cluster(traversal.phase, traversal.recovery, subject.id, index, subject.view, subject.placement, bounds);
    }
    return verdict;
}

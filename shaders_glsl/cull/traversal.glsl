// The steps of traversal: what happens to one instance, one node and one cluster.
//
// A cluster is drawn when its own error is within what the view allows, and its parent's is not. Each group's
// error is therefore judged twice, for the clusters in it and for those made from it, by different threads in
// different shaders. The two must never disagree, or the surface would have a hole or a second skin; so both
// read the same bits and go through the same `precise` arithmetic. (Karis et al., "Nanite: A Deep Dive", 2021.)
//
// A group that is not resident counts as fine enough, so its parents are drawn. The hierarchy is always resident,
// so one traversal finds every missing level at once.
#include "shared/scene.glsl"
#define MAKES_SHAPES
#include "shared/piece.glsl"
#include "shared/freedom.glsl"
#include "shared/visibility.glsl"
#include "cull/box_test.glsl"
#include "cull/lists.glsl"
#include "cull/subject.glsl"
#include "cull/listing.glsl"
#include "cull/wanted.glsl"

readonly buffer WholeClusters { WholeCluster whole_clusters[]; };
readonly buffer Levels { Level levels[]; };
readonly buffer Nodes { Node nodes[]; };
// Where each page lies in the pool, in clusters.
readonly buffer PageTable { uint page_table[]; };
// Whether each group can be drawn: all of it is in the pool, and so are the groups of its parents.
readonly buffer GroupTable { uint group_table[]; };

// Only the GPU knows how many shadow maps have pages to draw.
uint count_views(uint view_count) { return TARGET == TARGET_SHADOW ? state.pages.view_count : view_count; }

// What a draw distance is held against. A cached shadow cannot follow the camera, so it goes by its map.
float judged_distance(View view, float from_eye) { return TARGET == TARGET_SHADOW ? view.least_draw_distance : from_eye; }

// Draws a distant instance at once, as a single cluster. Returns PASSED only if its levels must be searched.
uint visit_instance(Traversal traversal, Subject subject) {
    if (subject.view.only_instance != NO_INDEX && subject.view.only_instance != instance_of(subject.id)) return CULLED;
    MeshRecord mesh = meshes[subject.instance.mesh];
    if ((subject.instance.materials & subject.view.hidden_flag) != 0) return CULLED;
    Reach reach = reach_of(subject, whole_box(subject.freedom, mesh));
    if (judged_distance(subject.view, length(to_world(subject.placement, reach.box.center))) > subject.instance.draw_distance) return CULLED;
    ScreenBounds bounds;
    uint verdict = test_box_of(traversal, subject, reach.box, bounds);
    if (verdict != PASSED) return verdict;

    float allowed = allowed_error(traversal, subject, mesh.lod_sphere);
    uint whole = mesh.first_whole_cluster;
    uint end = whole + mesh.whole_cluster_count;
    while (whole < end && whole_clusters[whole].error > allowed) whole++;
    verdict = whole == end ? PASSED : CULLED;
    if (subject.view.purpose != VIEW_DRAWN) return verdict;
    if (whole == end) {
        uint top = mesh.first_group + mesh.group_count - 1;
        if (group_table[top] != 0) return PASSED;
        // The finest whole cluster stands in, and the search only asks for what is missing.
        want(subject.view, subject.placement, top, mesh.whole_error, mesh.lod_sphere);
        note_missing(subject.view, bounds);
        whole--;
    }
    uint cluster = page_table[whole_clusters[whole].page] + whole_clusters[whole].cluster;
    draw_cluster(traversal, subject, cluster, reach, bounds);
    return verdict;
}

// The least error that any group of the mesh is allowed, and the greatest that may be drawn. With room for rounding.
vec2 allowed_error_range(Traversal traversal, Subject subject, MeshRecord mesh) {
    float nearest = allowed_error(traversal, subject, mesh.lod_sphere);
    float farthest = allowed_error(traversal, subject, mesh.lod_sphere * vec4(1.0, 1.0, 1.0, -1.0));
    return vec2(nearest * 0.999, max(farthest, mesh.missing_error) * 1.001);
}

bool may_be_drawn(Level level, vec2 allowed_range) {
    return level.greatest_parent_error > allowed_range.x && level.least_error <= allowed_range.y;
}

// PASSED means that the node's children, or a leaf's clusters, must be visited.
uint visit_node(Traversal traversal, Subject subject, Node node) {
    if (node.parent_error <= allowed_error(traversal, subject, node.lod_sphere)) return CULLED;
    ScreenBounds bounds;
    uint verdict = test_box_of(traversal, subject, reach_from_rest(subject, box_between(node.box_min, node.box_max)).box, bounds);
    if (verdict != PASSED || node.page == NODE_INNER) return verdict;
    want(subject.view, subject.placement, node.group, node.parent_error, node.lod_sphere);
    if (group_table[node.group] == 0) note_missing(subject.view, bounds);
    return subject.view.purpose == VIEW_DRAWN && group_table[node.group] != 0 ? PASSED : CULLED;
}

uint first_child(Node node) { return node.page == NODE_INNER ? node.first : page_table[node.page] + node.first; }

// Draws the cluster if it passes. Its leaf has already found its parent too coarse.
uint visit_cluster(Traversal traversal, Subject subject, uint index) {
    Cluster cluster = clusters[index];
    uint finer = NO_GROUP;
    if (cluster.error > allowed_error(traversal, subject, cluster.lod_sphere)) {
        finer = meshes[subject.instance.mesh].first_group + cluster.source_group;
        if (group_table[finer] != 0) return CULLED;
    }
    Reach reach = reach_from_rest(subject, box_of(cluster));
    ScreenBounds bounds;
    uint verdict = test_box_of(traversal, subject, reach.box, bounds);
    if (verdict == PASSED) {
        // A stand-in may hide the very group that it stands in for, whose leaf then asks for nothing.
        if (finer != NO_GROUP) {
            want(subject.view, subject.placement, finer, cluster.error, cluster.lod_sphere);
            note_missing(subject.view, bounds);
        }
        draw_cluster(traversal, subject, index, reach, bounds);
    }
    return verdict;
}

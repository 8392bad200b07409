// Boxes and spheres that follow a pose.
//
// A skinned vertex is a weighted mean of where its joints take it. So it stays within the box around all places to which
// those joints take their parts of its own box. That holds for any pose, and needs nothing baked but a box for each joint.

readonly buffer Influences { Influence influences[]; };
readonly buffer PoseValues { vec4 pose_values[]; };

mat3x4 joint_rows(PoseRecord pose, uint joint) {
    uint first = pose.values + 3 * joint;
    return mat3x4(pose_values[first], pose_values[first + 1], pose_values[first + 2]);
}

// Returns false if they do not meet.
bool overlap(Box box, Influence influence, out Box part) {
    part = box_between(max(box.center - box.reach, influence.box_min), min(box.center + box.reach, influence.box_max));
    return min_of(part.reach) >= 0.0;
}

Box posed_box(PoseRecord pose, Box box) {
    // Half a step on each side covers rounding.
    box.reach += 0.5;
    vec3 morphed = vec3(0.0), low = vec3(LARGEST_FLOAT), high = vec3(-LARGEST_FLOAT);
    Box part;
    for (uint target = 0; pose.morph_reach > 0.0 && target < pose.target_count; target++) {
        float weight = pose_values[pose.values + 3 * pose.joint_count + target / 4][target % 4];
        Influence influence = influences[pose.first_influence + pose.joint_count + target];
        if (overlap(box, influence, part)) morphed += influence.reach * abs(weight);
    }
    for (uint joint = 0; joint < pose.joint_count; joint++) {
        if (!overlap(box, influences[pose.first_influence + joint], part)) continue;
        mat3x4 rows = joint_rows(pose, joint);
        vec3 center = vec4(part.center, 1.0) * rows, reach = (part.reach + morphed) * mat3(abs(rows[0].xyz), abs(rows[1].xyz), abs(rows[2].xyz));
        low = min(low, center - reach), high = max(high, center + reach);
    }
    Box posed = low.x <= high.x ? box_between(low, high) : Box(box.center, box.reach + morphed);
    posed.reach += 0.5 * pose.stretch + 1e-6 * max_of(abs(posed.center) + posed.reach);
    return posed;
}

// How near to the view's eye and to the camera the joints that reach into a sphere take it. A sphere around it is never
// farther, which keeps the levels of detail in order. With a negative radius, it is how far they take it.
vec2 posed_distances(PoseRecord pose, InstanceRecord instance, Placement placement, vec4 sphere) {
    float side = sphere.w < 0.0 ? -1.0 : 1.0;
    vec2 nearest = vec2(LARGEST_FLOAT);
    for (uint joint = 0; joint < max(pose.joint_count, 1); joint++) {
        precise vec3 center = sphere.xyz;
        if (pose.joint_count > 0) {
            Influence influence = influences[pose.first_influence + joint];
            precise vec3 gap = max(influence.box_min - center, center - influence.box_max);
            if (max_of(gap) > abs(sphere.w) + 1.0) continue;
            mat3x4 rows = joint_rows(pose, joint);
            [[unroll]] for (int axis = 0; axis < 3; axis++) center[axis] = fma(rows[axis].x, sphere.x, fma(rows[axis].y, sphere.y, fma(rows[axis].z, sphere.z, rows[axis].w)));
        }
        nearest = min(nearest, side * vec2(eye_distance(placement, center), deforms(DEFORMS_IN_WORLD) ? camera_distance(instance, center) : 0.0));
    }
    precise vec2 distances = side * (nearest - (abs(sphere.w) + pose.morph_reach) * pose.stretch * placement.scale);
    return distances;
}

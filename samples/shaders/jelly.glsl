// Rocks each instance about its origin, and pales its outline.
uniform float sway = 0.2;
uniform float frequency = 0.8;

vec3 offset(gw_point point, vec3 built_in) {
    float angle = 6.2831853 * gw_cycle(frequency) + point.origin.x;
    return built_in + vec3(sin(angle), 0.3 * cos(2.0 * angle), 0.0) * sway * (point.position.y - point.origin.y);
}

void surface(gw_point point, inout gw_surface result) {
    result.base_color = mix(result.base_color, vec3(1.0), pow(1.0 - abs(dot(point.normal, point.to_eye)), 4.0));
}

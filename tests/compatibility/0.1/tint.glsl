uniform float amount = 0.5;

void surface(gw_point point, inout gw_surface result) {
    result.base_color = mix(result.base_color, vec3(1.0, 0.0, 1.0), amount);
}

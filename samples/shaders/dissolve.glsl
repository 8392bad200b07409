// Burns a surface away and back, with its shadow. The edge of what is left glows.
uniform float period = 6.0;
uniform float size = 0.3;
uniform vec3 edge = vec3(0.2, 1.5, 4.0);

// Below zero, the surface is gone.
float left(gw_point point) {
    float burnt = 0.45 + 0.35 * sin(6.2831853 * gw_cycle(1.0 / period));
    return gw_noise(point.local_position / size, point.instance) - burnt;
}

float opacity(gw_point point, float alpha) { return alpha * step(0.0, left(point)); }

void surface(gw_point point, inout gw_surface result) { result.emissive += edge * (1.0 - smoothstep(0.0, 0.04, left(point))); }

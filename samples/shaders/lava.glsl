// Glowing cracks that creep through whatever the material is.
uniform vec3 glow = vec3(6.0, 1.0, 0.1);
uniform float size = 0.4;
uniform float speed = 0.05;

void surface(gw_point point, inout gw_surface result) {
    vec3 place = point.local_position / size;
    float from_crack = abs(gw_noise(place + vec3(0.0, gw_time() * speed, 0.0), 1) - 0.5);
    float heat = 1.0 - smoothstep(0.0, 0.08, from_crack);
    result.base_color *= mix(0.5 + gw_noise(place * 9.0, 2), 0.0, heat);
    result.emissive += glow * pow(heat, 3.0);
}

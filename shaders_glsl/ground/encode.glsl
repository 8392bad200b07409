// Compresses blocks of 4 x 4 texels, each in one thread.

// BC4, with eight steps between the least and the greatest value.
uvec2 encode_bc4(float values[16]) {
    float low = 1.0, high = 0.0;
    [[unroll]] for (int index = 0; index < 16; index++) low = min(low, values[index]), high = max(high, values[index]);
    // The steps between two ends are finer than a byte, which a smooth block needs.
    low = floor(low * 255.0 + 0.05), high = max(ceil(high * 255.0 - 0.05), low);
    float density = high > low ? 7.0 / (high - low) : 0.0;
    uvec2 codes = uvec2(0);
    [[unroll]] for (int index = 0; index < 16; index++) {
        // Codes 0 and 1 are the ends, and the rest run downwards.
        uint rung = uint(clamp((values[index] * 255.0 - low) * density + 0.5, 0.0, 7.0));
        codes[index / 8] |= (0x02345671u >> 4 * rung & 7) << 3 * (index % 8);
    }
    return uvec2(uint(high) | uint(low) << 8 | codes.x << 16, codes.x >> 16 | codes.y << 8);
}

// Seven bits a channel, and a lowest bit that all four share.
uvec4 quantize_end(vec4 end) {
    vec4 even = 2.0 * clamp(round(0.5 * end), 0.0, 127.0), odd = 2.0 * clamp(round(0.5 * end - 0.5), 0.0, 127.0) + 1.0;
    return uvec4(dot(even - end, even - end) <= dot(odd - end, odd - end) ? even : odd);
}

// BC7 in its mode 6: sixteen steps along the block's principal axis. The channels run from 0 to 255.
uvec4 encode_bc7(vec4 texels[16]) {
    vec4 mean = vec4(0.0), axis = vec4(0.0);
    [[unroll]] for (int index = 0; index < 16; index++) mean += texels[index] / 16.0;
    mat4 spread = mat4(0.0);
    [[unroll]] for (int index = 0; index < 16; index++) spread += outerProduct(texels[index] - mean, texels[index] - mean);
    [[unroll]] for (int column = 0; column < 4; column++) if (dot(spread[column], spread[column]) > dot(axis, axis)) axis = spread[column];
    [[unroll]] for (int turn = 0; turn < 2; turn++) axis = spread * (axis * inversesqrt(dot(axis, axis) + 1e-12));
    axis *= inversesqrt(dot(axis, axis) + 1e-12);
    vec2 range = vec2(0.0);
    [[unroll]] for (int index = 0; index < 16; index++) {
        float along = dot(texels[index] - mean, axis);
        range = vec2(min(range.x, along), max(range.y, along));
    }

    uvec4 first = quantize_end(mean + axis * range.x), last = quantize_end(mean + axis * range.y);
    axis = vec4(last) - vec4(first), axis *= 15.0 / max(dot(axis, axis), 1.0);
    uvec2 codes = uvec2(0);
    [[unroll]] for (int index = 0; index < 16; index++) codes[index / 8] |= uint(clamp(dot(texels[index] - first, axis) + 0.5, 0.0, 15.0)) << 4 * (index % 8);
    // The first code has no highest bit.
    if ((codes.x & 8) != 0) {
        uvec4 other = first;
        first = last, last = other, codes = ~codes;
    }
    uvec4 pairs = first >> 1 | last >> 1 << 7;
    return uvec4(64 | pairs.r << 7 | pairs.g << 21, pairs.g >> 11 | pairs.b << 3 | pairs.a << 17 | first.r << 31,
                 last.r & 1 | (codes.x & 7) << 1 | codes.x & ~15u, codes.y);
}

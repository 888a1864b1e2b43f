// Lights each pixel of a view, once for each surface that its samples show.

// One fragment writes the same texels to all its samples, but each has its own depth.
fn samples_agree(pixel: vec2i, one: i32, other: i32) -> bool {
    let depth = depth_at(pixel, one);
    return abs(depth - depth_at(pixel, other)) <= 0.02 * depth
        && (depth <= 0.0 || all(words_at(pixel, one) == words_at(pixel, other)));
}

fn light_sample(pixel: vec2i, sample: i32) -> vec4f {
    let depth = depth_at(pixel, sample);
    if depth <= 0.0 {
        return vec4f(backdrop(vec2f(pixel) + 0.5), 0.0);
    }
    var surface = surface_at(pixel, sample);
    if surface.is_unlit {
        return vec4f(surface.albedo, 1.0);
    }
    surface.occlusion *= screen_occlusion(pixel);
    let position = position_at(sample_place(pixel, sample), depth);
    return vec4f(fogged(shaded(surface, position), position), 0.0);
}

@compute @workgroup_size(8, 8)
fn light_pixels(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(vec2f(pixel) >= view.size) {
        return;
    }
    var sum = vec4f(0.0);
    var weights = 0.0;
    var left = (1u << u32(SAMPLES)) - 1u;
    while left != 0u {
        let first = i32(firstTrailingBit(left));
        var group = 1u << u32(first);
        for (var other = first + 1; other < SAMPLES; other++) {
            group |= (u32(samples_agree(pixel, first, other)) << u32(other)) & left;
        }
        left &= ~group;
        let found = light_sample(pixel, first);
        let light = select(vec4f(0.0), found, is_finite(found.rgb));
        // Averaged as the display will show them, or one bright sample would fill the pixel.
        let bright = luminance(light.rgb) * (1.0 - light.a);
        let weight = f32(countOneBits(group)) / (daylight.white + bright);
        sum += light * weight;
        weights += weight;
    }
    textureStore(lit_out, pixel, sum / weights);
}

// Works out the land's surface from the depth that it was drawn in, for `words_at`.

var land_surfaces_out: texture_storage_2d_array<rgba32uint, write>;

// How the depth changes to the next pixel. Of the two neighbours, the more alike is on this slope.
fn depth_slope(pixel: vec2i, sample: i32, step: vec2i) -> f32 {
    let here = depth_at(pixel, sample);
    let has_before = all(pixel >= step);
    let has_after = all(vec2f(pixel + step) < view.size);
    let before = here - depth_at(pixel - step * i32(has_before), sample);
    let after = depth_at(pixel + step * i32(has_after), sample) - here;
    return select(before, after, has_after && (!has_before || abs(after) < abs(before)));
}

// `chosen` has a bit for each sample that is on one slope.
fn land_words(pixel: vec2i, chosen: u32) -> vec2u {
    var middle = vec3f(0.0);
    for (var sample = 0; sample < SAMPLES; sample++) {
        let place = vec3f(sample_place(pixel, sample), depth_at(pixel, sample));
        middle += place * f32((chosen >> u32(sample)) & 1u) / f32(countOneBits(chosen));
    }
    let point = unprojected(middle.xy, middle.z);
    let position = point.xyz / point.w;
    let first = i32(firstTrailingBit(chosen));
    let steps = 2.0 / view.size;
    let across = view.from_clip * vec4f(steps.x, 0.0, depth_slope(pixel, first, vec2i(1, 0)), 0.0);
    let down = view.from_clip * vec4f(0.0, -steps.y, depth_slope(pixel, first, vec2i(0, 1)), 0.0);
    let along = mat2x3f(across.xyz - position * across.w, down.xyz - position * down.w);
    return words_of(land_surface(position, along * (1.0 / point.w)));
}

// A pixel on a ridge has two surfaces: the ridge, and what is behind it.
@compute @workgroup_size(8, 8)
fn dress_land(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(vec2f(pixel) >= view.size) {
        return;
    }
    var found = vec4f(0.0);
    for (var sample = 0; sample < SAMPLES; sample++) {
        found[sample] = depth_at(pixel, sample);
    }
    let nearest = max(max(found.x, found.y), max(found.z, found.w));
    let is_behind = found < vec4f(0.98 * nearest);
    let bits = vec4u(1u, 2u, 4u, 8u) * vec4u(found > vec4f(0.0));
    let slopes = vec2u(dot(bits, vec4u(!is_behind)), dot(bits, vec4u(is_behind)));
    var marks = bitcast<vec4u>(found) | (vec4u(is_behind) * IS_BEHIND);
    for (var layer = 0; layer < min(SAMPLES, 2); layer++) {
        var words = vec2u(0u);
        if slopes[layer] != 0u {
            words = land_words(pixel, slopes[layer]);
        }
        textureStore(land_surfaces_out, pixel, layer, vec4u(words, marks.xy));
        marks = marks.zwxy;
    }
}

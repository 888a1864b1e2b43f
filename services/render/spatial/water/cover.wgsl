// Lays water over the lit picture, sample by sample.

var covered: texture_storage_2d<rgba16float, write>;

// Water fades in over this depth, so that it meets the shore with no hard line.
const SHORE_METRES = 0.035;

// The first body that a ray comes down on, or -1.
fn body_along(ray: vec3f) -> i32 {
    for (var index = 0; index < i32(waters.count) && ray.y < 0.0; index++) {
        let body = waters.each[index];
        let place = level_along(ray, body.center.y).xz;
        if body.center.y < view.eye.y && water_outwardness(body, place) <= 1.0 {
            return index;
        }
    }
    return -1;
}

// It falls to 0 over the last pixel before the outline.
fn outline_share(body: WaterBody, crossing: Crossing) -> f32 {
    let place = crossing.position.xz;
    let here = water_outwardness(body, place);
    let right = water_outwardness(body, place + crossing.right) - here;
    let down = water_outwardness(body, place + crossing.down) - here;
    return saturate((1.0 - here) / (length(vec2f(right, down)) + 1e-9));
}

fn covered_light(pixel: vec2i) -> vec4f {
    let middle = vec2f(pixel) + 0.5;
    let plain = textureLoad(lit, pixel, 0);
    let index = body_along(ray_at(middle));
    if index < 0 {
        return plain;
    }
    let body = waters.each[index];
    var wet = vec4f(0.0);
    var bed = Bed(plain, 0.0);
    for (var sample = 0; sample < SAMPLES; sample++) {
        let depth = sample_depth(pixel, sample, body.center.y);
        wet[sample] = f32(depth > 0.0);
        bed.depth = max(bed.depth, depth);
    }
    let count = dot(wet, vec4f(1.0));
    if count == 0.0 {
        return plain;
    }
    var dry = vec4f(0.0);
    if SAMPLES > 1 && count < f32(SAMPLES) {
        // `lit` has mixed what stands in the water with the bed behind it.
        bed.light = vec4f(0.0);
        for (var sample = 0; sample < SAMPLES; sample++) {
            let light = light_sample(pixel, sample);
            bed.light += light * wet[sample] / count;
            dry += light * (1.0 - wet[sample]);
        }
    }
    let crossing = crossing_at(middle, body.center.y);
    let share = outline_share(body, crossing) * smoothstep(0.0, SHORE_METRES, bed.depth);
    let water = mix(bed.light, seen_from_air(middle, body, crossing, bed), share);
    return (dry + water * count) / f32(SAMPLES);
}

@compute @workgroup_size(8, 8)
fn cover_from_air(@builtin(global_invocation_id) id: vec3u) {
    if all(vec2f(id.xy) < view.size) {
        textureStore(covered, id.xy, min(covered_light(vec2i(id.xy)), vec4f(6e4)));
    }
}

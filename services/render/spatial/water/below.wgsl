// The view of an eye that is under water.

// The light of the water itself, which is brighter toward the surface and the sun.
fn murk(body: WaterBody, ray: vec3f) -> vec3f {
    let sun = key_light() * saturate(key_direction().y) * land_shadow(view.eye);
    let halo = pow(saturate(dot(ray, normalize(key_direction() + 0.5 * UP))), 6.0);
    let light = sun * (1.0 + 2.0 * halo) + ambient_light(UP);
    let dimmed = water_passes(body, 0.25 * (body.center.y - view.eye.y));
    return water_albedo(body) * light * dimmed * exp(0.9 * ray.y);
}

// The world above shows through a round window overhead. Outside that, the depths are mirrored.
fn ceiling_light(pixel: vec2f, body: WaterBody) -> vec3f {
    let crossing = crossing_at(pixel, body.center.y);
    let slope = ripples_at(crossing.position.xz, crossing.right, crossing.down, body.ripples).slope;
    let normal = normalize(vec3f(2.0 * slope.x, -1.0, 2.0 * slope.y));
    let gleam = exp(9.0 * dot(slope, normalize(crossing.ray.xz + 1e-6)));
    let depths_light = murk(body, reflect(crossing.ray, normal)) * 1.5 * gleam;
    let way = refract(crossing.ray, normal, REFRACTIVE_INDEX);
    let at = vec2i(clamp(pixel + 0.25 * slope * view.focal, vec2f(0.0), view.size - 1.0));
    let is_thing = sample_depth(at, 0, body.center.y) < 0.0;
    let sky = sky_reflection(normalize(way + 1e-3 * UP), 0.1);
    let outside = select(sky, textureLoad(lit, at, 0).rgb, is_thing);
    return mix(outside, depths_light, water_fresnel(-dot(way, normal)));
}

// The metres from the eye to where a ray leaves the outline.
fn way_out(body: WaterBody, ray: vec3f) -> f32 {
    let to_disc = mat2x2f(body.to_disc.xy, body.to_disc.zw);
    let start = (view.eye.xz - body.center.xz) * to_disc;
    let step = ray.xz * to_disc;
    let along = dot(start, step);
    let root = sqrt(max(along * along + dot(step, step) * (1.0 - dot(start, start)), 0.0));
    return select(BOTTOMLESS, (root - along) / dot(step, step), dot(step, step) > 0.0);
}

@compute @workgroup_size(8, 8)
fn cover_from_below(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2f(id.xy) + 0.5;
    if any(pixel > view.size) {
        return;
    }
    let body = waters.each[max(water_over(view.eye.xz), 0)];
    let ray = ray_at(pixel);
    let to_top = select(BOTTOMLESS, (body.center.y - view.eye.y) / ray.y, ray.y > 0.0);
    let to_side = way_out(body, ray);
    let plain = textureLoad(lit, id.xy, 0).rgb;
    var ceiling = plain;
    if to_top < to_side {
        ceiling = ceiling_light(pixel, body);
    }
    let haze = murk(body, ray);
    var is_mixed = false;
    for (var sample = 1; sample < SAMPLES; sample++) {
        is_mixed = is_mixed || !samples_agree(vec2i(id.xy), 0, sample);
    }
    var sum = vec3f(0.0);
    for (var sample = 0; sample < SAMPLES; sample++) {
        let depth = depth_at(vec2i(id.xy), sample);
        let position = position_at(pixel, max(depth, 1e-9));
        let away = distance(position, view.eye);
        var light = ceiling;
        if away < min(to_top, to_side) {
            let dimmed = water_passes(body, 0.25 * (body.center.y - position.y));
            light = plain;
            if is_mixed {
                light = light_sample(vec2i(id.xy), sample).rgb;
            }
            light *= dimmed * caustics(body, position);
        }
        // `clarity` is for light that goes down and back, and this only comes one way.
        sum += mix(haze, light, water_passes(body, 0.5 * min(away, min(to_top, to_side))));
    }
    textureStore(covered, id.xy, vec4f(sum / f32(SAMPLES), 0.0));
}

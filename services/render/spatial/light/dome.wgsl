// Bakes the sky into the light that surfaces take from it.

var sky_sharp_out: texture_storage_2d<rgba16float, write>;
// The mean light of each of a few patches, and its solid angle.
var sky_coarse: texture_2d<f32>;
var sky_coarse_out: texture_storage_2d<rgba16float, write>;
var sky_blurred_out: texture_storage_2d_array<rgba16float, write>;
var brdf_table_out: texture_storage_2d<rgba16float, write>;

fn dome_direction(texel: vec2f, side: u32) -> vec3f {
    return unfolded(clamp(texel / f32(side - 1u) * 2.0 - 1.0, vec2f(-1.0), vec2f(1.0)));
}

@compute @workgroup_size(8, 8)
fn bake_air_dome(@builtin(global_invocation_id) id: vec3u) {
    let ray = dome_direction(vec2f(id.xy), textureDimensions(sky_sharp_out).x);
    let clouds = clouds_along(ray, heavens.baked_drift, 0.5);
    let light = grounded(clear_sky(ray) * (1.0 - clouds.a) + clouds.rgb, ray);
    textureStore(sky_sharp_out, id.xy, vec4f(min(light, vec3f(6e4)), 1.0));
}

@compute @workgroup_size(8, 8)
fn bake_image_dome(@builtin(global_invocation_id) id: vec3u) {
    let side = textureDimensions(sky_sharp_out).x;
    // Enough to miss no texel of the image, which might be a lamp.
    let taps = clamp(textureDimensions(panorama).x / side, 2u, 8u);
    var sum = vec3f(0.0);
    for (var tap = 0u; tap < taps * taps; tap++) {
        let within = (vec2f(vec2u(tap % taps, tap / taps)) + 0.5) / f32(taps) - 0.5;
        sum += pictured(dome_direction(vec2f(id.xy) + within, side));
    }
    textureStore(sky_sharp_out, id.xy, vec4f(min(sum / f32(taps * taps), vec3f(6e4)), 1.0));
}

@compute @workgroup_size(1)
fn bake_image_daylight() {
    let white = white_under(ambient_light(vec3f(0.0, 1.0, 0.0)) + 0.5 * heavens.key_power);
    daylight_out = Daylight(heavens.key_power, white, vec3f(0.0), vec3f(0.0));
}

@compute @workgroup_size(8, 8)
fn bake_coarse(@builtin(global_invocation_id) id: vec3u) {
    let side = textureDimensions(sky_coarse_out).x;
    let taps = textureDimensions(sky_sharp).x / side;
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < taps * taps; tap++) {
        let within = (vec2f(vec2u(tap % taps, tap / taps)) + 0.5) / f32(taps);
        let ray = unfolded((vec2f(id.xy) + within) / f32(side) * 2.0 - 1.0);
        let nearness = dot(abs(ray), vec3f(1.0));
        sum += vec4f(sky_color(ray), 1.0) * nearness * nearness * nearness;
    }
    textureStore(sky_coarse_out, id.xy, vec4f(sum.rgb / sum.a, sum.a / f32(taps * taps)));
}

// One of `count` normals of a rough surface's facets, around +z.
fn facet_normal(index: u32, count: u32, alpha: f32) -> vec3f {
    let share = (f32(index) + 0.5) / f32(count);
    let square = (1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share);
    let angle = TAU * f32(reverseBits(index)) / 4294967296.0;
    return vec3f(vec2f(cos(angle), sin(angle)) * sqrt(saturate(1.0 - square)), sqrt(square));
}

// Where the samples lie far apart they read the coarse patches, and so miss nothing between them.
fn narrow_blur(axis: vec3f, alpha: f32) -> vec4f {
    let other = select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(axis.y) > 0.999);
    let side = normalize(cross(axis, other));
    let turn = mat3x3f(side, cross(axis, side), axis);
    let count = u32(clamp(128.0 * heavens.effort, 32.0, 128.0));
    let patches = f32(textureDimensions(sky_coarse).x * textureDimensions(sky_coarse).y);
    var sum = vec4f(0.0);
    for (var index = 0u; index < count; index++) {
        let facet = facet_normal(index, count, alpha);
        let ray = reflect(-axis, turn * facet);
        let apart = patches / (PI * f32(count) * brdf_spread(facet.z, alpha));
        let coarse = textureSampleLevel(sky_coarse, smooth_clamp, 0.5 + 0.5 * folded(ray), 0.0).rgb;
        let light = mix(sky_color(ray), coarse, saturate(2.0 * apart));
        sum += vec4f(light, 1.0) * saturate(dot(ray, axis));
    }
    return sum;
}

fn wide_blur(axis: vec3f, alpha: f32) -> vec4f {
    let side = textureDimensions(sky_coarse).x;
    var sum = vec4f(0.0);
    for (var index = 0u; index < side * side; index++) {
        let texel = vec2u(index % side, index / side);
        let found = textureLoad(sky_coarse, texel, 0);
        let cosine = saturate(dot(axis, unfolded((vec2f(texel) + 0.5) / f32(side) * 2.0 - 1.0)));
        let lobe = cosine * brdf_spread(sqrt(0.5 + 0.5 * cosine), alpha);
        sum += vec4f(found.rgb, 1.0) * found.a * lobe;
    }
    return sum;
}

@compute @workgroup_size(8, 8)
fn bake_blurs(@builtin(global_invocation_id) id: vec3u) {
    let axis = dome_direction(vec2f(id.xy), textureDimensions(sky_blurred_out).x);
    let roughness = f32(id.z + 1u) / f32(SKY_BLURS);
    var sum: vec4f;
    if roughness < 0.5 {
        sum = narrow_blur(axis, roughness * roughness);
    } else {
        sum = wide_blur(axis, roughness * roughness);
    }
    textureStore(sky_blurred_out, id.xy, id.z, sum / sum.a);
}

@compute @workgroup_size(8, 8)
fn bake_brdf(@builtin(global_invocation_id) id: vec3u) {
    let at = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(brdf_table_out));
    let to_eye = vec3f(sqrt(1.0 - at.x * at.x), 0.0, at.x);
    var sum = vec2f(0.0);
    for (var index = 0u; index < 256u; index++) {
        let facet = facet_normal(index, 256u, at.y * at.y);
        let lit_by = saturate(reflect(-to_eye, facet).z);
        let cosine = saturate(dot(to_eye, facet));
        let share = 4.0 * brdf_visibility(at.x, lit_by, at.y * at.y) * lit_by * cosine / facet.z;
        sum += share * vec2f(1.0 - brdf_grazing(cosine), brdf_grazing(cosine)) / 256.0;
    }
    textureStore(brdf_table_out, id.xy, vec4f(sum / max(sum.x + sum.y, 1.0), 0.0, 0.0));
}

// Sampling any stored texture as its own sampler would. Only a fragment shader may.

struct MaterialMap {
    // Their products with both sets of coordinates, plus the offset, are the place to sample.
    u: vec4f,
    v: vec4f,
    offset: vec2f,
    // Along each axis: 0 repeats, 1 clamps and 2 mirrors.
    wrap: vec2u,
    // The image's own size if it is magnified without smoothing, or else 0.
    blocks: vec2f,
    // Its array's side is 256 doubled so many times.
    size: u32,
    layer: u32,
}

var stored_colors_256: texture_2d_array<f32>;
var stored_colors_512: texture_2d_array<f32>;
var stored_colors_1024: texture_2d_array<f32>;
var stored_colors_2048: texture_2d_array<f32>;
var stored_data_256: texture_2d_array<f32>;
var stored_data_512: texture_2d_array<f32>;
var stored_data_1024: texture_2d_array<f32>;
var stored_data_2048: texture_2d_array<f32>;

// The branches here go by the material, so the pixels that derivatives compare take them together.
fn map_place(map: MaterialMap, uvs: vec4f) -> vec2f {
    var at = vec2f(dot(map.u, uvs), dot(map.v, uvs)) + map.offset;
    if map.wrap.x + map.wrap.y == 0u && map.blocks.x == 0.0 {
        return at;
    }
    let pixel = fwidth(at);
    let snapped = (floor(at * map.blocks) + 0.5) / max(map.blocks, vec2f(1.0));
    let is_magnified = map.blocks.x > 0.0 && all(pixel * map.blocks < vec2f(1.0));
    at = select(at, snapped, is_magnified);
    at = select(at, 1.0 - abs(1.0 - 2.0 * fract(at * 0.5)), map.wrap == vec2u(2u));
    // The sampler repeats, so its filter is kept from reaching past the edge.
    let margin = clamp(pixel, vec2f(0.5 / f32(256u << map.size)), vec2f(0.25));
    return select(at, clamp(at, margin, 1.0 - margin), map.wrap != vec2u(0u));
}

// Snapping makes the place jump, which must not choose a coarser mip.
fn map_bias(map: MaterialMap, uvs: vec4f) -> f32 {
    if map.blocks.x == 0.0 {
        return 0.0;
    }
    let pixel = fwidth(vec2f(dot(map.u, uvs), dot(map.v, uvs)));
    return select(0.0, -15.0, all(pixel * map.blocks < vec2f(1.0)));
}

fn map_color(map: MaterialMap, uvs: vec4f) -> vec4f {
    let at = map_place(map, uvs);
    let bias = map_bias(map, uvs);
    switch map.size {
        case 0u: { return textureSampleBias(stored_colors_256, smooth_repeat, at, map.layer, bias); }
        case 1u: { return textureSampleBias(stored_colors_512, smooth_repeat, at, map.layer, bias); }
        case 2u: { return textureSampleBias(stored_colors_1024, smooth_repeat, at, map.layer, bias); }
        default: { return textureSampleBias(stored_colors_2048, smooth_repeat, at, map.layer, bias); }
    }
}

fn map_data(map: MaterialMap, uvs: vec4f) -> vec4f {
    let at = map_place(map, uvs);
    let bias = map_bias(map, uvs);
    switch map.size {
        case 0u: { return textureSampleBias(stored_data_256, smooth_repeat, at, map.layer, bias); }
        case 1u: { return textureSampleBias(stored_data_512, smooth_repeat, at, map.layer, bias); }
        case 2u: { return textureSampleBias(stored_data_1024, smooth_repeat, at, map.layer, bias); }
        default: { return textureSampleBias(stored_data_2048, smooth_repeat, at, map.layer, bias); }
    }
}

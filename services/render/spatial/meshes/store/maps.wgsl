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
    // The share of the layer's sides that one copy of the image takes.
    span: vec2f,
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

// A place in a texture, and how it changes to the next pixel across and down.
struct MapPlace {
    at: vec2f,
    across: vec2f,
    down: vec2f,
}

fn spanned(place: MapPlace, span: vec2f) -> MapPlace {
    return MapPlace(place.at * span, place.across * span, place.down * span);
}

// The slopes are those of the coordinates alone. Wrapping and snapping would make them jump, and
// on a software adapter the pixels just off a triangle read nothing from a buffer.
fn map_place(map: MaterialMap, uvs: vec4f) -> MapPlace {
    let rows = mat2x4f(map.u, map.v);
    var place = MapPlace(uvs * rows + map.offset, dpdx(uvs) * rows, dpdy(uvs) * rows);
    if map.wrap.x + map.wrap.y == 0u && map.blocks.x == 0.0 {
        return spanned(place, map.span);
    }
    let pixel = abs(place.across) + abs(place.down);
    var at = place.at;
    if map.blocks.x > 0.0 && all(pixel * map.blocks < vec2f(1.0)) {
        at = (floor(at * map.blocks) + 0.5) / map.blocks;
        place = MapPlace(at, vec2f(1e-6, 0.0), vec2f(0.0, 1e-6));
    }
    at = select(at, 1.0 - abs(1.0 - 2.0 * fract(at * 0.5)), map.wrap == vec2u(2u));
    // The sampler repeats, so its filter is kept from reaching past the edge.
    let reach = abs(place.across) + abs(place.down);
    let margin = clamp(reach, 0.5 / (f32(256u << map.size) * map.span), vec2f(0.5));
    place.at = select(at, clamp(at, margin, 1.0 - margin), map.wrap != vec2u(0u));
    return spanned(place, map.span);
}

fn map_texel(maps: texture_2d_array<f32>, layer: u32, place: MapPlace) -> vec4f {
    return textureSampleGrad(maps, smooth_repeat, place.at, layer, place.across, place.down);
}

fn map_color(map: MaterialMap, uvs: vec4f) -> vec4f {
    let place = map_place(map, uvs);
    switch map.size {
        case 0u: { return map_texel(stored_colors_256, map.layer, place); }
        case 1u: { return map_texel(stored_colors_512, map.layer, place); }
        case 2u: { return map_texel(stored_colors_1024, map.layer, place); }
        default: { return map_texel(stored_colors_2048, map.layer, place); }
    }
}

fn map_data(map: MaterialMap, uvs: vec4f) -> vec4f {
    let place = map_place(map, uvs);
    switch map.size {
        case 0u: { return map_texel(stored_data_256, map.layer, place); }
        case 1u: { return map_texel(stored_data_512, map.layer, place); }
        case 2u: { return map_texel(stored_data_1024, map.layer, place); }
        default: { return map_texel(stored_data_2048, map.layer, place); }
    }
}

// Mapping the crowns for shared/canopy.wgsl.

// In texels: the widest crown's radius, and how far "nearby" is.
const CROWN_RADIUS_MAX = 8;
const CROWNS_NEARBY = 3;

// In centimetres.
var<storage, read_write> crown_tops: array<atomic<u32>>;
var<storage, read> crown_heights: array<u32>;
var canopy_out: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(128)
fn stamp_crowns(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) within: u32) {
    let plant = plants[chunks[id.x].first + within];
    let kind = species[chunks[id.x].first_species + (plant.look & 255u)];
    let scale = scale_of(plant, kind);
    if kind.shelters == 0u || scale == 0.0 {
        return;
    }
    let side = i32(textureDimensions(canopy_out).x);
    let middle = clamp(plant.spot / terrain.size + 0.5, vec2f(-1.0), vec2f(2.0)) * f32(side);
    let radius = max(0.85 * kind.girth * scale / terrain.size * f32(side), 0.75);
    let reach = i32(min(ceil(radius), f32(CROWN_RADIUS_MAX)));
    let low = max(vec2i(middle) - reach, vec2i(0));
    let high = min(vec2i(middle) + reach, vec2i(side - 1));
    for (var y = low.y; y <= high.y; y++) {
        for (var x = low.x; x <= high.x; x++) {
            let out = distance(vec2f(vec2i(x, y)) + 0.5, middle) / radius;
            let top = min((kind.top - kind.sink) * scale, 600.0) * (1.0 - 0.7 * out);
            if out < 1.0 && top > 0.0 {
                atomicMax(&crown_tops[y * side + x], u32(100.0 * top));
            }
        }
    }
}

@compute @workgroup_size(8, 8)
fn map_crowns(@builtin(global_invocation_id) id: vec3u) {
    let side = i32(textureDimensions(canopy_out).x);
    var sum = vec3f(0.0);
    for (var y = -CROWNS_NEARBY; y <= CROWNS_NEARBY; y++) {
        for (var x = -CROWNS_NEARBY; x <= CROWNS_NEARBY; x++) {
            let texel = clamp(vec2i(id.xy) + vec2i(x, y), vec2i(0), vec2i(side - 1));
            let top = 0.01 * f32(crown_heights[texel.y * side + texel.x]);
            let weight = max(f32(CROWNS_NEARBY + 1) - length(vec2f(vec2i(x, y))), 0.0);
            // A crown's tip is half as high again as its mean.
            sum += vec3f(f32(top > 0.0), 1.5 * top, 1.0) * weight;
        }
    }
    let own = 0.01 * f32(crown_heights[i32(id.y) * side + i32(id.x)]);
    textureStore(canopy_out, id.xy, vec4f(own, sum.xy / sum.z, 0.0));
}

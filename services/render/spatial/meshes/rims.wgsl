// Outlines: each pixel at the edge of what is outlined stamps a disc on those outside it.

const RIM_PIXELS_MAX = 32.0;
// A rim is taken to be so many of its widths nearer than its edge, so the ground does not cut it.
const RIM_LEAD = 6.0;

// As `rim_texel` makes them.
var rim_mask: texture_2d<u32>;
var rim_depths: Exact;
// For each pixel, 0xAARRGGBB. The greatest wins, whatever the order of the threads.
var<storage, read_write> rim_stamps: array<atomic<u32>>;
var rimmed: texture_storage_2d<rgba16float, write>;

fn is_in_view(pixel: vec2i) -> bool {
    return all(pixel >= vec2i(0)) && all(pixel < vec2i(view.size));
}

fn is_outside_rim(pixel: vec2i) -> bool {
    return is_in_view(pixel) && textureLoad(rim_mask, pixel, 0).y == 0u;
}

fn stamp_index(pixel: vec2i) -> i32 {
    return pixel.y * i32(view.size.x) + pixel.x;
}

@compute @workgroup_size(8, 8)
fn stamp_rims(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if !is_in_view(pixel) || is_outside_rim(pixel) {
        return;
    }
    let is_side = is_outside_rim(pixel + vec2i(1, 0)) || is_outside_rim(pixel - vec2i(1, 0));
    if !(is_side || is_outside_rim(pixel + vec2i(0, 1)) || is_outside_rim(pixel - vec2i(0, 1))) {
        return;
    }
    let texel = textureLoad(rim_mask, pixel, 0).xy;
    let width = clamp(bitcast<f32>(texel.y), 1.0, RIM_PIXELS_MAX);
    let depth = textureLoad(rim_depths, pixel, 0).r * (1.0 + RIM_LEAD * width / view.focal);
    let reach = i32(ceil(width));
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            let there = pixel + vec2i(x, y);
            let share = saturate(width + 1.0 - length(vec2f(f32(x), f32(y))));
            if share > 0.0 && is_outside_rim(there) {
                let alpha = u32(share * seen_share(there, depth) * f32(texel.x & 255u));
                atomicMax(&rim_stamps[stamp_index(there)], (alpha << 24u) | (texel.x >> 8u));
            }
        }
    }
}

// A rim is unlit. This also clears the stamps for the next picture.
@compute @workgroup_size(8, 8)
fn lay_rims(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if is_in_view(pixel) {
        let stamp = atomicExchange(&rim_stamps[stamp_index(pixel)], 0u);
        let rim = linear_color((stamp << 8u) | (stamp >> 24u));
        textureStore(rimmed, pixel, mix(textureLoad(lit, pixel, 0), vec4f(rim.rgb, 1.0), rim.a));
    }
}

// What every shader has. Colours stay in sRGB bytes throughout, so opaque ones come out exact.

const TAU = 6.283185307;

struct Scene {
    target_size: vec2f,
    // World to pixels, through the camera being drawn.
    origin: vec2f,
    scale: f32,
    // How far back towards the frame before, from 0 to 1.
    lag: f32,
    // A longer move is a jump, and is not drawn part of the way.
    move_max: f32,
    // In pixels. Keeps pixel centres off texel edges, where rounding would pick the texel.
    nudge: f32,
    // Of play.
    seconds: f32,
    // From `origin` to the exact one, in pixels, for what moves. See `Shot.slip`.
    slip: vec2f,
}

@group(0) @binding(0) var<uniform> scene: Scene;
// The atlas, with premultiplied alpha.
@group(0) @binding(1) var images: texture_2d<f32>;
// Smooths unless the game is pixel art.
@group(0) @binding(2) var image_sampler: sampler;
@group(0) @binding(3) var smooth_sampler: sampler;

fn unit_corner(vertex: u32) -> vec2f {
    return vec2f(f32(vertex & 1u), f32(vertex >> 1u));
}

fn clip_position(pixel: vec2f) -> vec4f {
    return vec4f((pixel / scene.target_size * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0);
}

// From 0xRRGGBBAA.
fn premultiplied(color: u32) -> vec4f {
    let straight = unpack4x8unorm(color).wzyx;
    return vec4f(straight.rgb * straight.a, straight.a);
}

// By the bits, since a shader compiler may assume that no float is NaN.
fn finite(value: vec3f) -> bool {
    return all((bitcast<vec3u>(value) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

fn halves(word: u32) -> vec2f {
    return vec2f(f32(word & 0x7fffu), f32((word >> 16u) & 0x7fffu));
}

// The first and last texel centres of a region.
fn texel_bounds(texels: vec4f) -> vec4f {
    return vec4f(texels.xy + 0.5, texels.xy + texels.zw - 0.5);
}

// Clamping is what keeps an atlas neighbour from bleeding in.
fn sample_atlas(texel: vec2f, bounds: vec4f) -> vec4f {
    let at = min(max(texel, bounds.xy), bounds.zw) / vec2f(textureDimensions(images));
    return textureSampleLevel(images, image_sampler, at, 0.0);
}

// Along each axis. Each blends two texels.
const TAPS_MAX = 4.0;

// As `sample_atlas`, but a reduced image is averaged over the pixel, so that it does not shimmer.
fn sample_reduced(texel: vec2f, bounds: vec4f, footprint: vec2f) -> vec4f {
    if max(footprint.x, footprint.y) < 1.01 {
        return sample_atlas(texel, bounds);
    }
    let taps = clamp(ceil(0.5 * footprint + 0.25), vec2f(1.0), vec2f(TAPS_MAX));
    let size = vec2f(textureDimensions(images));
    var sum = vec4f(0.0);
    for (var down = 0.5; down < taps.y; down += 1.0) {
        for (var across = 0.5; across < taps.x; across += 1.0) {
            let at = texel + (vec2f(across, down) / taps - 0.5) * footprint;
            let inside = clamp(at, bounds.xy, bounds.zw);
            sum += textureSampleLevel(images, smooth_sampler, inside / size, 0.0);
        }
    }
    return sum / (taps.x * taps.y);
}

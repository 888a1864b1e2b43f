// What geometry leaves at each sample for the light to work on.

struct Surface {
    albedo: vec3f,
    // In the world, and of unit length.
    normal: vec3f,
    roughness: f32,
    metallic: f32,
    // The share of the sky's light that reaches it.
    occlusion: f32,
    // The share of light that passes through, as with a leaf. A metal has none.
    translucency: f32,
    emission: vec3f,
    // Its albedo is shown as it is, whatever the light and the exposure.
    is_unlit: bool,
}

// Each attachment takes as long to write as the next, whatever its width, so all but the emission
// is in one. `glow` is written only by a shader that `glows`.
struct Packed {
    // Two words, as halves. The first has the albedo in sRGB, 6 bits of occlusion and the flags
    // below. The second has 11 bits for each axis of the normal, 6 of roughness and 4 of matter.
    @location(0) bits: vec4u,
    @location(1) glow: vec4f,
}

const HAS_GLOW = 0x40000000u;
// Its matter is translucency, and not metal. With none of that, it is unlit.
const IS_THIN = 0x80000000u;
const IS_BEHIND = 0x80000000u;

var surfaces: SampledBits;
var glows: Samples;
var depths: Samples;
// The main view has the land drawn first, and in depth alone, so a sample shows it if its depth is
// still the same. Each layer has the words of a surface, and the land's depth at two samples. The
// second layer's surface is for the samples whose depth is marked `IS_BEHIND`.
var land_surfaces: texture_2d_array<u32>;
// Light, with the share of each pixel that is unlit in alpha.
var lit: texture_2d<f32>;
var lit_out: texture_storage_2d<rgba16float, write>;

fn plain_surface(albedo: vec3f, normal: vec3f, roughness: f32) -> Surface {
    return Surface(albedo, normal, roughness, 0.0, 1.0, 0.0, vec3f(0.0), false);
}

// A direction as a point of the square from -1 to 1. Its inner diamond is the upper half.
fn folded(direction: vec3f) -> vec2f {
    let flat = direction.xz / dot(abs(direction), vec3f(1.0));
    let signs = select(vec2f(-1.0), vec2f(1.0), flat >= vec2f(0.0));
    return select(flat, (1.0 - abs(flat.yx)) * signs, direction.y < 0.0);
}

fn unfolded(point: vec2f) -> vec3f {
    let y = 1.0 - abs(point.x) - abs(point.y);
    let flat = point + select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0)) * min(y, 0.0);
    return normalize(vec3f(flat.x, y, flat.y));
}

fn steps_of(share: f32, most: f32) -> u32 {
    return u32(saturate(share) * most + 0.5);
}

fn color_word(albedo: vec3f, occlusion: f32) -> u32 {
    return pack4x8unorm(vec4f(to_srgb(albedo), 0.0)) | (steps_of(occlusion, 63.0) << 24u);
}

fn halves_of(words: vec2u) -> vec4u {
    return vec4u(words & vec2u(0xffffu), words >> vec2u(16u));
}

fn words_of(surface: Surface) -> vec2u {
    let axes = vec2u(folded(surface.normal) * 1023.0 + 1023.5);
    let thin = steps_of(surface.translucency, 15.0) * u32(!surface.is_unlit);
    let is_thin = thin > 0u || surface.is_unlit;
    let matter = select(steps_of(surface.metallic, 15.0), thin, is_thin);
    let flags = (IS_THIN * u32(is_thin)) | (HAS_GLOW * u32(any(surface.emission > vec3f(0.0))));
    return vec2u(
        color_word(surface.albedo, surface.occlusion) | flags,
        axes.x | (axes.y << 11u) | (steps_of(surface.roughness, 63.0) << 22u) | (matter << 28u),
    );
}

fn packed(surface: Surface) -> Packed {
    return Packed(halves_of(words_of(surface)), vec4f(surface.emission, 0.0));
}

// The standard places of four samples in a pixel.
fn sample_place(pixel: vec2i, sample: i32) -> vec2f {
    let eighths = vec2u(0x5173u, 0x7531u) >> vec2u(4u * u32(sample)) & vec2u(7u);
    return vec2f(pixel) + select(vec2f(0.5), vec2f(eighths) / 8.0, SAMPLES == 4);
}

fn words_at(pixel: vec2i, sample: i32) -> vec2u {
    let mark = textureLoad(land_surfaces, pixel, sample / 2, 0)[2 + sample % 2];
    if (mark & ~IS_BEHIND) == bitcast<u32>(depth_at(pixel, sample)) {
        return textureLoad(land_surfaces, pixel, u32(mark >= IS_BEHIND), 0).xy;
    }
    let halves = textureLoad(surfaces, pixel, sample);
    return halves.xy | (halves.zw << vec2u(16u));
}

fn normal_in(words: vec2u) -> vec3f {
    return unfolded(vec2f(vec2u(words.y, words.y >> 11u) & vec2u(2047u)) / 1023.0 - 1.0);
}

fn surface_at(pixel: vec2i, sample: i32) -> Surface {
    let words = words_at(pixel, sample);
    let is_thin = (words.x & IS_THIN) != 0u;
    let matter = f32(words.y >> 28u) / 15.0;
    var emission = vec3f(0.0);
    if (words.x & HAS_GLOW) != 0u {
        emission = textureLoad(glows, pixel, sample).rgb;
    }
    return Surface(
        from_srgb(unpack4x8unorm(words.x).rgb),
        normal_in(words),
        f32((words.y >> 22u) & 63u) / 63.0,
        select(matter, 0.0, is_thin),
        f32((words.x >> 24u) & 63u) / 63.0,
        select(0.0, matter, is_thin),
        emission,
        is_thin && matter == 0.0,
    );
}

fn depth_at(pixel: vec2i, sample: i32) -> f32 {
    return textureLoad(depths, pixel, sample).r;
}

// The share of a pixel in which something at that depth is in front of all surfaces.
fn seen_share(pixel: vec2i, depth: f32) -> f32 {
    var count = 0.0;
    for (var sample = 0; sample < SAMPLES; sample++) {
        count += f32(depth >= depth_at(pixel, sample));
    }
    return count / f32(SAMPLES);
}

// For @builtin(sample_mask): so many of a pixel's samples.
fn coverage_mask(share: f32) -> u32 {
    return (1u << u32(round(saturate(share) * f32(SAMPLES)))) - 1u;
}

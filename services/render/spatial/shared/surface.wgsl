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

struct Packed {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) glow: vec4f,
}

var albedos: Samples;
var normals: Samples;
var glows: Samples;
var depths: Samples;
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

fn packed(surface: Surface) -> Packed {
    // Twelve bits for each axis. Eight would show as bands on anything that shines.
    let axes = round((folded(surface.normal) * 0.5 + 0.5) * 4094.0);
    let high = floor(axes / 16.0);
    let normal = vec3f(high, dot(axes - 16.0 * high, vec2f(16.0, 1.0))) / 255.0;
    let matter = select(surface.metallic, -surface.translucency, surface.translucency > 0.0);
    return Packed(
        vec4f(surface.albedo, surface.occlusion),
        vec4f(normal, surface.roughness),
        vec4f(surface.emission, select(matter, 2.0, surface.is_unlit)),
    );
}

fn unpacked_normal(texel: vec4f) -> vec3f {
    let bytes = round(texel.xyz * 255.0);
    let low = floor(bytes.z / 16.0);
    return unfolded((bytes.xy * 16.0 + vec2f(low, bytes.z - 16.0 * low)) / 2047.0 - 1.0);
}

fn surface_at(pixel: vec2i, sample: i32) -> Surface {
    let albedo = textureLoad(albedos, pixel, sample);
    let normal = textureLoad(normals, pixel, sample);
    let glow = textureLoad(glows, pixel, sample);
    return Surface(
        albedo.rgb,
        unpacked_normal(normal),
        normal.a,
        saturate(glow.a),
        albedo.a,
        saturate(-glow.a),
        glow.rgb,
        glow.a > 1.5,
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

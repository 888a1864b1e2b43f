// How a surface returns light: GGX over a matte base, with the energy of repeated bounces.

// By the view's cosine and the roughness: what multiplies the reflectance head on, and what adds.
var brdf_table: texture_2d<f32>;

const BRDF_ROUGHNESS_LEAST = 0.045;
const BRDF_PLAIN = vec3f(0.04);

// What holds for every light on one surface from one side.
struct Coating {
    normal: vec3f,
    to_eye: vec3f,
    facing: f32,
    roughness: f32,
    head_on: vec3f,
    // The shares of an even sky that it mirrors at once, mirrors after more bounces, and scatters.
    once: vec3f,
    again: vec3f,
    matte: vec3f,
    translucency: f32,
}

fn brdf_spread(cosine: f32, alpha: f32) -> f32 {
    let root = alpha / (1.0 + cosine * cosine * (alpha * alpha - 1.0));
    return root * root / PI;
}

// Smith's, with correlated heights, over four times both cosines.
fn brdf_visibility(facing: f32, lit_by: f32, alpha: f32) -> f32 {
    let cosines = vec2f(facing, lit_by);
    let roots = sqrt(mix(cosines * cosines, vec2f(1.0), alpha * alpha));
    return 0.5 / dot(roots, cosines.yx);
}

fn brdf_grazing(cosine: f32) -> f32 {
    let rest = saturate(1.0 - cosine);
    return rest * rest * rest * rest * rest;
}

// After Fdez-Agüera: what the first bounce loses goes round again, as a geometric series.
fn brdf_again(head_on: vec3f, table: vec2f) -> vec3f {
    let lost = (1.0 - table.x - table.y) * mix(head_on, vec3f(1.0), 1.0 / 21.0);
    return (head_on * table.x + table.y) * lost / (1.0 - lost);
}

fn coating_of(surface: Surface, to_eye: vec3f) -> Coating {
    // Foliage's normals are those of its whole mass, and must not shine as if seen edge on.
    let least = clamp(2.0 * surface.translucency, 1e-3, 0.6);
    let facing = clamp(abs(dot(surface.normal, to_eye)), least, 1.0);
    let roughness = clamp(surface.roughness, BRDF_ROUGHNESS_LEAST, 1.0);
    let table = textureSampleLevel(brdf_table, smooth_clamp, vec2f(facing, roughness), 0.0).xy;
    let head_on = mix(BRDF_PLAIN, surface.albedo, surface.metallic);
    // A part metal is a mix of two whole materials. One of a middle reflectance would lose light.
    let plain_again = brdf_again(BRDF_PLAIN, table);
    let entering = 1.0 - BRDF_PLAIN * table.x - table.y - plain_again;
    return Coating(
        surface.normal,
        to_eye,
        facing,
        roughness,
        head_on,
        head_on * table.x + table.y,
        mix(plain_again, brdf_again(surface.albedo, table), surface.metallic),
        surface.albedo * entering * (1.0 - surface.metallic),
        surface.translucency,
    );
}

// The share of a light from that direction that goes to the eye.
fn coating_response(coating: Coating, to_light: vec3f) -> vec3f {
    let cosine = dot(coating.normal, to_light);
    let lit_by = saturate(cosine);
    let half = normalize(to_light + coating.to_eye + 1e-6);
    let alpha = coating.roughness * coating.roughness;
    let lobe = brdf_spread(saturate(dot(coating.normal, half)), alpha)
        * brdf_visibility(coating.facing, lit_by, alpha);
    // Leaves and blades hide each other's glints, which would else sparkle like frost.
    let mirrored = mix(coating.head_on, vec3f(1.0), brdf_grazing(dot(half, to_light)))
        * max(1.0 - 2.5 * coating.translucency, 0.25);
    // A leaf passes light on mostly the way that it was going.
    let onward = scatter_lobe(-dot(to_light, coating.to_eye), 0.45);
    let through = coating.translucency * (saturate(-cosine) * 0.6 + 0.2 * onward * (1.0 - lit_by));
    let returned = PI * lobe * mirrored + coating.again + coating.matte;
    return returned * lit_by + coating.matte * through;
}

// Exposes the light, and bends it into what a display can show.

struct Grade {
    gain: f32,
    automatic: f32,
    // The share of the last picture's exposure that stays.
    lingering: f32,
    bloom: f32,
    saturation: f32,
    vignette: f32,
}

var<uniform> grade: Grade;
var<storage, read> adapted: f32;
var picture: texture_storage_2d<rgba8unorm, write>;

// Stephen Hill's fit of the ACES reference and output transforms. A row is a channel.
const TO_ACES = mat3x3f(
    0.59719, 0.35458, 0.04823,
    0.07600, 0.90834, 0.01566,
    0.02840, 0.13383, 0.83777,
);
const FROM_ACES = mat3x3f(
    1.60475, -0.53108, -0.07367,
    -0.10208, 1.10813, -0.00605,
    -0.00327, -0.07276, 1.07602,
);
// The curve darkens, so this brings middle grey back to itself.
const ACES_GAIN = 1.5;

fn aces(light: vec3f) -> vec3f {
    let wide = min(light * ACES_GAIN, vec3f(1e4)) * TO_ACES;
    let rise = wide * (wide + 0.0245786) - 0.000090537;
    return saturate(rise / (wide * (0.983729 * wide + 0.432951) + 0.238081) * FROM_ACES);
}

@compute @workgroup_size(8, 8)
fn develop(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2f(id.xy) >= view.size) {
        return;
    }
    let at = (vec2f(id.xy) + 0.5) / view.size;
    let found = textureLoad(lit, id.xy, 0);
    let light = select(vec3f(0.0), max(found.rgb, vec3f(0.0)), is_finite(found.rgb));
    let halo = textureSampleLevel(source, smooth_clamp, at, 0.0).rgb;
    let corner = 1.0 - grade.vignette * smoothstep(0.05, 0.55, dot(at - 0.5, at - 0.5));
    let gain = grade.gain * exp2(adapted * grade.automatic) * corner;
    let exposed = mix(light, halo, grade.bloom) * gain;
    let toned = aces(max(mix(vec3f(luminance(exposed)), exposed, grade.saturation), vec3f(0.0)));
    // Noise of under a step hides the bands in a sky.
    let grain = (chances(vec2i(id.xy)).x - 0.5) / 256.0 * (1.0 - found.a);
    textureStore(picture, id.xy, vec4f(to_srgb(mix(toned, saturate(light), found.a)) + grain, 1.0));
}

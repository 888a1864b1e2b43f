// The sky's light, as light/ has baked it. Light is what a white matte surface would show.

struct Heavens {
    sun: vec3f,
    // What each gives to the air. The sun's grows as it sets, or twilight would be over at once.
    sun_power: f32,
    moon: vec3f,
    moon_power: f32,
    // Toward whichever of them lights the ground, and what it gives above the air.
    key: vec3f,
    clouds: f32,
    key_power: vec3f,
    brightness: f32,
    pole: vec3f,
    yaw: f32,
    // In metres: the clouds' own, and that for which they are baked into the sky's light.
    drift: vec2f,
    baked_drift: vec2f,
    // 1 at the usual quality.
    effort: f32,
    // Multiplies the sky's light on matte things, as an eye opens to the land after sunset.
    fill: f32,
    has_image: u32,
}

// What is left of those below the air.
struct Daylight {
    key: vec3f,
    // About what the exposure will show as white.
    white: f32,
    cloud_key: vec3f,
    clear_mean: vec3f,
}

var<uniform> heavens: Heavens;
var<uniform> daylight: Daylight;
// These are laid out by `dome_uv`. The second has a layer for each fifth of roughness.
var sky_sharp: texture_2d<f32>;
var sky_blurred: texture_2d_array<f32>;
// Billows, smooth noise, and the weather, which is the same in every layer. It repeats.
var cloud_noise: texture_3d<f32>;

const SKY_BLURS = 5;
// In metres. The drift wraps at the weather's width.
const WEATHER_WIDTH = 16000.0;
const CLOUD_BASE = 1300.0;

// Toward the sun, or the moon by night.
fn key_direction() -> vec3f {
    return heavens.key;
}

// On a surface that faces it, with no shadow.
fn key_light() -> vec3f {
    return daylight.key;
}

// The outermost texels lie on the square's edge, so that there is no seam.
fn dome_uv(direction: vec3f, side: u32) -> vec2f {
    return 0.5 + folded(direction) * (0.5 - 0.5 / f32(side));
}

// With clouds, but no discs or stars.
fn sky_color(direction: vec3f) -> vec3f {
    let at = dome_uv(direction, textureDimensions(sky_sharp).x);
    return textureSampleLevel(sky_sharp, smooth_clamp, at, 0.0).rgb;
}

fn sky_layer(direction: vec3f, layer: i32) -> vec3f {
    let at = dome_uv(direction, textureDimensions(sky_blurred).x);
    return textureSampleLevel(sky_blurred, smooth_clamp, at, layer, 0.0).rgb;
}

fn sky_reflection(direction: vec3f, roughness: f32) -> vec3f {
    let blur = saturate(roughness) * f32(SKY_BLURS);
    let layer = min(i32(blur), SKY_BLURS - 1);
    var sharper = sky_layer(direction, max(layer - 1, 0));
    if layer == 0 {
        sharper = sky_color(direction);
    }
    return mix(sharper, sky_layer(direction, layer), blur - f32(layer));
}

// At a roughness of 1 the lobe is a cosine, so that layer is the irradiance too.
fn ambient_light(normal: vec3f) -> vec3f {
    return sky_layer(normal, SKY_BLURS - 1) * heavens.fill;
}

// Above 0 under a cloud, and 1 under the tallest.
fn cloud_cover(place: vec2f) -> f32 {
    let at = vec3f(place / WEATHER_WIDTH, 0.0);
    let weather = textureSampleLevel(cloud_noise, smooth_repeat, at, 0.0).b;
    return min((weather - 0.86 + 0.72 * heavens.clouds) * 3.0, 1.0);
}

// Only far land is dappled, so that a game's scene does not go dull by chance.
fn cloud_shadow(position: vec3f) -> f32 {
    let strength = smoothstep(100.0, 500.0, distance(position, frame.eye));
    let above = position.xz + heavens.key.xz * (CLOUD_BASE - position.y) / max(heavens.key.y, 0.2);
    let hidden = smoothstep(0.1, 0.5, cloud_cover(4.0 * (above - heavens.drift)));
    return 1.0 - 0.7 * strength * hidden * f32(heavens.clouds > 0.0);
}

// Henyey and Greenstein's, scaled to be 1 all round when `forward` is 0.
fn scatter_lobe(cosine: f32, forward: f32) -> f32 {
    let base = 1.0 + forward * forward - 2.0 * forward * cosine;
    return (1.0 - forward * forward) / (base * sqrt(base));
}

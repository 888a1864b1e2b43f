// What the air does to light on its way to the eye.

struct Mist {
    color: vec3f,
    density: f32,
    base: f32,
    height: f32,
}

var<uniform> mist: Mist;
// Over the view and by `mist_slice`: the glow of lamps so far, and the share of the fog in shadow.
var mist_volume: texture_3d<f32>;

// In metres.
const MIST_NEAR = 4.0;
const MIST_FAR = 4000.0;
// Lost in a metre of clear air. It is more than the real air's, as a game's hills are nearer.
const AERIAL_LOSS = vec3f(0.6e-4, 0.95e-4, 1.7e-4);
// Thin fog is mostly the blue of the air, and only thick fog is white.
const HAZE_TINT = vec3f(0.4, 0.58, 0.82);

// From 0 to 1.
fn mist_slice(away: f32) -> f32 {
    return log2(1.0 + away / MIST_NEAR) / log2(1.0 + MIST_FAR / MIST_NEAR);
}

fn mist_distance(slice: f32) -> f32 {
    return MIST_NEAR * (pow(1.0 + MIST_FAR / MIST_NEAR, slice) - 1.0);
}

// How far along a ray the air begins. The mirror's eye is as far under the water as ours is over.
fn mist_start(ray: vec3f) -> f32 {
    let below = 0.5 * (frame.eye.y - view.eye.y);
    return select(0.0, max(below, 0.0) / max(ray.y, 1e-4), view.index == MIRROR);
}

// The optical depth between two distances along a ray.
fn mist_depth(ray: vec3f, near: f32, far: f32) -> f32 {
    let heights = view.eye.y + ray.y * vec2f(near, far);
    let powers = min((mist.base - heights) / mist.height, vec2f(12.0));
    let ends = exp(max(powers, vec2f(-80.0)));
    let apart = powers.x - powers.y;
    let mean = select((ends.x - ends.y) / apart, 0.5 * (ends.x + ends.y), abs(apart) < 0.02);
    return mist.density * mean * (far - near);
}

fn behind_mist(color: vec3f, ray: vec3f, away: f32) -> vec3f {
    if mist.density <= 0.0 {
        return color;
    }
    let clip = view.to_clip * vec4f(ray, 0.0);
    let slices = f32(textureDimensions(mist_volume).z);
    let slice = (mist_slice(away) * (slices - 1.0) + 0.5) / slices;
    let at = vec3f(clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5, slice);
    let found = textureSampleLevel(mist_volume, smooth_clamp, at, 0.0);
    let ambient = sky_layer(normalize(vec3f(ray.x, max(ray.y, 0.0) + 0.45, ray.z)), 2);
    let lobe = mix(1.0, scatter_lobe(dot(ray, key_direction()), 0.65), 0.75);
    let left = exp(-mist_depth(ray, min(mist_start(ray), away), away));
    // What hides the sun hides some of the sky too. Shadows end with the sun, and so must this.
    let sunny = luminance(key_light()) / (luminance(key_light() + ambient) + 1e-9);
    let fill = ambient * mix(vec3f(0.9), HAZE_TINT, sqrt(left)) * (1.0 - 0.55 * sunny * found.a);
    let glow = mist.color * (fill + key_light() * 0.22 * lobe * (1.0 - found.a));
    return mix(glow, color, left) + mist.color * found.rgb;
}

fn fogged(color: vec3f, position: vec3f) -> vec3f {
    let away = max(distance(position, view.eye), 1e-6);
    let ray = (position - view.eye) / away;
    var seen = color;
    if heavens.has_image == 0u {
        let horizon = sky_layer(normalize(vec3f(ray.x, 0.1 + 0.5 * abs(ray.y), ray.z)), 1);
        seen = mix(horizon, color, exp(-AERIAL_LOSS * max(away - mist_start(ray), 0.0)));
    }
    return behind_mist(seen, ray, away);
}

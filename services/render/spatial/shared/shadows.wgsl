// The shadows of the sun, or of the moon by night.

struct Cascade {
    // The middle of its back, along the light's axes.
    origin: vec3f,
    radius: f32,
    // Of its square in the atlas, in texels.
    corner: vec2f,
}

struct Cascades {
    // Right, up and toward the light.
    axes: mat3x4f,
    each: array<Cascade, 4>,
    count: u32,
    // Of each one's side, in texels.
    size: f32,
    // From the camera, where shadows have faded away.
    reach: f32,
}

var<uniform> shadow_cascades: Cascades;
var shadow_atlas: texture_depth_2d;
var shadow_compare: sampler_comparison;

// From a cascade's back, at depth 0, to where depth is 1. Casters beyond that are drawn there.
const DEPTH_RADII = 4.0;
// The share of a cascade's radius over which it gives way to the next.
const CASCADE_BLEND = 0.12;
// The filter reaches so many texels each way.
const SHADOW_SOFTNESS = 3.0;

fn along_light(vector: vec3f) -> vec3f {
    return vec4f(vector, 0.0) * shadow_cascades.axes;
}

// 1 well inside, and 0 where the filter would leave it.
fn cascade_share(index: u32, point: vec3f) -> f32 {
    let cascade = shadow_cascades.each[index];
    let at = (point - cascade.origin) / cascade.radius;
    let room = min(1.0 - max(abs(at.x), abs(at.y)), min(at.z, DEPTH_RADII - at.z));
    return saturate((room - 4.0 * SHADOW_SOFTNESS / shadow_cascades.size) / CASCADE_BLEND);
}

fn shadow_strength(position: vec3f) -> f32 {
    return saturate(5.0 - 5.0 * distance(position, frame.eye) / shadow_cascades.reach);
}

// In texels: across and down the atlas, and toward the light from the cascade's back.
fn cascade_texel(index: u32, point: vec3f) -> vec3f {
    let cascade = shadow_cascades.each[index];
    let half = 0.5 * shadow_cascades.size;
    let at = (point - cascade.origin) * (half / cascade.radius);
    return vec3f(cascade.corner + half + vec2f(at.x, -at.y), at.z);
}

fn cascade_tap(index: u32, texel: vec3f) -> f32 {
    let depth = texel.z * 2.0 / (shadow_cascades.size * DEPTH_RADII);
    let at = texel.xy / vec2f(textureDimensions(shadow_atlas));
    return textureSampleCompareLevel(shadow_atlas, shadow_compare, at, depth);
}

// A bell over six texels by six, in nine bilinear taps. `facing` is the normal along the light.
fn cascade_light(index: u32, point: vec3f, facing: vec3f) -> f32 {
    let tilt = vec2f(facing.x, -facing.y);
    // In a grazing light, enough that the filter does not reach under the foot of a wall.
    let lift = 0.3 + length(tilt) * (2.1 - 1.5 * facing.z);
    let middle = cascade_texel(index, point) + vec3f(tilt, facing.z) * lift + vec3f(0.0, 0.0, 0.4);
    let spare = max(lift - 0.8, 0.0) / max(facing.z, 0.1);
    let slope = -tilt / max(facing.z, 0.1);
    let first = floor(middle.xy - 0.5) - 1.5 - middle.xy;
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let pair = first + 2.0 * vec2f(vec2i(tap % 3, tap / 3));
        let out = vec4f(pair, pair + 1.0) / SHADOW_SOFTNESS;
        let bell = (1.0 - out * out) * (1.0 - out * out) * (1.0 - 0.6 * abs(out));
        let weights = bell.xy + bell.zw + 1e-6;
        let step = pair + bell.zw / weights;
        // Taps rise with the surface but never sink with it, since its normal may be a painted one.
        let lit = cascade_tap(index, middle + vec3f(step, max(dot(step, slope) - spare, 0.0)));
        sum += vec2f(lit, 1.0) * weights.x * weights.y;
    }
    return sum.x / sum.y;
}

// 1 is lit. The cascade goes by the position alone, so any view may ask.
fn sun_shadow(position: vec3f, normal: vec3f) -> f32 {
    let point = along_light(position);
    // Of a leaf, it is the side toward the light that counts.
    let turned = along_light(normal);
    let facing = select(turned, -turned, turned.z < 0.0);
    var left = shadow_strength(position);
    var dark = 0.0;
    for (var index = 0u; index < shadow_cascades.count && left > 0.0; index++) {
        let share = left * cascade_share(index, point);
        if share > 0.0 {
            let lit = cascade_light(index, point, facing) * leaf_light(index, point, facing);
            dark += share * (1.0 - lit);
            left -= share;
        }
    }
    return 1.0 - dark;
}

// With one tap and no surface, for the air.
fn sun_shadow_tap(position: vec3f) -> f32 {
    let point = along_light(position);
    for (var index = 0u; index < shadow_cascades.count; index++) {
        if cascade_share(index, point) > 0.0 {
            let lit = cascade_tap(index, cascade_texel(index, point) + vec3f(0.0, 0.0, 1.0));
            let through = leaf_tap(index, point, vec3f(0.0, 0.0, 1.0));
            return mix(1.0, lit * through, shadow_strength(position));
        }
    }
    return 1.0;
}

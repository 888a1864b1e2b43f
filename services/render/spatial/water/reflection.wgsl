// What the surface reflects: from the mirror's view, or else from the picture and the sky.

struct Mirroring {
    level: f32,
    // Whether bodies that do not have the mirror search the picture.
    searches: u32,
}

var<uniform> mirroring: Mirroring;
var mirror_lit: texture_2d<f32>;
var mirror_depths: Exact;

// How far ripples may move a reflection, as a share of the picture's side.
const SWAY_MAX = 0.07;
const MIRROR_STEPS = 6;
const BLUR_TAPS = 12;
const SEARCH_STEPS = 28;

// Across and down from 0 to 1, and the depth. With a w of 0, it is of a direction.
fn spot_in(index: u32, point: vec4f) -> vec3f {
    let clip = views[index].to_clip * point;
    return clip.xyz / max(clip.w, 1e-6) * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
}

fn swayed(step: vec2f) -> vec2f {
    return step * inverseSqrt(1.0 + step * step / (SWAY_MAX * SWAY_MAX));
}

// The share of the way from `start`, on the water, to infinity at which a ray meets something.
// So what stands in the water meets its reflection, which wavers more as it rises.
fn mirror_hit(start: vec3f, step: vec3f) -> f32 {
    var share = 0.0;
    for (var count = 1; count <= MIRROR_STEPS; count++) {
        let next = f32(count) / f32(MIRROR_STEPS);
        let at = saturate(start.xy + 0.5 * (share + next) * step.xy) * 0.9999;
        let depth = textureLoad(mirror_depths, vec2i(at * views[MIRROR].size), 0).r;
        let there = (depth - start.z) / min(step.z, -1e-9);
        if there < next {
            return max(there, share);
        }
        share = next;
    }
    return 1.0;
}

fn mirrored(pixel: vec2f, position: vec3f, way: vec3f, blur: f32) -> vec3f {
    let start = spot_in(MIRROR, vec4f(position, 1.0));
    let step = spot_in(MIRROR, vec4f(way, 0.0)) - start;
    let share = mirror_hit(start, vec3f(swayed(step.xy), step.z));
    // Fine ripples smear it up and down, and hardly at all sideways.
    let smear = min(2.0 * blur, 0.6 * way.y) * view.focal / view.size * vec2f(way.y, 1.0);
    let jitter = fract(dot(pixel, vec2f(0.7548777, 0.5698403)));
    var sum = vec3f(0.0);
    for (var tap = 0; tap < BLUR_TAPS; tap++) {
        let even = (f32(tap) + jitter) * 2.0 / f32(BLUR_TAPS) - 1.0;
        let out = vec2f(f32(tap & 1) - 0.5, even * (0.6 + 0.4 * abs(even)));
        let at = start.xy + share * swayed(step.xy + out * smear);
        sum += textureSampleLevel(mirror_lit, smooth_clamp, at, 0.0).rgb;
    }
    return sum / f32(BLUR_TAPS);
}

// The light that a ray finds in the main picture, and how far to trust it.
fn searched(position: vec3f, way: vec3f) -> vec4f {
    let start = spot_in(MAIN, vec4f(position, 1.0));
    let step = spot_in(MAIN, vec4f(position + way * 1e4, 1.0)) - start;
    let edges = (select(vec2f(0.0), vec2f(1.0), step.xy > vec2f(0.0)) - start.xy) / step.xy;
    let end = saturate(min(edges.x, edges.y)) * 0.999;
    var span = vec2f(0.0, end / f32(SEARCH_STEPS));
    var halvings = 0;
    var found = vec4f(0.0);
    for (var count = 0; count < SEARCH_STEPS + 5 && halvings < 5; count++) {
        let at = start + step * min(span.x + span.y, end);
        let depth = depth_at(vec2i(at.xy * view.size), 0);
        // What is much nearer than the ray has come is in front of it, not in its way.
        if depth > at.z && depth < 1.15 * (start.z + step.z * span.x) + 0.02 * start.z {
            let inside = min(at.xy, 1.0 - at.xy);
            let light = textureSampleLevel(lit, smooth_clamp, at.xy, 0.0).rgb;
            found = vec4f(light, saturate(min(40.0 * inside.x, 10.0 * inside.y)));
            span.y *= 0.5;
            halvings++;
        } else {
            span.x += span.y;
        }
    }
    return found;
}

fn reflection(pixel: vec2f, position: vec3f, way: vec3f, blur: f32) -> vec3f {
    if is_view_on(MIRROR) && position.y == mirroring.level {
        return mirrored(pixel, position, way, blur);
    }
    let sky = sky_reflection(way, sqrt(blur));
    if mirroring.searches == 0u {
        return sky;
    }
    let found = searched(position, way);
    return mix(sky, found.rgb, found.a);
}

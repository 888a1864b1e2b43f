// Water as it is seen from the air.

const UP = vec3f(0.0, 1.0, 0.0);
const REFRACTIVE_INDEX = 1.333;
// Where nothing lies under the water.
const BOTTOMLESS = 1e7;

// Where a pixel's ray meets a body's level.
struct Crossing {
    ray: vec3f,
    position: vec3f,
    // The steps over the water to the next pixels.
    right: vec2f,
    down: vec2f,
}

fn level_along(ray: vec3f, level: f32) -> vec3f {
    let place = view.eye.xz + ray.xz * abs(level - view.eye.y) / max(abs(ray.y), 1e-6);
    return vec3f(place.x, level, place.y);
}

fn crossing_at(pixel: vec2f, level: f32) -> Crossing {
    let ray = ray_at(pixel);
    let here = level_along(ray, level);
    let right = level_along(ray_at(pixel + vec2f(1.0, 0.0)), level) - here;
    let down = level_along(ray_at(pixel + vec2f(0.0, 1.0)), level) - here;
    return Crossing(ray, here, right.xz, down.xz);
}

// The share of light that is reflected, by the cosine on the air's side.
fn water_fresnel(cosine: f32) -> f32 {
    return 0.02 + 0.98 * pow(1.0 - clamp(cosine, 0.0, 0.999), 5.0);
}

// What deep water sends back, of the light that falls on it.
fn water_albedo(body: WaterBody) -> vec3f {
    return 0.55 * body.color;
}

// How far under that level a sample's surface is.
fn sample_depth(pixel: vec2i, sample: i32, level: f32) -> f32 {
    let depth = depth_at(pixel, sample);
    return select(BOTTOMLESS, level - position_at(sample_place(pixel, sample), depth).y, depth > 0.0);
}

struct Bed {
    light: vec4f,
    // Of the deepest sample, or a bright bed would show as a rim around what lies above it.
    depth: f32,
}

struct Refracted {
    // What reaches the surface, and the share that this is.
    light: vec4f,
    passed: vec3f,
}

// A pixel with anything dry in it is never borrowed from.
fn bed_or(pixel: vec2i, level: f32, otherwise: Bed) -> Bed {
    var deepest = 0.0;
    for (var sample = 0; sample < SAMPLES; sample++) {
        let depth = sample_depth(pixel, sample, level);
        if depth <= 0.0 {
            return otherwise;
        }
        deepest = max(deepest, depth);
    }
    return Bed(textureLoad(lit, pixel, 0), deepest);
}

fn refracted(body: WaterBody, crossing: Crossing, slope: vec2f, straight: Bed) -> Refracted {
    let push = 1.6 * slope * min(straight.depth, 1.5);
    let moved = spot_in(MAIN, vec4f(crossing.position + vec3f(push.x, 0.0, push.y), 1.0));
    let at = max(min(moved.xy * view.size - 0.5, view.size - 1.001), vec2f(0.0));
    let steepness = -refract(crossing.ray, UP, 1.0 / REFRACTIVE_INDEX).y;
    var sum = Refracted();
    for (var corner = 0; corner < 4; corner++) {
        let step = vec2i(corner & 1, corner >> 1u);
        let bed = bed_or(vec2i(at) + step, body.center.y, straight);
        let shares = select(1.0 - fract(at), fract(at), step == vec2i(1));
        let passed = water_passes(body, bed.depth / steepness) * shares.x * shares.y;
        sum.light += bed.light * vec4f(passed, luminance(passed));
        sum.passed += passed;
    }
    return sum;
}

fn seen_from_air(pixel: vec2f, body: WaterBody, crossing: Crossing, straight: Bed) -> vec4f {
    let ray = crossing.ray;
    let position = crossing.position;
    let shelter = 0.45 + 0.55 * smoothstep(0.0, 1.0, straight.depth);
    let ripples = ripples_at(position.xz, crossing.right, crossing.down, body.ripples * shelter);
    let normal = normalize(vec3f(-ripples.slope.x, 1.0, -ripples.slope.y));
    // At a glance, the ripples' near sides hide their far ones.
    let leaning = ripples.blur * ripples.blur / (ripples.blur - ray.y);
    let fresnel = water_fresnel(abs(dot(ray, normal)) + leaning);
    var way = reflect(ray, normal);
    way = normalize(vec3f(way.x, max(way.y, -0.25 * ray.y) + leaning, way.z));

    let bed = refracted(body, crossing, ripples.slope, straight);
    let floor = position + ray * min(straight.depth, 100.0) / max(-ray.y, 1e-3);
    let focused = caustics(body, floor + 2.0 * vec3f(ripples.slope.x, 0.0, ripples.slope.y));
    let foam = foam_at(position.xz, straight.depth, length(crossing.down), body.ripples);

    let clear = (1.0 - fresnel) * (1.0 - foam);
    let albedo = water_albedo(body) * (1.0 - bed.passed) * clear + 0.7 * foam;
    var surface = plain_surface(albedo, normal, sqrt(0.006 + 1.4 * ripples.blur));
    // That leaves the sun and the lamps alone, since the sky is in the reflection.
    surface.occlusion = 0.0;
    let own = shaded(surface, position) + albedo * ambient_light(UP)
        + reflection(pixel, position, way, ripples.blur) * fresnel * (1.0 - foam);
    // The bed's light has had its fog.
    let rest = 1.0 - bed.passed * clear;
    let light = fogged(own / rest, position) * rest;
    return vec4f(light + bed.light.rgb * clear * focused, bed.light.a * clear);
}

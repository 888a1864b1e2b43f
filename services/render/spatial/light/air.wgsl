// The clear sky, from tables of how the air dims and scatters light, after Hillaire (2020).
// Lengths are in kilometres, from the planet's centre.

// Both by `air_uv`: the light that gets in from space, and what has been scattered more than once.
var air_clearness: texture_2d<f32>;
var air_clearness_out: texture_storage_2d<rgba16float, write>;
var air_bounces: texture_2d<f32>;
var air_bounces_out: texture_storage_2d<rgba16float, write>;
// Around and up from the horizon.
var air_view: texture_2d<f32>;
var air_view_out: texture_storage_2d<rgba16float, write>;
var<storage, read_write> daylight_out: Daylight;

const PLANET = 6360.0;
const AIR_HEIGHT = 80.0;
const EYE_HEIGHT = 0.3;
const RAYLEIGH = vec3f(6.2e-3, 12.6e-3, 30e-3);
const MIE = 7e-3;
// Dust takes more of the blue, which makes a low sun golden.
const MIE_LOSS = vec3f(1.05, 1.25, 1.6);
const OZONE = vec3f(2.0e-3, 1.8e-3, 0.08e-3);
const LAND_ALBEDO = vec3f(0.13, 0.14, 0.09);
// A true sky is darker beside the sunlit ground than the eye remembers it.
const SKY_GAIN = 2.1;
const LOW_SUN_TINT = vec3f(1.25, 0.97, 0.72);
const MOON_TINT = vec3f(0.55, 0.75, 1.15);
const NIGHT_GLOW = vec3f(0.0022, 0.0034, 0.0068);

struct Air {
    molecules: vec3f,
    dust: f32,
    loss: vec3f,
}

fn air_at(point: vec3f) -> Air {
    let height = max(length(point) - PLANET, 0.0);
    let molecules = RAYLEIGH * exp(-height / 8.0);
    let dust = MIE * exp(-height / 1.2);
    let ozone = OZONE * saturate(1.0 - abs(height - 25.0) / 15.0);
    return Air(molecules, dust, molecules + MIE_LOSS * dust + ozone);
}

// To where a ray leaves the sphere that is `rise` above its start.
fn to_shell(radius: f32, up: f32, rise: f32) -> f32 {
    return sqrt(radius * radius * up * up + rise * (2.0 * radius + rise)) - radius * up;
}

// Most texels go to low heights, and to directions near the level.
fn air_uv(point: vec3f, direction: vec3f) -> vec2f {
    let up = dot(normalize(point), direction);
    let height = saturate((length(point) - PLANET) / AIR_HEIGHT);
    return vec2f(0.5 + 0.5 * sign(up) * sqrt(abs(up)), sqrt(height));
}

// The height and the direction of a texel.
fn air_place(texel: vec2u, size: vec2u) -> vec4f {
    let at = (vec2f(texel) + 0.5) / vec2f(size);
    let up = (2.0 * at.x - 1.0) * abs(2.0 * at.x - 1.0);
    return vec4f(sqrt(1.0 - up * up), up, 0.0, at.y * at.y * AIR_HEIGHT);
}

fn clearness(point: vec3f, direction: vec3f) -> vec3f {
    return textureSampleLevel(air_clearness, smooth_clamp, air_uv(point, direction), 0.0).rgb;
}

// The middle and the length of one of `count` steps that grow along a ray.
fn air_step(index: i32, count: i32, whole: f32) -> vec2f {
    let ends = vec2f(f32(index), f32(index + 1)) / f32(count);
    let along = ends * ends * whole;
    return vec2f(0.5 * (along.x + along.y), along.y - along.x);
}

@compute @workgroup_size(8, 8)
fn bake_clearness(@builtin(global_invocation_id) id: vec3u) {
    let place = air_place(id.xy, textureDimensions(air_clearness_out));
    let start = vec3f(0.0, PLANET + place.w, 0.0);
    let whole = to_shell(start.y, place.y, AIR_HEIGHT - place.w);
    var depth = vec3f(0.0);
    for (var index = 0; index < 32; index++) {
        let step = air_step(index, 32, whole);
        depth += air_at(start + place.xyz * step.x).loss * step.y;
    }
    let horizon = -sqrt(2.0 * place.w / PLANET);
    let risen = smoothstep(horizon - 0.012, horizon + 0.006, place.y);
    textureStore(air_clearness_out, id.xy, vec4f(exp(-depth) * risen, 1.0));
}

// One of `count` directions spread evenly over the sphere, from the top down.
fn spiral_direction(index: i32, count: i32) -> vec3f {
    let y = 1.0 - (2.0 * f32(index) + 1.0) / f32(count);
    let angle = f32(index) * 2.39996;
    return vec3f(cos(angle), 0.0, sin(angle)) * sqrt(1.0 - y * y) + vec3f(0.0, y, 0.0);
}

// It holds the fourth root, since in twilight it falls far below what a float16 can tell.
@compute @workgroup_size(8, 8)
fn bake_bounces(@builtin(global_invocation_id) id: vec3u) {
    let place = air_place(id.xy, textureDimensions(air_bounces_out));
    let start = vec3f(0.0, PLANET + place.w, 0.0);
    var second = vec3f(0.0);
    var returned = vec3f(0.0);
    for (var way = 0; way < 32; way++) {
        let ray = spiral_direction(way, 32);
        let down = start.y * start.y * ray.y * ray.y - place.w * (2.0 * PLANET + place.w);
        let lands = ray.y < 0.0 && down > 0.0;
        let out = to_shell(start.y, ray.y, AIR_HEIGHT - place.w);
        let whole = select(out, -start.y * ray.y - sqrt(abs(down)), lands);
        var left = vec3f(1.0);
        for (var index = 0; index < 10; index++) {
            let step = air_step(index, 10, whole);
            let point = start + ray * step.x;
            let air = air_at(point);
            let kept = exp(-air.loss * step.y);
            let scattered = left * (air.molecules + air.dust) * (1.0 - kept) / air.loss;
            second += scattered * clearness(point, place.xyz) * 0.25;
            returned += scattered;
            left *= kept;
        }
        let ground = clearness(start + ray * whole, place.xyz) * saturate(place.y) * LAND_ALBEDO;
        second += left * ground * f32(lands);
    }
    textureStore(air_bounces_out, id.xy, vec4f(sqrt(sqrt(second / (32.0 - returned))), 1.0));
}

fn scattered_from(source: vec3f, point: vec3f, air: Air, ray: vec3f) -> vec3f {
    let cosine = dot(ray, source);
    let rayleigh = 0.75 * (1.0 + cosine * cosine);
    let lobes = air.molecules * rayleigh + air.dust * scatter_lobe(cosine, 0.76);
    let root = textureSampleLevel(air_bounces, smooth_clamp, air_uv(point, source), 0.0).rgb;
    let bounces = root * root * root * root * (air.molecules + air.dust);
    return 0.25 * lobes * clearness(point, source) + bounces;
}

@compute @workgroup_size(8, 8)
fn bake_view(@builtin(global_invocation_id) id: vec3u) {
    let at = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(air_view_out));
    let up = at.y * at.y;
    let level = vec2f(sin(TAU * at.x), cos(TAU * at.x)) * sqrt(1.0 - up * up);
    let ray = vec3f(level.x, up, level.y);
    let start = vec3f(0.0, PLANET + EYE_HEIGHT, 0.0);
    let whole = to_shell(start.y, up, AIR_HEIGHT - EYE_HEIGHT);
    var left = vec3f(1.0);
    var by_sun = vec3f(0.0);
    var by_moon = vec3f(0.0);
    for (var index = 0; index < 24; index++) {
        let step = air_step(index, 24, whole);
        let point = start + ray * step.x;
        let air = air_at(point);
        let kept = exp(-air.loss * step.y);
        let weight = left * (1.0 - kept) / air.loss;
        by_sun += weight * scattered_from(heavens.sun, point, air, ray);
        by_moon += weight * scattered_from(heavens.moon, point, air, ray);
        left *= kept;
    }
    let moonlit = mix(by_moon, vec3f(luminance(by_moon)), 0.6) * MOON_TINT * heavens.moon_power;
    let light = SKY_GAIN * (by_sun * heavens.sun_power + moonlit) + NIGHT_GLOW * (1.6 - at.y);
    textureStore(air_view_out, id.xy, vec4f(light * heavens.brightness, 1.0));
}

// Below the horizon, it is as at the horizon.
fn clear_sky(ray: vec3f) -> vec3f {
    let edge = 0.5 / f32(textureDimensions(air_view).y);
    let up = clamp(sqrt(max(ray.y, 0.0)), edge, 1.0 - edge);
    let at = vec2f(atan2(ray.x, ray.z + 1e-9) / TAU, up);
    return textureSampleLevel(air_view, smooth_repeat, at, 0.0).rgb;
}

fn key_at(height: f32) -> vec3f {
    let passed = clearness(vec3f(0.0, PLANET + height, 0.0), heavens.key);
    // The eye sees little of the red in a low moon's light.
    let is_moon = any(heavens.key != heavens.sun);
    let golden = passed * mix(LOW_SUN_TINT, vec3f(1.0), smoothstep(0.2, 0.62, heavens.key.y));
    return heavens.key_power * select(golden, vec3f(luminance(passed)) * MOON_TINT, is_moon);
}

// The last light is paled and dimmed, or it would turn the whole land red.
fn cloud_key(height: f32) -> vec3f {
    let light = key_at(height);
    let late = 1.0 - smoothstep(-0.02, 0.06, heavens.key.y);
    return mix(light, luminance(light) * vec3f(1.1, 0.7, 0.42), 0.6 * late);
}

// From 0 to 1, as the gaps between the clouds close.
fn overcast() -> f32 {
    return smoothstep(0.55, 1.0, heavens.clouds);
}

@compute @workgroup_size(1)
fn bake_daylight() {
    var mean = vec3f(0.0);
    for (var way = 0; way < 32; way++) {
        mean += clear_sky(spiral_direction(way, 64)) / 32.0;
    }
    let key = key_at(EYE_HEIGHT) * (1.0 - 0.97 * overcast());
    // The clouds take their light from higher than they are, which draws the sunset out.
    daylight_out = Daylight(key, white_under(mean + 0.5 * key), cloud_key(4.0), mean);
}

fn white_under(light: vec3f) -> f32 {
    return pow(max(luminance(light), 0.01), 0.6);
}

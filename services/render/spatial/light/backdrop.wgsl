// The sky as the eye sees it: an image, or air and clouds before the sun, the moon and the stars.

var panorama: texture_2d<f32>;

// In radians. Both are larger than life, as they are in memory.
const SUN_RADIUS = 0.011;
const MOON_RADIUS = 0.024;
// Along a side of the square that the sky folds into. Each holds a star.
const STAR_CELLS = 150.0;

fn pictured(ray: vec3f) -> vec3f {
    let edge = 0.5 / f32(textureDimensions(panorama).y);
    let down = clamp(acos(clamp(ray.y, -1.0, 1.0)) / PI, edge, 1.0 - edge);
    let at = vec2f(0.5 - (atan2(ray.x, ray.z + 1e-9) - heavens.yaw) / TAU, down);
    return textureSampleLevel(panorama, smooth_repeat, at, 0.0).rgb * heavens.brightness;
}

// Below the horizon lies a plain, whose light is the bounce from the ground.
fn grounded(sky: vec3f, ray: vec3f) -> vec3f {
    let plain = LAND_ALBEDO * (daylight.key * saturate(heavens.key.y) + daylight.clear_mean);
    return mix(plain, sky, exp(min(ray.y, 0.0) * 14.0));
}

// How much of a pixel a disc covers.
fn disc_share(ray: vec3f, middle: vec3f, radius: f32) -> f32 {
    return saturate((radius - distance(ray, middle)) * view.focal + 0.5);
}

fn sun_disc(ray: vec3f) -> vec3f {
    let out = distance(ray, heavens.sun) / SUN_RADIUS;
    let glare = 1.2 * exp(-0.7 * out);
    let disc = 90.0 * disc_share(ray, heavens.sun, SUN_RADIUS) * (1.0 - 0.5 * saturate(out * out));
    return vec3f(disc + glare);
}

// A ball that the sun lights, which gives it its phase.
fn moon_disc(ray: vec3f) -> vec3f {
    let across = (ray - heavens.moon * dot(ray, heavens.moon)) / MOON_RADIUS;
    let normal = across - heavens.moon * sqrt(saturate(1.0 - dot(across, across)));
    let face = vec2f(dot(across, heavens.pole), dot(across, cross(heavens.pole, heavens.moon)));
    let seas = 0.65 * smooth_noise(face * 2.1 + 7.0).x + 0.35 * smooth_noise(face * 5.5).y;
    let shade = mix(0.3, 1.0, smoothstep(0.35, 0.62, seas));
    let craters = 0.88 + 0.24 * smooth_noise(face * 15.0).z;
    let sunlit = smoothstep(-0.02, 0.25, dot(normal, heavens.sun));
    return vec3f(0.5, 0.55, 0.6) * shade * craters * (sunlit + 0.005);
}

fn stars(ray: vec3f) -> vec3f {
    let fixed = ray * mat3x3f(heavens.sun, heavens.pole, cross(heavens.sun, heavens.pole));
    let cell = floor(folded(fixed) * 0.5 * STAR_CELLS);
    let luck = chances(vec2i(cell));
    let star = unfolded((cell + 0.25 + 0.5 * luck.xy) * 2.0 / STAR_CELLS);
    // None is under a pixel wide, or it would flicker. A wider one is dimmer to match.
    let width = clamp(0.65 / view.focal, 0.0005, 0.002);
    let out = distance(fixed, star) / width;
    let rank = 1.0 - (luck.z * 255.0 + luck.x) / 256.0;
    let power = min(0.0011 / (rank + 1e-4), 0.5) * 0.0007 / width;
    let tint = mix(vec3f(1.0, 0.8, 0.6), vec3f(0.7, 0.85, 1.2), luck.w);
    return tint * power * exp(-out * out) + galaxy(fixed);
}

fn galaxy(fixed: vec3f) -> vec3f {
    let off = dot(fixed, vec3f(0.48, 0.6, 0.64));
    let at = fixed.xy + fixed.z * vec2f(0.7, -0.6);
    let dust = 0.5 * smooth_noise(at * 6.0).x + 0.3 * smooth_noise(at * 15.0).y
        + 0.2 * smooth_noise(at * 37.0).z;
    return vec3f(0.0044, 0.0052, 0.0076) * exp(-off * off * 40.0) * dust * dust * 2.0;
}

fn beyond_air(ray: vec3f) -> vec3f {
    var light = vec3f(0.0);
    if heavens.sun.y < 0.0 {
        light = stars(ray) * smoothstep(0.03, 0.2, -heavens.sun.y);
    }
    // Water shows the sun and the moon as highlights, and so must not mirror them too.
    if view.index == MAIN {
        light += 0.45 * MOON_TINT * heavens.moon_power * exp(-22.0 * distance(ray, heavens.moon));
        let moon = disc_share(ray, heavens.moon, MOON_RADIUS);
        if moon > 0.0 {
            light = mix(light, moon_disc(ray), moon);
        }
        light += sun_disc(ray);
    }
    let passed = clearness(vec3f(0.0, PLANET + EYE_HEIGHT, 0.0), ray);
    return light * passed * heavens.brightness * smoothstep(-0.002, 0.004, ray.y);
}

fn backdrop(pixel: vec2f) -> vec3f {
    let ray = ray_at(pixel);
    var light: vec3f;
    if heavens.has_image != 0u {
        light = pictured(ray);
    } else {
        let clouds = clouds_at(pixel);
        let open = 1.0 - clouds.a;
        light = grounded((clear_sky(ray) + beyond_air(ray) * open * open) * open + clouds.rgb, ray);
    }
    return behind_mist(min(light, vec3f(6e4)), ray, 1e5);
}

// A layer of heaped clouds that rays march through, under a thin and high one.

var cloud_noise_out: texture_storage_3d<rgba16float, write>;
// Over a view: the clouds' own light, and the share of the sky that they hide.
var clouds_seen: texture_2d<f32>;
var clouds_seen_out: texture_storage_2d<rgba16float, write>;

// In metres.
const CLOUD_DEPTH = 1300.0;
const CLOUD_FAR = 36000.0;
const WISP_HEIGHT = 7000.0;
// Lost in a metre of the thickest.
const CLOUD_LOSS = 0.022;

fn lattice_chances(cell: vec3i, period: i32) -> vec3f {
    let wrapped = (cell + period) % period;
    return chances(vec2i(wrapped.x + 256 * wrapped.y, wrapped.z + 256 * period)).xyz;
}

// 1 at scattered points, and less with the distance from the nearest.
fn billow(at: vec3f, period: i32) -> f32 {
    let point = at * f32(period);
    var least = 1.0;
    for (var near = 0; near < 27; near++) {
        let cell = vec3i(point) + vec3i(near % 3, near / 3 % 3, near / 9) - 1;
        let offset = vec3f(cell) + lattice_chances(cell, period) - point;
        least = min(least, dot(offset, offset));
    }
    return 1.0 - sqrt(least);
}

// Gradient noise about 0.
fn swell(at: vec3f, period: i32) -> f32 {
    let point = at * f32(period);
    var sum = 0.0;
    for (var corner = 0; corner < 8; corner++) {
        let cell = vec3i(point) + vec3i(corner & 1, (corner >> 1u) & 1, corner >> 2u);
        let offset = point - vec3f(cell);
        let weights = smoothstep(vec3f(0.0), vec3f(1.0), 1.0 - abs(offset));
        sum += dot(lattice_chances(cell, period) * 2.0 - 1.0, offset) * weights.x * weights.y * weights.z;
    }
    return sum;
}

@compute @workgroup_size(4, 4, 4)
fn bake_cloud_noise(@builtin(global_invocation_id) id: vec3u) {
    let at = (vec3f(id) + 0.5) / vec3f(textureDimensions(cloud_noise_out));
    var sum = vec3f(0.0, 0.5, 0.5);
    for (var octave = 0u; octave < 3u; octave++) {
        let weather = swell(vec3f(at.xy, 0.37), 5 << octave);
        sum += vec3f(billow(at, 4 << octave) / 1.75, swell(at, 4 << octave), weather) / f32(1 << octave);
    }
    textureStore(cloud_noise_out, id, vec4f(sum, 0.0));
}

fn noise_at(at: vec3f) -> vec4f {
    return textureSampleLevel(cloud_noise, smooth_repeat, at, 0.0);
}

// Above 0 inside a cloud, and the lower the further outside. Its y is the height over the base.
fn cloud_field(point: vec3f) -> f32 {
    let rise = point.y / CLOUD_DEPTH;
    let bulk = cloud_cover(point.xz) - 0.95 * rise * rise - 0.5 * saturate(1.0 - rise * 12.0);
    if bulk < -0.4 {
        return bulk;
    }
    let heaped = bulk + 1.3 * (noise_at(point * (5.0 / WEATHER_WIDTH)).r - 0.55);
    if heaped < -0.1 {
        return heaped;
    }
    return heaped + 0.45 * (noise_at(point * (23.0 / WEATHER_WIDTH)).r - 0.55);
}

fn cloud_loss(field: f32) -> f32 {
    return CLOUD_LOSS * saturate(field * 5.0);
}

fn cloud_light(point: vec3f, cosine: f32) -> vec3f {
    let count = select(5, 3, heavens.effort < 0.5);
    var depth = 0.0;
    for (var index = 0; index < count; index++) {
        let step = air_step(index, count, 900.0);
        depth += cloud_loss(cloud_field(point + heavens.key * step.x)) * step.y;
    }
    // Light that has been scattered more often gets deeper, and has less of a direction left.
    let lobes = vec3f(scatter_lobe(cosine, 0.75), scatter_lobe(cosine, 0.3), 1.0);
    let direct = dot(lobes * vec3f(0.16, 0.42, 0.42), exp(-depth * vec3f(0.9, 0.3, 0.085)));
    let rise = saturate(point.y / CLOUD_DEPTH);
    let sky = mix(daylight.clear_mean, vec3f(luminance(daylight.clear_mean)), 0.2 + 0.7 * overcast());
    let from_land = daylight.key * saturate(heavens.key.y) * 0.06;
    return daylight.cloud_key * direct + sky * (0.55 + 0.5 * rise) + from_land;
}

fn to_height(ray: vec3f, height: f32) -> f32 {
    return 1e3 * to_shell(PLANET, ray.y, 1e-3 * height);
}

// Far clouds take on the colour of the air before them.
fn hazed(light: vec3f, ray: vec3f, away: f32) -> vec4f {
    let clear = exp(-away * vec3f(3.5e-5, 4e-5, 5e-5) * (1.0 - overcast()));
    return vec4f(mix(clear_sky(ray), light, clear), 1.0);
}

fn heaps(ray: vec3f, drift: vec2f, jitter: f32) -> vec4f {
    let near = to_height(ray, CLOUD_BASE);
    let far = min(to_height(ray, CLOUD_BASE + CLOUD_DEPTH), CLOUD_FAR);
    let stride = (18.0 + 0.0035 * near) / heavens.effort;
    var away = near + jitter * stride;
    var sum = vec4f(0.0);
    for (var index = 0; index < i32(192.0 * heavens.effort) && away < far && sum.a < 0.985; index++) {
        let level = ray.xz * away;
        let height = ray.y * away + dot(level, level) / (2e3 * PLANET) - CLOUD_BASE;
        let point = vec3f(level.x - drift.x, height, level.y - drift.y);
        let field = cloud_field(point);
        if field > 0.0 {
            let hidden = (1.0 - sum.a) * (1.0 - exp(-cloud_loss(field) * stride));
            sum += hazed(cloud_light(point, dot(ray, heavens.key)), ray, away) * hidden;
        }
        away += stride * (1.0 + floor(4.0 * saturate(-field - 0.15)));
    }
    return sum / max(sum.a, 0.985) * (1.0 - smoothstep(0.55 * CLOUD_FAR, CLOUD_FAR, near));
}

fn wisps(ray: vec3f, drift: vec2f) -> vec4f {
    let away = to_height(ray, WISP_HEIGHT);
    let at = (ray.xz * away / 3.0 - drift) / WEATHER_WIDTH;
    let broad = noise_at(vec3f(at, 0.3)).g;
    let bent = vec2f(at.x + at.y, 5.0 * (at.x - at.y)) + 0.22 * broad;
    let streaks = 0.65 * noise_at(vec3f(bent, 0.6)).g + 0.35 * noise_at(vec3f(bent * 4.0, 0.1)).g;
    let thick = smoothstep(0.42, 0.85, broad) * smoothstep(0.3, 0.8, streaks);
    let hidden = thick * min(heavens.clouds * 2.0, 0.6) * smoothstep(0.02, 0.2, ray.y);
    let lobe = 0.55 + 0.2 * scatter_lobe(dot(ray, heavens.key), 0.6);
    return vec4f(cloud_key(7.0) * lobe + clear_sky(ray), 1.0) * hidden;
}

fn clouds_along(ray: vec3f, drift: vec2f, jitter: f32) -> vec4f {
    if heavens.clouds <= 0.0 {
        return vec4f(0.0);
    }
    // Past the marched clouds, a closed sky goes on as a grey sheet.
    let grey = luminance(daylight.clear_mean * 0.6 + daylight.cloud_key * 0.15);
    var behind = vec4f(vec3f(0.95, 1.0, 1.08) * grey, 1.0) * overcast();
    if ray.y <= 0.0 {
        return behind;
    }
    behind += wisps(ray, drift) * (1.0 - behind.a);
    let low = heaps(ray, drift, jitter);
    return low + behind * (1.0 - low.a);
}

@compute @workgroup_size(8, 8)
fn see_clouds(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(clouds_seen_out));
    if all(vec2f(id.xy) < size) {
        let ray = ray_at((vec2f(id.xy) + 0.5) / size * view.size);
        // Each block of two by two has all four offsets, and `clouds_at` averages such a block.
        let jitter = (f32(((id.x ^ id.y) & 1u) * 2u + (id.y & 1u)) + 0.5) / 4.0;
        textureStore(clouds_seen_out, id.xy, clouds_along(ray, heavens.drift, jitter));
    }
}

fn clouds_at(pixel: vec2f) -> vec4f {
    let half = 0.5 / vec2f(textureDimensions(clouds_seen));
    var sum = vec4f(0.0);
    for (var tap = 0; tap < 4; tap++) {
        let at = pixel / view.size + half * vec2f(vec2i(tap & 1, tap >> 1u) * 2 - 1);
        sum += textureSampleLevel(clouds_seen, smooth_clamp, at, 0.0);
    }
    return sum / 4.0;
}

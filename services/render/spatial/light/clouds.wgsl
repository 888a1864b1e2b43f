// A layer of heaped clouds that rays march through, under a thin and high one.

// Over a view: the clouds' own light, and the share of the sky that they hide.
var clouds_seen: texture_2d<f32>;
var clouds_seen_out: texture_storage_2d<rgba16float, write>;

// In metres.
const CLOUD_DEPTH = 1300.0;
const CLOUD_FAR = 36000.0;
const WISP_HEIGHT = 7000.0;
// Lost in a metre of the thickest.
const CLOUD_LOSS = 0.022;

fn noise_at(at: vec3f) -> vec4f {
    return textureSampleLevel(cloud_noise, smooth_repeat, at, 0.0);
}

// Above 0 inside a cloud, and the lower the further outside. Its y is the height over the base.
fn cloud_field(point: vec3f) -> f32 {
    let rise = point.y / CLOUD_DEPTH;
    let bulk = cloud_cover(point.xz) - 0.95 * rise * rise - 0.5 * saturate(1.0 - rise * 12.0);
    if bulk < -0.3 {
        return bulk;
    }
    let at = point / WEATHER_WIDTH;
    var field = bulk + min(bulk, 0.0) + 1.3 * (noise_at(5.0 * at).r - 0.55);
    if field > -0.15 {
        field += 0.5 * (noise_at(19.0 * at).r - 0.55);
    }
    if abs(field) < 0.15 && heavens.effort >= 1.0 {
        field += 0.2 * (noise_at(67.0 * at).r - 0.55);
    }
    return field;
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
    let direct = dot(lobes * vec3f(0.16, 0.42, 0.4), exp(-depth * vec3f(0.9, 0.3, 0.085)));
    // The side toward the sun throws much of the light straight back, and its folds get none.
    let returned = 0.75 * saturate(0.6 - 0.6 * cosine) * exp(-depth * 1.4);
    let rise = saturate(point.y / CLOUD_DEPTH);
    let grey = vec3f(luminance(daylight.clear_mean));
    let sky = mix(daylight.clear_mean, grey, 0.2 + 0.7 * overcast());
    let from_land = daylight.key * saturate(heavens.key.y) * 0.06;
    return daylight.cloud_key * (direct + returned) + sky * (0.5 + 0.4 * rise) + from_land;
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
    for (var left = i32(192.0 * heavens.effort); left > 0 && away < far && sum.a < 0.985; left--) {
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
    let fibres = 0.6 * noise_at(vec3f(bent * 4.0, 0.1)).g + 0.4 * noise_at(vec3f(at * 17.0, 0.8)).g;
    let streaks = 0.65 * noise_at(vec3f(bent, 0.6)).g + 0.35 * fibres;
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

var<workgroup> sky_shows: atomic<u32>;

// Whether a sample shows the sky, among one thread's share of the pixels that its group's texels
// are blurred into.
fn finds_sky(group: vec2u, thread: u32, pixels_each: vec2f) -> bool {
    let first = vec2i(floor((vec2f(8u * group) - 1.0) * pixels_each));
    let count = vec2i(ceil(10.0 * pixels_each)) + 1;
    var least = 1.0;
    for (var index = i32(thread); index < count.x * count.y; index += 64) {
        let pixel = first + vec2i(index % count.x, index / count.x);
        for (var sample = 0; sample < SAMPLES; sample++) {
            least = min(least, depth_at(clamp(pixel, vec2i(0), vec2i(view.size) - 1), sample));
        }
    }
    return least <= 0.0;
}

@compute @workgroup_size(8, 8)
fn see_clouds(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let size = vec2f(textureDimensions(clouds_seen_out));
    if finds_sky(id.xy / 8u, thread, view.size / size) {
        atomicStore(&sky_shows, 1u);
    }
    workgroupBarrier();
    if atomicLoad(&sky_shows) != 0u && all(vec2f(id.xy) < size) {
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

// The shape of the surface, and the light that it gathers on the bed.

// Each pair is shorter than the last, from 5 metres down to 7 centimetres.
const WAVE_PAIRS = 12;
const WAVE_NUMBER_FIRST = 1.25;
const WAVE_RATIO = 1.2;
const GRAVITY = 9.81;

struct Ripples {
    // The rise for each metre along x and z.
    slope: vec2f,
    // The spread of the slopes that are too fine for this pixel.
    blur: f32,
}

// From 0 in a slick to 1 under a gust.
fn ruffling(place: vec2f, blur_metres: f32) -> f32 {
    let drift = vec2f(sin(TAU * cycle(0.004)), cos(TAU * cycle(0.003)));
    let wide = smooth_noise(place * vec2f(0.017, 0.023) + drift);
    let narrow = smooth_noise(place * vec2f(0.09, 0.07) + 2.5 * wide.yz - 3.0 * drift).x;
    let field = mix(wide.x, narrow, 0.35 * saturate(2.0 - blur_metres / 8.0));
    let found = smoothstep(0.42, 0.72, field + 0.25 * (frame.wind.z - 0.5));
    return mix(found, 0.4, saturate(blur_metres / 40.0 - 0.5));
}

// `right` and `down` are the steps over the water to the next pixels.
//
// Each wave has its own fixed heading, and the wind only chooses among them, so a turning wind does
// not spin the lake. Noise bends and breaks the crests, so that nothing repeats.
fn ripples_at(place: vec2f, right: vec2f, down: vec2f, strength: f32) -> Ripples {
    let wind = frame.wind.z;
    let gust = ruffling(place, max(length(right), length(down)));
    let swell = strength * (0.003 + 0.014 * pow(wind + 1e-6, 1.2));
    let chop = strength * (0.0015 + sqrt(wind) * (0.006 + 0.034 * gust));
    var slope = vec2f(0.0);
    var lost = 0.0;
    var number = WAVE_NUMBER_FIRST;
    for (var pair = 0; pair < WAVE_PAIRS; pair++) {
        let steepness = mix(swell, chop, smoothstep(2.0, 8.0, f32(pair)));
        var noise = vec4f(0.5);
        if number * length(right) < PI {
            noise = smooth_noise(place * number * 0.085 + f32(pair) * 17.3);
        }
        for (var half = 0; half < 2; half++) {
            let angle = f32(2 * pair + half) * 2.39996;
            let along = vec2f(sin(angle), cos(angle));
            let with_wind = dot(along, frame.wind.xy);
            let size = steepness * (0.55 + 0.9 * max(with_wind, 0.0) * with_wind);
            let stride = number * length(vec2f(dot(along, right), dot(along, down)));
            let kept = 1.0 - smoothstep(0.9, 2.6, max(stride, 0.3 * number * length(down)));
            let travel = cycle(0.7 * sqrt(GRAVITY * number) / TAU);
            let phase = number * dot(along, place) + TAU * (1.1 * noise.x - travel);
            slope += along * (size * kept * 2.0 * noise.y * cos(phase));
            lost += 0.5 * size * size * (1.0 - kept * kept);
            noise = noise.zwxy;
            number *= WAVE_RATIO;
        }
    }
    return Ripples(slope, sqrt(lost));
}

// Bright along the borders of cells that wander about.
fn caustic_net(point: vec2f, blur: f32) -> f32 {
    let cell = vec2i(floor(point));
    var nearest = vec2f(9.0);
    for (var each = 0; each < 9; each++) {
        let step = vec2i(each % 3, each / 3) - 1;
        let turn = TAU * (chances(cell + step).xy + vec2f(cycle(0.23), cycle(0.31)));
        let away = length(vec2f(step) + 0.5 + 0.38 * sin(turn) - fract(point));
        nearest = vec2f(min(nearest.x, away), min(nearest.y, max(nearest.x, away)));
    }
    let width = 0.09 + blur;
    return exp((nearest.x - nearest.y) / width) * 0.27 / width * (0.4 + 1.2 * nearest.x);
}

// What the light on a bed is multiplied by. It is 1 on average.
fn caustics(body: WaterBody, bed: vec3f) -> f32 {
    let depth = body.center.y - bed.y;
    let blur = 2.6 * distance(bed, view.eye) / view.focal;
    var amount = smoothstep(0.0, 0.35, depth) * exp(-0.25 * depth) * saturate(1.5 - 5.0 * blur);
    amount *= saturate(body.ripples * (0.5 + frame.wind.z)) * saturate(3.0 * key_direction().y);
    if amount < 0.01 {
        return 1.0;
    }
    let direct = luminance(key_light()) * key_direction().y;
    amount *= direct / (direct + luminance(ambient_light(UP)) + 1e-9);
    amount *= sun_shadow_tap(bed + 0.05 * UP) * land_shadow(bed) * cloud_shadow(bed);
    let place = 2.6 * (bed.xz + 0.75 * depth * key_direction().xz);
    let bent = place + 0.8 * smooth_noise(place * 1.1 + sin(TAU * cycle(0.13))).xy;
    return 1.0 + 0.6 * amount * (caustic_net(bent, blur + 0.03 * depth) - 0.8);
}

// The share of the surface that is white, where it is so deep.
fn foam_at(place: vec2f, depth: f32, blur_metres: f32, strength: f32) -> f32 {
    let reach = 0.05 + 0.1 * frame.wind.z;
    if depth > reach {
        return 0.0;
    }
    let patches = smooth_noise(place * 0.6);
    let lap = 0.45 + 0.25 * sin(TAU * (cycle(0.21) + 1.5 * patches.x));
    let line = saturate(1.0 - abs(depth / reach - lap) * 3.5);
    let fine = 0.5 * (smooth_noise(place * 31.0).x + smooth_noise(place.yx * 11.0).y);
    let froth = smoothstep(0.5, 0.9, fine * 0.8 + 0.4 * line * patches.y + 0.1 * line);
    let seen = mix(froth, 0.3 * patches.y, saturate(blur_metres * 25.0));
    return seen * line * saturate(strength * (0.15 + 0.7 * frame.wind.z));
}

// Finds what hides the sky from every other pixel, and then smooths that within each surface.

// How open each is, and how far away.
var horizons: texture_2d<f32>;
var horizons_out: texture_storage_2d<rgba16float, write>;
var occlusions_out: texture_storage_2d<rgba8unorm, write>;

const TAPS = 12;
const GOLDEN_ANGLE = 2.39996;
// In metres, close to. It grows with distance, so that far trees shade each other too.
const REACH = 0.7;

fn seen_from_eye(pixel: vec2i) -> vec3f {
    return position_at(vec2f(pixel) + 0.5, max(depth_at(pixel, 0), 1e-6)) - view.eye;
}

@compute @workgroup_size(8, 8)
fn search_horizons(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy) * 2;
    let last = vec2i(view.size) - 1;
    if any(pixel > last) {
        return;
    }
    let here = seen_from_eye(pixel);
    let away = length(here);
    var hidden = 0.0;
    if depth_at(pixel, 0) > 0.0 {
        let normal = normal_in(words_at(pixel, 0));
        let radius = min((REACH + 0.02 * away) * view.focal / away, 0.12 * view.size.y);
        let reach = radius * away / view.focal;
        // Each pixel of four by four has its own turn, and the smoothing covers just as many.
        let turn = f32((id.x & 3u) * 4u + ((id.y + id.x) & 3u)) / 16.0;
        for (var tap = 0; tap < TAPS; tap++) {
            let angle = f32(tap) * GOLDEN_ANGLE + TAU * turn;
            let out = 1.5 + radius * (f32(tap) + fract(turn * 5.0)) / f32(TAPS);
            let there = pixel + vec2i(round(vec2f(cos(angle), sin(angle)) * out));
            let step = seen_from_eye(clamp(there, vec2i(0), last)) - here;
            let apart = length(step) + 1e-4 * away;
            let rise = dot(step, normal) / apart;
            hidden += saturate(rise - 0.15) * saturate(2.0 - apart / reach);
        }
    }
    let open = saturate(1.0 - 1.9 * hidden / f32(TAPS));
    textureStore(horizons_out, id.xy, vec4f(open, min(away, 6e4), 0.0, 0.0));
}

@compute @workgroup_size(8, 8)
fn smooth_horizons(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2f(id.xy) >= view.size) {
        return;
    }
    let away = min(length(seen_from_eye(vec2i(id.xy))), 6e4);
    let last = vec2i(textureDimensions(horizons)) - 1;
    var sum = vec2f(1e-3);
    for (var tap = 0; tap < 16; tap++) {
        let at = (vec2i(id.xy) + 1) / 2 + vec2i(tap & 3, tap >> 2u) - 2;
        let found = textureLoad(horizons, clamp(at, vec2i(0), last), 0).xy;
        sum += vec2f(found.x, 1.0) * saturate(1.0 - abs(found.y - away) / (0.08 * away));
    }
    textureStore(occlusions_out, id.xy, vec4f(sum.x / sum.y));
}

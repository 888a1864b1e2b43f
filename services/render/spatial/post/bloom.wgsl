// Smaller copies of the light, and their blurred sum.

var source: texture_2d<f32>;
var second: texture_2d<f32>;
var third: texture_2d<f32>;
var fourth: texture_2d<f32>;
var copy: texture_storage_2d<rgba16float, write>;

// One glint of the sun would otherwise flash across the picture as it came and went.
const BRIGHTEST = 48.0;

fn tamed(light: vec4f) -> vec4f {
    let seen = select(vec3f(0.0), max(light.rgb, vec3f(0.0)), is_finite(light.rgb));
    return vec4f(seen / max(1.0, luminance(seen) / BRIGHTEST) * (1.0 - light.a), light.a);
}

// A bell of nine taps, `step` apart.
fn blurred(image: texture_2d<f32>, at: vec2f, step: vec2f, tames: bool) -> vec4f {
    var sum = vec4f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(f32(tap % 3 - 1), f32(tap / 3 - 1));
        let found = textureSampleLevel(image, smooth_clamp, at + offset * step, 0.0);
        let weights = 2.0 - abs(offset);
        sum += select(found, tamed(found), tames) * weights.x * weights.y;
    }
    return sum / 16.0;
}

@compute @workgroup_size(8, 8)
fn shrink(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(copy));
    if all(vec2f(id.xy) < size) {
        textureStore(copy, id.xy, blurred(source, (vec2f(id.xy) + 0.5) / size, 0.55 / size, TAMES));
    }
}

fn widened(image: texture_2d<f32>, at: vec2f) -> vec4f {
    return blurred(image, at, 0.8 / vec2f(textureDimensions(image)), false);
}

@compute @workgroup_size(8, 8)
fn spread(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(copy));
    if all(vec2f(id.xy) < size) {
        let at = (vec2f(id.xy) + 0.5) / size;
        let near = widened(source, at) + widened(second, at);
        textureStore(copy, id.xy, (near + widened(third, at) + widened(fourth, at)) / 4.0);
    }
}

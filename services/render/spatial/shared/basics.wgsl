// Colours, turns and chance.

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

fn from_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color < vec3f(0.04045));
}

fn to_srgb(color: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(color, vec3f(0.0)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, color * 12.92, color < vec3f(0.0031308));
}

// From 0xRRGGBBAA.
fn linear_color(color: u32) -> vec4f {
    let channels = unpack4x8unorm(color).wzyx;
    return vec4f(from_srgb(channels.rgb), channels.a);
}

// Of a `Transform`'s yaw, pitch and roll.
fn turn_of(angles: vec3f) -> mat3x3f {
    let c = cos(angles);
    let s = sin(angles);
    let left = vec3f(c.x, 0.0, -s.x);
    let up = vec3f(-s.x * s.y, c.y, -c.x * s.y);
    return mat3x3f(left * c.z + up * s.z, up * c.z - left * s.z, vec3f(s.x * c.y, s.y, c.x * c.y));
}

// By the bits, since a shader compiler may assume that no float is NaN.
fn is_finite(value: vec3f) -> bool {
    return all((bitcast<vec3u>(value) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

fn scrambled(word: u32) -> u32 {
    var bits = (word ^ (word >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// Four numbers from 0 to 1 for each cell.
fn chances(cell: vec2i) -> vec4f {
    return unpack4x8unorm(scrambled(bitcast<u32>(cell.x) + scrambled(bitcast<u32>(cell.y) + 1u)));
}

// Four smooth fields from 0 to 1, with features a unit wide.
fn smooth_noise(point: vec2f) -> vec4f {
    let cell = vec2i(floor(point));
    let t = smoothstep(vec2f(0.0), vec2f(1.0), fract(point));
    let near = mix(chances(cell), chances(cell + vec2i(1, 0)), t.x);
    return mix(near, mix(chances(cell + vec2i(0, 1)), chances(cell + 1), t.x), t.y);
}

// The push of the wind in x and z. Gusts travel across the land, and its mean is near the strength.
fn wind_at(place: vec2f) -> vec2f {
    let along = dot(place, frame.wind.xy);
    let across = dot(place, vec2f(frame.wind.y, -frame.wind.x));
    let bent = along + 6.0 * sin(across * 0.07);
    let gust = sin(bent * 0.11 - TAU * cycle(0.11)) + 0.5 * sin(bent * 0.37 - TAU * cycle(0.29));
    return frame.wind.xy * frame.wind.z * (1.0 + 0.5 * gust);
}

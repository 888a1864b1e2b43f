// What points and pixels share.

@group(1) @binding(2) var<storage, read> colors: array<u32>;

// Premultiplied. `channels` is 0 for 0xRRGGBBAA, or else the number of floats to a colour.
fn color_at(index: u32, channels: u32) -> vec4f {
    if channels == 0u {
        return premultiplied(colors[index]);
    }
    let first = index * channels;
    var straight = vec4f(vec3f(channel(first)), 1.0);
    if channels > 1u {
        straight = vec4f(straight.r, channel(first + 1u), channel(first + 2u), 1.0);
    }
    if channels > 3u {
        straight.a = channel(first + 3u);
    }
    return vec4f(straight.rgb * straight.a, straight.a);
}

// NaN is 0. It is told by its bits, since a shader compiler may assume that there is none.
fn channel(index: u32) -> f32 {
    let word = colors[index];
    return select(saturate(bitcast<f32>(word)), 0.0, (word & 0x7fffffffu) > 0x7f800000u);
}

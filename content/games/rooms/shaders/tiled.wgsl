// Repeats the image from its top left corner: params.x times across, and params.y times down.
fn shade(in: Fragment) -> vec4f {
    return sample(fract(in.uv * in.params.xy)) * in.color;
}

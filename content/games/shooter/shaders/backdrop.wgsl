// params: how often the image repeats across, the widths of it that pass in a second, and when it
// fades in or out, with 1 for in and -1 for out.
fn shade(in: Fragment) -> vec4f {
    let ink = sample(vec2f(fract(in.uv.x * in.params.x + fract(in.seconds * in.params.y)), in.uv.y));
    let faded = saturate((in.seconds - in.params.z) / 1.5);
    return vec4f(ink.rgb, ink.a * select(1.0 - faded, faded, in.params.w > 0.0));
}

// params: how often the image repeats across and down, how fast it flows, and when it was last hit.
fn shade(in: Fragment) -> vec4f {
    let flow = vec2f(0.0, in.seconds * in.params.z);
    let ink = sample(fract(in.uv * in.params.xy + flow)) * in.color;
    let flash = saturate(1.0 - abs(in.seconds - in.params.w) / 0.1);
    // A boss is hit all the time, so what is large flashes less.
    return vec4f(mix(ink.rgb, vec3f(1.0), flash * min(1.0, 30.0 / in.size.x)), ink.a);
}

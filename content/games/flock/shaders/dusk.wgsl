// The sky, a low sun and three ridges, over a lake that mirrors them.
const SHORE = 0.87;

fn scenery(at: vec2f, seconds: f32) -> vec3f {
    var color = mix(vec3f(0.33, 0.38, 0.62), vec3f(0.86, 0.58, 0.62), smoothstep(-0.1, 0.55, at.y));
    color = mix(color, vec3f(1.0, 0.76, 0.48), smoothstep(0.4, 0.85, at.y));
    let drift = 1.3 * sin(at.x * 2.1 + seconds * 0.03);
    let cloud = sin(at.y * 31.0 + drift) * sin(at.x * 2.9 + at.y * 11.0);
    color = mix(color, vec3f(1.0, 0.8, 0.72), 0.16 * smoothstep(0.2, 1.0, cloud) * (at.y + 0.3));
    let sun = distance(at, vec2f(1.2, 0.755));
    color += vec3f(0.3, 0.22, 0.1) * exp(-5.0 * sun);
    color = mix(vec3f(1.25, 1.25, 0.88), color, smoothstep(0.05, 0.053, sun));
    for (var near = 0.0; near < 3.0; near += 1.0) {
        let x = at.x * (2.6 + near) + near * 2.4 + 4.6;
        let top = 0.775 + near * 0.035 + (0.03 - near * 0.009) * (sin(x) + 0.4 * sin(x * 2.7));
        let ridge = mix(vec3f(0.72, 0.47, 0.52), vec3f(0.24, 0.17, 0.31), near / 2.0);
        color = mix(color, ridge, smoothstep(0.0, 0.002, at.y - top));
    }
    return color;
}

fn shade(in: Fragment) -> vec4f {
    let at = in.world / 720.0;
    let depth = max(at.y - SHORE, 0.0);
    let ripple = 0.1 * depth * sin(9.0 / (depth + 0.06) + in.seconds * 1.5);
    let color = scenery(vec2f(at.x + ripple, at.y - 2.6 * depth), in.seconds);
    return vec4f(color * select(vec3f(1.0), vec3f(0.82, 0.68, 0.66), depth > 0.0), 1.0);
}

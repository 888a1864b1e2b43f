// The shadows of scattered leaves. They lie many deep, and are soft anyway, so each cascade has
// them in a coarser square of its own, in one of the four quarters of an atlas.

// Of each cascade's square, in texels. It is 0 where there is none.
var<uniform> leaf_sides: vec4f;
var leaf_atlas: texture_depth_2d;

// `step` is in its texels, from a point along the light's axes.
fn leaf_tap(index: u32, point: vec3f, step: vec3f) -> f32 {
    let cascade = shadow_cascades.each[index];
    let half = 0.5 * leaf_sides[index];
    if half == 0.0 {
        return 1.0;
    }
    let at = (point - cascade.origin) * (half / cascade.radius) + step;
    let corner = 0.5 * vec2f(vec2u(index & 1u, index >> 1u));
    let within = (half + vec2f(at.x, -at.y)) / vec2f(textureDimensions(leaf_atlas));
    let depth = at.z / (half * DEPTH_RADII);
    return textureSampleCompareLevel(leaf_atlas, shadow_compare, corner + within, depth);
}

fn leaf_light(index: u32, point: vec3f, facing: vec3f) -> f32 {
    var sum = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let aside = vec2f(vec2u(tap & 1u, tap >> 1u)) - 0.5;
        sum += leaf_tap(index, point, facing + vec3f(aside, 0.7));
    }
    return 0.25 * sum;
}

// Draws the blades. Their light is worked out as for any other surface.

const CURVED = 0u;
const FLOWER = 1u;
const STRAIGHT = 2u;
// The blades in an instance. A GPU fills its lanes badly with instances of a few vertices.
const BUNCH = 64u;

struct Blade {
    root: vec3f,
    // The square root of its colour, and how near it is.
    color: u32,
    // From root to tip in x and z, and in y; half its width in x and z; its normal.
    // A flower has the way that it looks in place of the first two, and a radius for a width.
    form: vec4u,
}

struct BladePoint {
    @builtin(position) clip: vec4f,
    // With the occlusion. At the centroid, or a thin blade's would be taken from far outside it.
    @location(0) @interpolate(perspective, centroid) albedo: vec4f,
    // All else, as `words_of` has it, so that the fragments have little to work out.
    @location(1) @interpolate(flat) words: vec2u,
}

var<storage> blades: array<Blade>;
var<storage> blade_counts: array<u32, 3>;

// `vertex` is shape << 10 | blade << 4 | corner. A blade's corners go up in pairs to its tip at 6.
@vertex
fn blade_vertex(
    @builtin(vertex_index) vertex: u32,
    @builtin(instance_index) instance: u32,
) -> BladePoint {
    let shape = vertex >> 10u;
    let number = instance * BUNCH + (vertex >> 4u) % BUNCH;
    if number >= blade_counts[shape] {
        return BladePoint(vec4f(0.0, 0.0, -1.0, 1.0), vec4f(0.0), vec2u(0u));
    }
    let blade = blades[meadow.starts[shape] + number];
    let corner = vertex & 15u;
    let tip = vec3f(unpack2x16float(blade.form.x), unpack2x16float(blade.form.y).x).xzy;
    let across = vec3f(unpack2x16float(blade.form.z), 0.0).xzy;
    let color = unpack4x8unorm(blade.color);
    var albedo = vec4f(color.rgb * color.rgb, 1.0);
    var offset = vec3f(0.0);
    if shape != FLOWER {
        let up = sqrt(f32(corner / 2u) / 3.0) * (0.7 + 0.05 * f32(corner & 6u));
        let taper = select(1.0 - up * up * up, 1.3, corner < 2u && shape == STRAIGHT);
        let side = (f32(corner & 1u) * 2.0 - 1.0) * taper;
        offset = tip * vec3f(up * up, up * (1.35 - 0.35 * up * up), up * up) + across * side;
        // Deep in the grass it is dark, and the tips are paler.
        let depth = mix(vec4f(0.38, 0.46, 0.4, 0.5), vec4f(1.6, 1.5, 1.35, 1.0), up);
        albedo *= mix(vec4f(1.0), depth, color.a);
    } else if corner < 12u {
        let right = cross(tip, across);
        let way = heading(f32(corner) / 12.0) * select(1.15, 0.7, (corner & 1u) == 0u);
        offset = right * way.x + cross(tip, right) * way.y + tip * 0.3 * length(across);
    } else {
        albedo = vec4f(mix(albedo.rgb, vec3f(0.7, 0.35, 0.0), 0.9), 0.7);
    }
    let normal = unpack4x8snorm(blade.form.w).xyz;
    var surface = plain_surface(vec3f(0.0), normal, mix(1.0, 0.78, color.a));
    surface.occlusion = 0.0;
    surface.translucency = MEADOW_TRANSLUCENCY;
    return BladePoint(clip_of(blade.root + offset), albedo, words_of(surface));
}

@fragment
fn blade_fragment(point: BladePoint) -> Packed {
    let color = color_word(point.albedo.rgb, point.albedo.a);
    return Packed(halves_of(point.words | vec2u(color, 0u)), vec4f(0.0));
}

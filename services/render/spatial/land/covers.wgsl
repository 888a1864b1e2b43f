// The covers, and how much of each there is at a place.

// As the component, with its images' colours multiplied by `gain`, which makes `mean` on average.
struct Cover {
    gain: vec3f,
    roughness: f32,
    mean: vec3f,
    grass: f32,
    // The colour of the blades that grow on it.
    blades: vec3f,
    tile: f32,
    low: f32,
    high: f32,
    slope_min: f32,
    slope_max: f32,
    shore: f32,
    coverage: f32,
    // Metres across a patch.
    patch_width: f32,
    // Its layer of `paints`, or -1.
    paint: i32,
}

struct Palette {
    covers: array<Cover, 8>,
    count: u32,
}

var<uniform> palette: Palette;
// The shares of covers 0 to 3 and 4 to 7, laid out by `ground_uv`.
var first_shares: texture_2d<f32>;
var last_shares: texture_2d<f32>;

// Light and dark stretches of land, and on grass lush and dry ones.
fn tinted(color: vec3f, shape: vec4f, grass: f32) -> vec3f {
    let dryness = shape.w * mix(vec3f(0.12, 0.03, -0.08), vec3f(0.6, 0.12, 0.0), grass);
    return color * (1.0 + dryness) * (1.0 + 0.6 * shape.z);
}

const MEADOW_TRANSLUCENCY = 0.6;

// Blades stand up into a low sun, so a meadow is brighter than level ground would be. The ground
// and the blades both lean their normals to the light for that, and so match where the blades end.
fn meadow_normal(upright: vec3f, grass: f32) -> vec3f {
    return normalize(upright + vec3f(terrain.sun.x, 0.0, terrain.sun.z) * 0.35 * grass);
}

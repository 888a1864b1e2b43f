// The terrain, for whatever stands on it or is shaded by it. With none, the ground is level at 0,
// open to the sky and in full sun.

struct TerrainForm {
    // Along a side. With no terrain, `cells` is 0.
    size: f32,
    cells: f32,
    // Of all that is drawn, the surroundings included. `span` is from there to the highest.
    lowest: f32,
    span: f32,
    // The way to the light that `ground_shade` was baked for, and whether there is one.
    sun: vec3f,
    has_shade: u32,
}

// The width of the surroundings, in the terrain's.
const GROUND_SIDES = 4.0;

var<uniform> terrain: TerrainForm;
var ground_heights: Exact;
var ground_surroundings: Exact;
// These are laid out by `ground_uv`. First the normal's x and z, then two of tint.
var ground_shapes: texture_2d<f32>;
// The height as a share of `span`, and the openness.
var ground_outline: texture_2d<f32>;
// The top of the land's shadow likewise, and how far off its caster is, in the terrain's sides.
var ground_shade: texture_2d<f32>;

// The terrain takes the middle half of a map each way, and its surroundings the rest.
fn ground_uv(xz: vec2f) -> vec2f {
    let place = xz / terrain.size;
    return 0.5 + place / 6.0 + clamp(place, vec2f(-0.5), vec2f(0.5)) / 3.0;
}

// On the triangles of a grid, at a place that is counted in cells from its first corner.
fn ground_facet(grid: Exact, place: vec2f) -> f32 {
    let last = vec2f(textureDimensions(grid) - 1u);
    let inside = clamp(place, vec2f(0.0), last);
    let cell = vec2i(min(inside, last - 1.0));
    let share = inside - vec2f(cell);
    let start = textureLoad(grid, cell, 0).r;
    let corner = textureLoad(grid, cell + select(vec2i(0, 1), vec2i(1, 0), share.x >= share.y), 0).r;
    let end = textureLoad(grid, cell + 1, 0).r;
    return start + (corner - start) * max(share.x, share.y) + (end - corner) * min(share.x, share.y);
}

fn ground_beyond(sides: vec2f) -> f32 {
    let count = f32(textureDimensions(ground_surroundings).x - 1u);
    return ground_facet(ground_surroundings, (sides / GROUND_SIDES + 0.5) * count);
}

// Within the terrain's square, this is `Ground.height_at`.
fn ground_height(xz: vec2f) -> f32 {
    let place = xz / terrain.size;
    if any(abs(place) > vec2f(0.5)) {
        return ground_beyond(place);
    }
    return ground_facet(ground_heights, (place + 0.5) * terrain.cells);
}

fn ground_normal_of(shape: vec4f) -> vec3f {
    return vec3f(shape.x, sqrt(max(1.0 - dot(shape.xy, shape.xy), 1e-4)), shape.y);
}

fn ground_normal(xz: vec2f) -> vec3f {
    return ground_normal_of(textureSampleLevel(ground_shapes, smooth_clamp, ground_uv(xz), 0.0));
}

// The share of the sky that the land around leaves to the ground here.
fn ground_openness(xz: vec2f) -> f32 {
    let found = textureSampleLevel(ground_outline, smooth_clamp, ground_uv(xz), 0.0).y;
    return select(1.0, found, terrain.cells > 0.0);
}

// The share of the sun or the moon that the land does not hide from a point, at any height.
fn land_shadow(position: vec3f) -> f32 {
    let shade = textureSampleLevel(ground_shade, smooth_clamp, ground_uv(position.xz), 0.0);
    let blur = (shade.y * 0.012 + 0.0004) * terrain.size;
    // Distant ground is drawn with few triangles, which would else dip into their own shadow.
    let lift = 0.5 * blur + 0.005 * distance(position.xz, frame.eye.xz);
    let above = position.y + lift - terrain.lowest - shade.x * terrain.span;
    return select(1.0, smoothstep(-blur, blur, above), terrain.has_shade != 0u);
}

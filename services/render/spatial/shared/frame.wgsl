// What every shader may ask about the picture and its views.

const PI = 3.14159265;
const TAU = 6.28318531;

const MAIN = 0u;
const MIRROR = 1u;
const FIRST_CASCADE = 2u;
const VIEWS_MAX = 6u;

// Floats that are only loaded, and so need not be of a format that can be filtered.
alias Exact = texture_2d<f32>;

struct Frame {
    // The camera's place. Levels of detail go by it in every view, so that shadows match.
    eye: vec3f,
    // Of play. It goes back to 0 each hour: see `cycle`.
    seconds: f32,
    // Its direction in x and z, and its strength.
    wind: vec3f,
    // A bit for each view.
    views_on: u32,
    // How far back towards the frame before, from 0 to 1, and how many ticks back that frame is.
    lag: f32,
    ticks: f32,
    // Multiplies the distances at which things get coarser.
    detail: f32,
}

// Its 256 bytes let each be bound alone.
struct View {
    // Depth is 1 at the nearest, and 0 where nothing was drawn.
    to_clip: mat4x4f,
    from_clip: mat4x4f,
    planes: array<vec4f, 6>,
    eye: vec3f,
    index: u32,
    size: vec2f,
    // The pixels that a metre covers, from a metre away or in a cascade.
    focal: f32,
}

var<uniform> frame: Frame;
// The one being drawn or lit.
var<uniform> view: View;
var<uniform> views: array<View, VIEWS_MAX>;
var smooth_clamp: sampler;
var smooth_repeat: sampler;
var nearest_clamp: sampler;

fn is_view_on(index: u32) -> bool {
    return ((frame.views_on >> index) & 1u) != 0u;
}

fn sphere_shows(index: u32, center: vec3f, radius: f32) -> bool {
    var least = 0.0;
    for (var side = 0; side < 6; side++) {
        least = min(least, dot(views[index].planes[side], vec4f(center, 1.0)) + radius);
    }
    return is_view_on(index) && least >= 0.0;
}

fn box_shows(index: u32, low: vec3f, high: vec3f) -> bool {
    var least = 0.0;
    for (var side = 0; side < 6; side++) {
        let plane = views[index].planes[side];
        least = min(least, dot(plane, vec4f(select(low, high, plane.xyz > vec3f(0.0)), 1.0)));
    }
    return is_view_on(index) && least >= 0.0;
}

fn clip_of(position: vec3f) -> vec4f {
    return view.to_clip * vec4f(position, 1.0);
}

// Pixel centres are at halves.
fn unprojected(pixel: vec2f, depth: f32) -> vec4f {
    return view.from_clip * vec4f((pixel / view.size * 2.0 - 1.0) * vec2f(1.0, -1.0), depth, 1.0);
}

fn position_at(pixel: vec2f, depth: f32) -> vec3f {
    let point = unprojected(pixel, depth);
    return point.xyz / point.w;
}

// From the eye through that pixel.
fn ray_at(pixel: vec2f) -> vec3f {
    let point = unprojected(pixel, 0.0);
    return normalize(point.xyz - view.eye * point.w);
}

// From 0 to 1, about so many times a second, with no jump when `frame.seconds` starts again.
fn cycle(rate: f32) -> f32 {
    return fract(frame.seconds * (round(rate * 3600.0) / 3600.0));
}

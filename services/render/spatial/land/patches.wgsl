// Chooses patches, and places their vertices.
//
// A patch of level n has quads of 2^n cells. It gives way to its four children within `reach` of
// its own widths from the eye, and as it nears the distance at which its parent takes over, its odd
// vertices slide onto their even neighbours. So it is its parent by then, with no crack or pop.
// Places are in cells from the origin, which are whole numbers and so agree exactly.

const QUADS = 16u;
const PATCHES_MAX = 16384u;
// The share of a level's distance at which the slide begins. It needs a reach of 2.4 or more.
const SLIDE_START = 0.8;
const REACH_MIN = 2.5;
// The outermost vertices are this many times further out, which takes the land to the horizon.
const HORIZON = 40.0;

struct PatchDraw {
    indices: u32,
    instances: atomic<u32>,
    firsts: array<u32, 3>,
}

var<storage> node_bounds: array<vec2f>;
var<storage, read_write> patch_draws: array<PatchDraw>;
// For each view: level << 24 | row << 12 | column.
var<storage> patches: array<u32>;
var<storage, read_write> patches_out: array<u32>;

fn reach_in(index: u32) -> f32 {
    return clamp(frame.detail * select(2.5, 5.0, index == MAIN), REACH_MIN, 10.0);
}

fn half_extent() -> f32 {
    return terrain.cells * GROUND_SIDES / 2.0;
}

// From the eye to a square. Heights count only above all the land, so neighbours never disagree.
fn cells_away(low: vec2f, width: f32) -> f32 {
    let eye = frame.eye * (terrain.cells / terrain.size);
    let above = max(eye.y - (terrain.lowest + terrain.span) * terrain.cells / terrain.size, 0.0);
    return length(vec3f(eye.xz - clamp(eye.xz, low, low + width), above));
}

@compute @workgroup_size(6)
fn clear_patches(@builtin(local_invocation_index) index: u32) {
    patch_draws[index].indices = 6u * QUADS * QUADS;
    atomicStore(&patch_draws[index].instances, 0u);
}

fn patch_shows(index: u32, low: vec2f, width: f32, heights: vec2f) -> bool {
    let metres = terrain.size / terrain.cells;
    var box = vec4f(low, low + width);
    if any(abs(box) >= vec4f(half_extent())) {
        box = vec4f(min(box.xy, box.xy * HORIZON), max(box.zw, box.zw * HORIZON));
    }
    box *= metres;
    return box_shows(index, vec3f(box.x, heights.x, box.y), vec3f(box.z, heights.y, box.w));
}

// A thread for each patch there could be.
@compute @workgroup_size(64)
fn choose_patches(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&node_bounds) {
        return;
    }
    var side = u32(2.0 * half_extent()) / QUADS;
    var number = id.x;
    var level = 0u;
    while number >= side * side {
        number -= side * side;
        side /= 2u;
        level++;
    }
    let node = vec2u(number % side, number / side);
    let width = f32(QUADS << level);
    let low = vec2f(node) * width - half_extent();
    let own = select(cells_away(low, width) / width, 1e9, level == 0u);
    let parent_low = vec2f(node / 2u * 2u) * width - half_extent();
    let is_top = side == u32(GROUND_SIDES);
    let parent = select(cells_away(parent_low, 2.0 * width) / (2.0 * width), 0.0, is_top);
    if parent >= reach_in(MAIN) {
        return;
    }
    for (var index = 0u; index < VIEWS_MAX; index++) {
        let is_chosen = parent < reach_in(index) && own >= reach_in(index);
        if is_chosen && patch_shows(index, low, width, node_bounds[id.x]) {
            let slot = atomicAdd(&patch_draws[index].instances, 1u);
            patches_out[index * PATCHES_MAX + slot] = level << 24u | node.y << 12u | node.x;
        }
    }
}

fn lattice_point(cell: vec2f) -> vec3f {
    let out = max(abs(cell.x), abs(cell.y));
    let xz = cell * (terrain.size / terrain.cells) * select(1.0, HORIZON, out >= half_extent());
    if out > 0.5 * terrain.cells {
        return vec3f(xz.x, ground_beyond(cell / terrain.cells), xz.y);
    }
    return vec3f(xz.x, textureLoad(ground_heights, vec2i(cell + 0.5 * terrain.cells), 0).r, xz.y);
}

fn patch_vertex(vertex: u32, instance: u32) -> vec3f {
    let chosen = patches[view.index * PATCHES_MAX + instance];
    let quad = f32(1u << (chosen >> 24u));
    let corner = vec2u(vertex % (QUADS + 1u), vertex / (QUADS + 1u));
    let node = vec2u(chosen, chosen >> 12u) & vec2u(0xfffu);
    let cell = vec2f(node * QUADS + corner) * quad - half_extent();
    let width = quad * f32(QUADS);
    let gone = cells_away(cell, 0.0) / (2.0 * width * reach_in(view.index));
    // It ends a little early, so that rounding cannot leave it unfinished at the border.
    let slide = saturate((gone - SLIDE_START) / (0.99 - SLIDE_START)) * f32(width < terrain.cells);
    let even = cell - vec2f(corner & vec2u(1u)) * quad;
    let point = lattice_point(select(cell, even, slide == 1.0));
    if slide > 0.0 && slide < 1.0 {
        return mix(point, lattice_point(even), slide);
    }
    return point;
}

@vertex
fn land_caster(
    @builtin(vertex_index) vertex: u32,
    @builtin(instance_index) instance: u32,
) -> @builtin(position) vec4f {
    var point = patch_vertex(vertex, instance);
    // Where it is coarser than what is seen, it sinks, or it would shade that in blotches.
    let exact = 2.0 * SLIDE_START * REACH_MIN * f32(QUADS) * terrain.size / terrain.cells;
    point.y -= 0.012 * max(distance(point.xz, frame.eye.xz) - 0.8 * exact, 0.0);
    return clip_of(point);
}

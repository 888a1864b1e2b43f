// From all placements to a list for each view, model and level, with the nearest first.
//
// `pick_plants` runs twice. The first time it only counts what falls in each band of distance.
// `allot` turns the counts into places in the list, which the second run fills.

// Of a group, which is one level of one model. A view's cards take its last few groups together.
const BANDS = 8u;
const CARD_GROUPS = 8u;

// `CHUNK` placements of one layer that lie close together.
struct Chunk {
    low: vec2f,
    high: vec2f,
    first: u32,
    first_species: u32,
    // The most of any in it: how far off it is seen, and how far it spreads from its spot.
    reach: f32,
    spread: f32,
}

// Indices that are drawn together.
struct Run {
    group: u32,
    first: u32,
    count: u32,
}

struct IndexedDraw {
    count: u32,
    instances: u32,
    first: u32,
    base: u32,
    first_instance: u32,
}

struct Woods {
    chunks: u32,
    runs: u32,
    // Of each view.
    groups: u32,
    // Of the list.
    room: u32,
    marks: u32,
    // Of a cell of the sheets.
    texels: f32,
    // The metres from the camera to what it orbits, or 0.
    focus: f32,
}

var<uniform> woods: Woods;
var<storage, read> chunks: array<Chunk>;
var<storage, read> runs: array<Run>;
// Each is a chunk's index, over a bit for each view that may see it.
var<storage, read_write> picked: array<u32>;
var<storage, read_write> picked_count: array<atomic<u32>, 3>;
var<storage, read_write> tallies: array<atomic<u32>>;
var<storage, read_write> counts: array<u32>;
var<storage, read_write> starts: array<u32>;
var<storage, read_write> cursors: array<u32>;
var<storage, read_write> stances_out: array<Stance>;
var<storage, read_write> cards_out: array<Card>;
var<storage, read_write> mesh_draws: array<IndexedDraw>;
var<storage, read_write> card_draws: array<vec4u>;
var<workgroup> sums: array<u32, 64>;

@compute @workgroup_size(64)
fn pick_chunks(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= woods.chunks {
        return;
    }
    let chunk = chunks[id.x];
    let away = distance(clamp(frame.eye.xz, chunk.low, chunk.high), frame.eye.xz);
    if apparent(away - chunk.spread) >= chunk.reach {
        return;
    }
    // What floats may be above all the land.
    let level = select(NO_WATER, waters.each[0].center.y, waters.count > 0u);
    let highest = max(terrain.lowest + terrain.span, level);
    let low = vec3f(chunk.low.x, terrain.lowest, chunk.low.y) - chunk.spread;
    let high = vec3f(chunk.high.x, highest, chunk.high.y) + chunk.spread;
    var seen_by = 0u;
    for (var index = 0u; index < VIEWS_MAX; index++) {
        seen_by |= u32(box_shows(index, low, high)) << index;
    }
    if seen_by != 0u {
        picked[atomicAdd(&picked_count[0], 1u)] = (id.x << 8u) | seen_by;
    }
}

@compute @workgroup_size(128)
fn pick_plants(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) within: u32) {
    let chunk = chunks[picked[id.x] >> 8u];
    let plant = plants[chunk.first + within];
    let kind = species[chunk.first_species + (plant.look & 255u)];
    let scale = scale_of(plant, kind);
    let reach = reach_of(kind, scale);
    let half = 0.5 * (kind.top - kind.bottom);
    let radius = length(vec2f(half, kind.girth)) * scale;
    if kind.girth * scale == 0.0 || apparent(distance(plant.spot, frame.eye.xz) - radius) >= reach {
        return;
    }
    let stance = rooted(plant, kind);
    let middle = middle_of(stance, kind);
    let away = apparent(distance(middle, frame.eye));
    let swing = length(stance.bend) * kind.top * kind.top + stance.flutter * kind.girth;
    for (var index = 0u; index < VIEWS_MAX; index++) {
        let growth = growth_in(index, away, reach, luck_of(plant).w);
        let may_show = ((picked[id.x] >> index) & 1u) != 0u && growth > 0.0;
        if may_show && shows_in(index, kind, middle, radius + swing * scale, scale) {
            var grown = stance;
            grown.scale *= growth;
            list_levels(index, grown, kind, level_in(index, kind, scale, away));
        }
    }
}

fn middle_of(stance: Stance, kind: Species) -> vec3f {
    let height = 0.5 * (kind.top + kind.bottom) * stance.scale;
    return stance.place + turned_by(stance.turn, vec3f(0.0, height, 0.0));
}

fn shows_in(index: u32, kind: Species, middle: vec3f, radius: f32, scale: f32) -> bool {
    if !sphere_shows(index, middle, radius) {
        return false;
    }
    if index >= FIRST_CASCADE {
        let is_cast = kind.casts_shadow != 0u && radius * views[index].focal > 1.5;
        return is_cast && shadow_shows(index, middle, radius);
    }
    return index != MAIN || !is_behind_land(middle + vec3f(0.0, radius, 0.0), kind.girth * scale);
}

fn list_levels(index: u32, stance: Stance, kind: Species, level: f32) {
    let share = yielded(level);
    for (var next = 0u; next <= u32(share > 0.0); next++) {
        var faded = stance;
        faded.fade = pack2x16unorm(select(vec2f(share, 1.0), vec2f(0.0, share), next == 1u));
        faded.fade = (faded.fade & ~MAY_BLOCK) | u32(may_block(index, stance, kind));
        list(index, faded, kind, u32(level) + next);
    }
}

// From 0 to 1, in the order that lets the depth test spare the most work.
fn farness(index: u32, stance: Stance, kind: Species, level: u32) -> f32 {
    if index >= FIRST_CASCADE {
        let cascade = shadow_cascades.each[index - FIRST_CASCADE];
        return 1.0 - (along_light(stance.place).z - cascade.origin.z) / (3.0 * cascade.radius);
    }
    let away = distance(stance.place, frame.eye);
    if level == kind.levels {
        return 0.1 * log2(1.0 + away / 4.0);
    }
    let steps = f32(level + 1u) - f32(kind.levels);
    return apparent(away) / (card_distance(kind, stance.scale) * pow(LEVEL_STEP, steps));
}

fn list(index: u32, stance: Stance, kind: Species, level: u32) {
    let is_card = level == kind.levels;
    let group = select(kind.group + level, woods.groups - CARD_GROUPS, is_card);
    let bands = BANDS * select(1u, CARD_GROUPS, is_card);
    let band = min(u32(saturate(farness(index, stance, kind, level)) * f32(bands)), bands - 1u);
    let slot = atomicAdd(&tallies[(index * woods.groups + group) * BANDS + band], 1u);
    if slot >= arrayLength(&stances_out) {
        return;
    }
    if is_card {
        cards_out[slot] = card_of(index, stance, kind);
    } else {
        stances_out[slot] = stance;
    }
}

@compute @workgroup_size(64)
fn allot(@builtin(local_invocation_index) lane: u32) {
    // One more than there are bands, for the end of the last.
    let total = VIEWS_MAX * woods.groups * BANDS + 1u;
    let share = (total + 63u) / 64u;
    let end = min((lane + 1u) * share, total);
    var sum = 0u;
    for (var band = lane * share; band < end; band++) {
        sum += counts[band];
    }
    sums[lane] = sum;
    workgroupBarrier();
    var start = 0u;
    for (var before = 0u; before < lane; before++) {
        start += sums[before];
    }
    for (var band = lane * share; band < end; band++) {
        starts[band] = min(start, woods.room);
        cursors[band] = start;
        start += counts[band];
        counts[band] = 0u;
    }
}

// The first of so many groups' entries in the list, and how many they have.
fn listed(index: u32, group: u32, groups: u32) -> vec2u {
    let band = (index * woods.groups + group) * BANDS;
    return vec2u(starts[band], starts[band + groups * BANDS] - starts[band]);
}

@compute @workgroup_size(64)
fn write_draws(@builtin(global_invocation_id) id: vec3u) {
    if id.x < woods.runs {
        let run = runs[id.x];
        let span = listed(id.y, run.group, 1u);
        let draw = IndexedDraw(run.count, span.y, run.first, 0u, span.x);
        mesh_draws[id.y * woods.runs + id.x] = draw;
    }
    if id.x == 0u {
        let span = listed(id.y, woods.groups - CARD_GROUPS, CARD_GROUPS);
        card_draws[id.y] = vec4u(6u * span.y, 1u, 6u * span.x, 0u);
        atomicStore(&picked_count[0], 0u);
    }
}

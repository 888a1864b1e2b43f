// Far placements, as one quad with a picture of the model from about that direction.

// A sheet has a column for each direction around the model, and a row for each elevation.
const SHEET = vec2f(8.0, 5.0);
const ELEVATION_STEP = 0.436;
// The share of a cell that the model may fill. The rest keeps coarse levels from bleeding.
const CELL_FILL = 0.94;

struct Card {
    middle: vec3f,
    // Its layer of the sheets, over 16 times the level to sample.
    sheet: u32,
    right: vec3f,
    // Halved, and with a byte of chance.
    tint: u32,
    up: vec3f,
    fade: u32,
    turn: vec2u,
    // Its column and row, as halves. Between two, both are mixed.
    cell: u32,
    trim: u32,
}

struct Finish {
    // What a model has all over, in 255ths, added up over `count` texels.
    matter: vec4u,
    emission: vec3u,
    count: u32,
    // For each row, and between each two, the trapezium that holds all that shows: its top and
    // bottom, and its width at each, as bytes that are shares of a cell.
    trims: array<u32, 9>,
}

struct CardCorner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) cell: vec2f,
    // Its sheet, fade, tint and matter.
    @location(2) @interpolate(flat) codes: vec4u,
    // Its turn and emission.
    @location(3) @interpolate(flat) more: vec4u,
}

var<storage, read> cards: array<Card>;
var<storage, read> finishes: array<Finish>;
// The root of the albedo, and the normal and occlusion, all multiplied by the coverage. Normals
// turn with the card, so that the light on a crown does not jump from one cell to the next.
var sheet_colors: texture_2d_array<f32>;
var sheet_shapes: texture_2d_array<f32>;

// From right, up and toward the viewer, to the model's space.
fn facing_turn(azimuth: f32, elevation: f32) -> vec4f {
    let around = turn_about(vec3f(0.0, 1.0, 0.0), azimuth);
    return both_turns(around, turn_about(vec3f(-1.0, 0.0, 0.0), elevation));
}

// Half of what a cell spans, around a cylinder.
fn cell_halves(girth: f32, height: f32, elevation: f32) -> vec2f {
    return vec2f(girth, 0.5 * height * cos(elevation) + girth * abs(sin(elevation))) / CELL_FILL;
}

fn card_of(index: u32, stance: Stance, kind: Species) -> Card {
    var middle = middle_of(stance, kind);
    let is_shadow = index >= FIRST_CASCADE;
    let away = select(distance(views[index].eye, middle), 1.0, is_shadow);
    let toward = select((views[index].eye - middle) / away, views[index].planes[5].xyz, is_shadow);
    let local = turned_by(undone(stance.turn), toward);
    let azimuth = atan2(local.x, local.z + 1e-9);
    let elevation = asin(clamp(local.y, -1.0, 1.0));
    let turn = both_turns(stance.turn, facing_turn(azimuth, elevation));
    let height = kind.top - kind.bottom;
    var halves = cell_halves(kind.girth, height, elevation) * stance.scale;

    // A caster passes through the stem, and what is seen stands in front of it. So the side of a
    // card that faces the sun is lit, and its far side is in its own shadow, as a crown's is.
    let forward = kind.girth * stance.scale * select(0.55, -0.15, is_shadow);
    halves *= select(1.0 - forward / away, 1.0, is_shadow);
    let tallness = height * height / (height * height + 2.0 * kind.girth * kind.girth);
    let upright = tallness * local.y * cos(elevation) / (1.05 - local.y * local.y);
    let push = vec3f(stance.bend.x, 0.0, stance.bend.y) * 0.4 * kind.top * kind.top * stance.scale;

    // Shadows are in an atlas of about half the size.
    let pixels = select(2.0, 1.0, is_shadow) * halves * views[index].focal / away;
    let level = clamp(0.5 * log2(woods.texels / (pixels.x * pixels.y)), 0.0, 15.0);
    let column = fract(azimuth / TAU) * SHEET.x;
    let row = clamp(elevation / ELEVATION_STEP + 1.0, 0.0, SHEET.y - 1.0);
    // A shadow's soft edge hides a quicker change.
    let quick = select(4.0, 12.0, is_shadow);
    let exact = vec2f(column, row);
    let cell = floor(exact) + saturate((fract(exact) - 0.5) * quick + 0.5);
    return Card(
        middle + toward * forward + push,
        (kind.sheet << 8u) | u32(level * 16.0),
        turned_by(turn, vec3f(halves.x, 0.0, 0.0)),
        pack4x8unorm(vec4f(0.5 * stance.tint, chances(bitcast<vec2i>(stance.place.xz)).x)),
        turned_by(turn, vec3f(0.0, 1.0, upright)) * halves.y + push,
        stance.fade,
        vec2u(pack2x16snorm(turn.xy), pack2x16snorm(turn.zw)),
        pack2x16float(cell),
        finishes[kind.sheet].trims[u32(floor(cell.y) + ceil(cell.y))],
    );
}

@vertex
fn card_vertex(@builtin(vertex_index) index: u32) -> CardCorner {
    let card = cards[index / 6u];
    let corner = vec2f((vec2u(0x32u, 0x2cu) >> vec2u(index % 6u)) & vec2u(1u));
    let trim = unpack4x8unorm(card.trim);
    let edge = mix(trim.xz, trim.yw, corner.y);
    let uv = vec2f(0.5 + (corner.x - 0.5) * edge.y, edge.x);
    let position = card.middle + card.right * (2.0 * uv.x - 1.0) + card.up * (1.0 - 2.0 * uv.y);
    let finish = &finishes[card.sheet >> 8u];
    let share = 1.0 / (255.0 * f32(max((*finish).count, 1u)));
    let emission = vec3f((*finish).emission) * share;
    return CardCorner(
        clip_of(position),
        uv,
        unpack2x16float(card.cell),
        vec4u(card.sheet, card.fade, card.tint, pack4x8unorm(vec4f((*finish).matter) * share)),
        vec4u(card.turn, pack2x16float(emission.xy), pack2x16float(emission.zz)),
    );
}

fn cell_texel(sheet: texture_2d_array<f32>, in: CardCorner, cell: vec2f) -> vec4f {
    let at = (vec2f(cell.x % SHEET.x, cell.y) + in.uv) / SHEET;
    let level = f32(in.codes.x & 255u) / 16.0;
    return textureSampleLevel(sheet, smooth_clamp, at, in.codes.x >> 8u, level);
}

fn row_texel(sheet: texture_2d_array<f32>, in: CardCorner, cell: vec2f) -> vec4f {
    var texel = cell_texel(sheet, in, cell);
    if in.cell.x > cell.x {
        texel = mix(texel, cell_texel(sheet, in, cell + vec2f(1.0, 0.0)), fract(in.cell.x));
    }
    return texel;
}

// Most cards are near enough to one cell to need no other.
fn sheet_texel(sheet: texture_2d_array<f32>, in: CardCorner) -> vec4f {
    let cell = floor(in.cell);
    var texel = row_texel(sheet, in, cell);
    if in.cell.y > cell.y {
        texel = mix(texel, row_texel(sheet, in, cell + vec2f(0.0, 1.0)), fract(in.cell.y));
    }
    return texel;
}

// A little fuller than it was baked, or with one sample a distant crown would wither.
fn card_mask(in: CardCorner, coverage: f32) -> u32 {
    let mask = rotated_mask(coverage * select(1.1, 1.35, SAMPLES == 1), in.codes.z >> 24u);
    return select(mask, 0u, is_faded(in.codes.y, in.clip.xy));
}

@fragment
fn card_depth(in: CardCorner) {
    if card_mask(in, sheet_texel(sheet_colors, in).a) == 0u {
        discard;
    }
}

@fragment
fn card_surface(in: CardCorner) -> Masked {
    let color = sheet_texel(sheet_colors, in);
    let mask = card_mask(in, color.a);
    if mask == 0u {
        discard;
    }
    let shape = sheet_texel(sheet_shapes, in) / color.a;
    let turn = vec4f(unpack2x16snorm(in.more.x), unpack2x16snorm(in.more.y));
    let tint = unpack4x8unorm(in.codes.z);
    let matter = unpack4x8unorm(in.codes.w);
    let root = color.rgb / color.a;
    let surface = Surface(
        root * root * 2.0 * tint.rgb,
        normalize(turned_by(turn, 2.0 * shape.xyz - 0.999)),
        matter.x,
        matter.y,
        shape.w,
        matter.z,
        vec3f(unpack2x16float(in.more.z), unpack2x16float(in.more.w).x),
        matter.w > 0.5,
    );
    return masked(surface, mask);
}

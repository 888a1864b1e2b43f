// Drawing a model from all sides into its sheets.

struct Sitter {
    bottom: f32,
    top: f32,
    girth: f32,
    sheet: u32,
}

// A texel of the sheets before it is encoded, multiplied by its coverage.
struct Swatch {
    color: vec4f,
    shape: vec4f,
}

// Of a cell, from the top down.
const STRIPS = 16u;

struct Survey {
    // As the start of `Finish`.
    sums: array<atomic<u32>, 8>,
    // Of each strip of each row, in 255ths of a cell.
    widths: array<atomic<u32>>,
}

var<uniform> sitter: Sitter;
var<storage, read_write> survey: Survey;
var<storage, read_write> finishes_out: array<Finish>;
var finer_colors: texture_2d<f32>;
var finer_shapes: texture_2d<f32>;
var colors_out: texture_storage_2d<rgba8unorm, write>;
var shapes_out: texture_storage_2d<rgba8unorm, write>;

@vertex
fn sitter_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) pose: u32) -> Clothed {
    let vertex = stored_vertex(index);
    let cell = vec2f(vec2u(pose % u32(SHEET.x), pose / u32(SHEET.x)));
    let elevation = (cell.y - 1.0) * ELEVATION_STEP;
    let height = sitter.top - sitter.bottom;
    let centred = vertex.position - vec3f(0.0, sitter.bottom + 0.5 * height, 0.0);
    var stance: Stance;
    stance.turn = undone(facing_turn(cell.x * TAU / SHEET.x, elevation));
    stance.tint = vec3f(1.0);
    stance.fade = leaf_number(vertex.position);
    let seen = turned_by(stance.turn, centred);
    let within = seen.xy / cell_halves(sitter.girth, height, elevation) * vec2f(0.5, -0.5) + 0.5;
    let at = ((cell + within) / SHEET * 2.0 - 1.0) * vec2f(1.0, -1.0);
    return clothed(vertex, stance, vec4f(at, 0.5 + 0.4 * seen.z / (height + sitter.girth), 1.0));
}

@fragment
fn sitter_surface(in: Clothed, @builtin(front_facing) is_front: bool) -> Masked {
    let coverage = material_coverage(in.codes.x, in.uvs, in.color.a, is_front);
    return masked(surface_of(in, is_front), rotated_mask(coverage, in.codes.y));
}

fn store_swatch(texel: vec2u, mean: Swatch) {
    // The root of albedo times coverage, times the coverage's root.
    textureStore(colors_out, texel, vec4f(sqrt(mean.color.rgb * mean.color.a), mean.color.a));
    textureStore(shapes_out, texel, mean.shape);
}

fn add_finish(surface: Surface) {
    let emission = min(surface.emission, vec3f(64.0));
    var parts = array(
        surface.roughness, surface.metallic, surface.translucency, f32(surface.is_unlit),
        emission.r, emission.g, emission.b, 1.0 / 255.0,
    );
    for (var part = 0u; part < 8u; part++) {
        atomicAdd(&survey.sums[part], u32(round(255.0 * parts[part])));
    }
}

@compute @workgroup_size(8, 8)
fn resolve_sheet(@builtin(global_invocation_id) id: vec3u) {
    var mean: Swatch;
    for (var sample = 0; sample < SAMPLES; sample++) {
        if depth_at(vec2i(id.xy), sample) > 0.0 {
            let surface = surface_at(vec2i(id.xy), sample);
            mean.color += vec4f(surface.albedo, 1.0) / f32(SAMPLES);
            mean.shape += vec4f(0.5 * surface.normal + 0.5, surface.occlusion) / f32(SAMPLES);
            if sample == 0 && (id.x + 3u * id.y) % 8u == 0u {
                add_finish(surface);
            }
        }
    }
    store_swatch(id.xy, mean);
    if mean.color.a > 0.0 {
        let at = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(colors_out)) * SHEET;
        let width = 1u + u32(510.0 * abs(fract(at.x) - 0.5));
        atomicMax(&survey.widths[u32(at.y * f32(STRIPS))], width);
    }
}

// Of the wider of the rows on either side of so many half rows, with a margin for the filter.
fn strip_width(halves: u32, strip: u32) -> f32 {
    let lower = atomicLoad(&survey.widths[halves / 2u * STRIPS + strip]);
    let width = f32(max(lower, atomicLoad(&survey.widths[(halves + 1u) / 2u * STRIPS + strip])));
    return select(0.0, min(width / 255.0 + 0.05, 1.0), width > 0.0);
}

fn trim_of(halves: u32) -> vec4f {
    var span = vec2u(STRIPS, 0u);
    for (var strip = 0u; strip < STRIPS; strip++) {
        if strip_width(halves, strip) > 0.0 {
            span = vec2u(min(span.x, strip), strip + 1u);
        }
    }
    var best = vec2f(1.0);
    for (var top = 0.0; top <= 1.0 && span.y > 0u; top += 0.0625) {
        var bottom = 0.0;
        for (var line = 2u * span.x; line < 2u * span.y; line++) {
            let down = f32((line + 1u) / 2u - span.x) / f32(span.y - span.x);
            bottom = max(bottom, top + (strip_width(halves, line / 2u) - top) / max(down, 1e-4));
        }
        best = select(best, vec2f(top, bottom), bottom <= 1.0 && top + bottom < best.x + best.y);
    }
    return vec4f(vec2f(vec2u(min(span.x, span.y), span.y)) / f32(STRIPS), best);
}

@compute @workgroup_size(9)
fn finish_sheet(@builtin(local_invocation_index) lane: u32) {
    let finish = &finishes_out[sitter.sheet];
    (*finish).trims[lane] = pack4x8unorm(trim_of(lane));
    if lane == 0u {
        var sums: array<u32, 8>;
        for (var part = 0; part < 8; part++) {
            sums[part] = atomicLoad(&survey.sums[part]);
        }
        (*finish).matter = vec4u(sums[0], sums[1], sums[2], sums[3]);
        (*finish).emission = vec3u(sums[4], sums[5], sums[6]);
        (*finish).count = sums[7];
    }
}

@compute @workgroup_size(8, 8)
fn halve_sheet(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(colors_out)) {
        return;
    }
    var mean: Swatch;
    for (var corner = 0u; corner < 4u; corner++) {
        let texel = 2u * id.xy + vec2u(corner & 1u, corner >> 1u);
        let color = textureLoad(finer_colors, texel, 0);
        mean.color += 0.25 * vec4f(color.rgb * color.rgb / max(color.a, 1e-3), color.a);
        mean.shape += 0.25 * textureLoad(finer_shapes, texel, 0);
    }
    store_swatch(id.xy, mean);
}

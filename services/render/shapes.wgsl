// The viewer's shapes. A quad's corners are in pixels from the origin of its pane, or its pin.

const BOX = 0u;
// Form: the corners' radius, and the rim's thickness or 0. Extra: the angle.
const ROUND = 1u;
// Form: the texels at the corners. Extra: the angle.
const IMAGE = 2u;
const GLYPH = 3u;
const BITMAP_GLYPH = 4u;
// Corners: its ends. Form: the points before and after it, or its own ends. Extra: its width.
const SEGMENT = 5u;
// A strip of a polygon. Form: the first of its `edges`, and their number.
const BAND = 6u;

@group(1) @binding(0) var glyphs: texture_2d<f32>;
@group(1) @binding(2) var<storage, read> settings: array<Setting>;
@group(1) @binding(3) var<storage, read> edges: array<vec4f>;

struct Corner {
    @builtin(position) position: vec4f,
    // A texel, or for ROUND the pixels from its centre.
    @location(0) point: vec2f,
    // What each kind's part of `paint` needs.
    @location(1) @interpolate(flat) a: vec4f,
    @location(2) @interpolate(flat) b: vec4f,
    @location(3) @interpolate(flat) color: vec4f,
    @location(4) @interpolate(flat) clip: vec4f,
    @location(5) @interpolate(flat) width: f32,
    // The kind, and the cameras from and up to which others lie over this one.
    @location(6) @interpolate(flat) numbers: vec3u,
}

// The pane's number comes in the vertex's, so that the cameras can share their quads.
@vertex
fn place(
    @builtin(vertex_index) vertex: u32,
    @location(0) corners: vec4f,
    @location(1) form: vec4f,
    @location(2) extra: f32,
    @location(3) color: u32,
    @location(4) kind_and_setting: u32,
) -> Corner {
    let kind = kind_and_setting & 0xffu;
    let setting = settings[kind_and_setting >> 8u];
    let pane = panes[vertex >> 2u];
    let origin = origin_of(setting, pane);
    let unit = unit_corner(vertex & 3u);
    let far = unit > vec2f(0.5);
    let centre = (corners.xy + corners.zw) / 2.0;

    var out: Corner;
    out.color = premultiplied(color);
    out.color.a *= setting.covers;
    out.clip = clip_box(setting, panes[u32(pane.cameras)], origin, pane.scale);
    out.numbers = vec3u(kind, (vertex >> 2u) + 1u, u32(pane.cameras));
    // Selected, not mixed, so that neighbours share their edges to the bit.
    var local = select(corners.xy, corners.zw, far);
    var shift = origin;
    if kind == ROUND {
        let half = abs(corners.zw - corners.xy) / 2.0;
        out.point = (2.0 * unit - 1.0) * (half + 1.0) * sign(half);
        out.a = vec4f(half, clamp(form.x, 0.0, min(half.x, half.y)), form.y);
        local = centre + select(turned(out.point, extra), out.point, extra == 0.0);
    } else if kind == SEGMENT {
        let along = normalize(corners.zw - corners.xy);
        let reach = (2.0 * unit - 1.0) * (max(extra, 1.0) / 2.0 + 1.0);
        local = select(corners.xy, corners.zw, far.x);
        local += along * reach.x + vec2f(-along.y, along.x) * reach.y;
        out.a = origin.xyxy + corners;
        out.b = origin.xyxy + form;
        out.width = extra;
    } else if kind == BAND {
        out.a = vec4f(origin, form.xy);
    } else {
        out.point = select(form.xy, form.zw, far);
        out.a = texel_bounds(vec4f(min(form.xy, form.zw), abs(form.zw - form.xy)));
        if kind == GLYPH || kind == BITMAP_GLYPH {
            // To the pixel that an image's edge in the same place would go to.
            let part = fract(corners.xy);
            shift = ceil(origin + part - 0.5 - scene.nudge) - part;
            shift -= select(0.0, scene.nudge, kind == BITMAP_GLYPH);
        } else {
            local = select(centre + turned(local - centre, extra), local, extra == 0.0);
            shift -= scene.nudge;
        }
    }
    let sound = finite(vec3f(origin, extra)) && finite(vec3f(centre, 0.0))
        && finite(form.xyz) && finite(vec3f(local, form.w));
    out.position = clip_position(select(vec2f(0.0), shift + local, sound));
    return out;
}

fn round_cover(point: vec2f, half: vec2f, radius: f32, rim: f32) -> f32 {
    let past = abs(point) - half + radius;
    let outside = length(max(past, vec2f(0.0))) + min(max(past.x, past.y), 0.0) - radius;
    let is_hollow = rim > 0.0 && rim < min(half.x, half.y);
    return cover(outside) - select(0.0, cover(outside + rim), is_hollow);
}

fn segment_distance(point: vec2f, start: vec2f, end: vec2f) -> f32 {
    let run = end - start;
    let share = saturate(dot(point - start, run) / max(dot(run, run), 1e-12));
    return length(point - start - run * share);
}

// Where two segments meet, each pixel is left to the nearer, so that none is blended twice.
fn segment_cover(point: vec2f, ends: vec4f, around: vec4f, width: f32) -> f32 {
    const TIE = 1.0 / 256.0;
    let own = segment_distance(point, ends.xy, ends.zw);
    let along = normalize(ends.zw - ends.xy);
    let sideways = abs(dot(point - ends.xy, vec2f(-along.y, along.x)));
    let past = vec2f(dot(ends.xy - point, along), dot(point - ends.zw, along));
    let free = vec2(all(around.xy == ends.xy), all(around.zw == ends.zw));
    let kept = select(
        vec2f(
            f32(own < segment_distance(point, around.xy, ends.xy) - TIE),
            f32(own - TIE <= segment_distance(point, ends.zw, around.zw)),
        ),
        vec2f(cover(past.x), cover(past.y)),
        free,
    );
    let apart = select(own, sideways, any(free & (past > vec2f(0.0))));
    return kept.x * kept.y * cover(apart - max(width, 1.0) / 2.0) * saturate(width);
}

// A point is inside if a line from it to the right crosses an odd number of edges.
fn polygon_cover(point: vec2f, first: u32, count: u32) -> f32 {
    var nearest = 1.0;
    var inside = false;
    for (var index = first; index < first + count; index++) {
        let edge = edges[index];
        nearest = min(nearest, segment_distance(point, edge.xy, edge.zw));
        if (edge.y > point.y) != (edge.w > point.y) {
            let crossing = mix(edge.x, edge.z, (point.y - edge.y) / (edge.w - edge.y));
            inside = inside != (point.x < crossing);
        }
    }
    return cover(select(nearest, -nearest, inside));
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    let pixel = in.position.xy;
    let kind = in.numbers.x;
    let shown = is_shown(pixel, in.clip, in.numbers.yz);
    var ink = vec4f(1.0);
    let glyph = min(max(in.point, in.a.xy), in.a.zw) / vec2f(textureDimensions(glyphs));
    switch kind {
        case ROUND: { ink *= round_cover(in.point, in.a.xy, in.a.z, in.a.w); }
        case IMAGE: { ink = sample_atlas(in.point, in.a); }
        case GLYPH: { ink = textureSampleLevel(glyphs, smooth_sampler, glyph, 0.0); }
        case BITMAP_GLYPH: { ink = textureSampleLevel(glyphs, image_sampler, glyph, 0.0); }
        case SEGMENT: { ink *= segment_cover(pixel, in.a, in.b, in.width); }
        case BAND: { ink *= polygon_cover(pixel - in.a.xy, u32(in.a.z), u32(in.a.w)); }
        default: {}
    }
    // Zero changes nothing, in any blend mode.
    return select(vec4f(0.0), in.color * ink, shown);
}

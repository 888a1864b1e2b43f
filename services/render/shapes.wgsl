// The viewer's shapes, as quads in pixels.

const SPRITE = 2u;
const GLYPH = 3u;

@group(1) @binding(0) var glyphs: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
    @location(1) @interpolate(flat) bounds: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) kind: u32,
}

@vertex
fn place(
    @builtin(vertex_index) vertex: u32,
    @location(0) pixels: vec4f,
    @location(1) texels: vec4f,
    @location(2) color: u32,
    @location(3) kind: u32,
) -> Corner {
    let unit = unit_corner(vertex);
    let pixel = pixels.xy + unit * pixels.zw - select(scene.nudge, 0.0, kind == GLYPH);
    let texel = texels.xy + unit * texels.zw;
    return Corner(clip_position(pixel), texel, texel_bounds(texels), premultiplied(color), kind);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    var ink = vec4f(1.0);
    if in.kind == SPRITE {
        ink = sample_atlas(in.texel, in.bounds);
    } else if in.kind == GLYPH {
        let at = min(max(in.texel, in.bounds.xy), in.bounds.zw) / vec2f(textureDimensions(glyphs));
        ink = textureSampleLevel(glyphs, smooth_sampler, at, 0.0).rrrr;
    }
    return in.color * ink;
}

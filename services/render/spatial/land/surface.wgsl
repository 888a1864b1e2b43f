// The terrain's surface. Each pixel blends the two covers that it has most of.

var cover_albedos: texture_2d_array<f32>;
var cover_bumps: texture_2d_array<f32>;
var crags: texture_2d_array<f32>;

// The metres after which the crags repeat.
const CRAG_TILE = 61.0;
// As in patterns.py.
const IMAGE_SIDE = 512.0;

struct LandPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
}

// Where a pixel is on the plane that images are laid on, in metres.
struct Laid {
    at: vec2f,
    across: vec2f,
    down: vec2f,
    // The mip level for an image that is a metre wide.
    level: f32,
}

struct Look {
    color: vec3f,
    height: f32,
    lean: vec2f,
}

@vertex
fn land_vertex(
    @builtin(vertex_index) vertex: u32,
    @builtin(instance_index) instance: u32,
) -> LandPoint {
    let position = patch_vertex(vertex, instance);
    return LandPoint(clip_of(position), position);
}

// The three greatest, in order, with the shares of four more covers among them. Each is its share
// in the high bits and its cover in the low three.
fn ranked(so_far: vec3u, shares: vec4f, first: u32) -> vec3u {
    let keys = (vec4u(shares * 4096.0) << vec4u(3u)) + vec4u(0u, 1u, 2u, 3u) + first;
    var top = so_far;
    for (var index = 0; index < 4; index++) {
        top = max(top, vec3u(keys[index], min(top.xy, vec2u(keys[index]))));
    }
    return top;
}

// Only colour is worth an anisotropic read, which costs several plain ones.
fn plain_read(images: texture_2d_array<f32>, layer: u32, uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(images, smooth_repeat, uv, layer, level);
}

fn sampled(index: u32, laid: Laid, copy: f32) -> Look {
    let scale = 1.0 / palette.covers[index].tile;
    let uv = laid.at * scale + copy * vec2f(0.382, 0.547);
    let across = laid.across * scale;
    let albedo = textureSampleGrad(cover_albedos, smooth_repeat, uv, index, across, laid.down * scale);
    let lean = plain_read(cover_bumps, index, uv, laid.level + log2(scale)).xy * 2.0 - 1.0;
    return Look(albedo.rgb * albedo.rgb * palette.covers[index].gain, albedo.a, lean);
}

fn between(first: Look, second: Look, share: f32) -> Look {
    return Look(
        mix(first.color, second.color, share),
        mix(first.height, second.height, share),
        mix(first.lean, second.lean, share),
    );
}

// Each band of `region` has the images at another offset, which hides their repeating. From afar
// they are their mean, and are not read at all.
fn look_of(index: u32, laid: Laid, region: f32, footprint: f32) -> Look {
    let plain = Look(palette.covers[index].mean, 0.5, vec2f(0.0));
    let faded = saturate(footprint / palette.covers[index].tile * 24.0 - 1.0);
    if faded == 1.0 {
        return plain;
    }
    var look = sampled(index, laid, floor(region));
    let onward = saturate(fract(region) * 3.0 - 2.0);
    if onward > 0.0 {
        look = between(look, sampled(index, laid, floor(region) + 1.0), onward);
    }
    return between(look, plain, faded);
}

// Its grass, its roughness, and how far it shows the crags: what lies only on cliffs does fully.
fn matter_of(index: u32) -> vec3f {
    let cover = palette.covers[index];
    return vec3f(cover.grass, cover.roughness, smoothstep(0.5, 0.7, cover.slope_min));
}

// The directions of an image's right and down: level, or on a cliff whichever wall is nearest.
fn plane_of(normal: vec3f, jitter: f32) -> mat2x3f {
    let facing = abs(normal) + vec3f(jitter, 0.08 - jitter, 0.0);
    let is_level = facing.y > max(facing.x, facing.z);
    let right = select(vec3f(1, 0, 0), vec3f(0, 0, 1), !is_level && facing.x > facing.z);
    return mat2x3f(right, select(vec3f(0, -1, 0), vec3f(0, 0, 1), is_level));
}

// As `crags` has it, but around 0. Rugged ground has them at a second, larger size too.
fn crag_at(laid: Laid, rugged: f32) -> vec4f {
    let uv = laid.at / CRAG_TILE;
    let level = laid.level - log2(CRAG_TILE);
    var crag = plain_read(crags, 0u, uv, level) - 0.5;
    if rugged > 0.0 {
        // Taller than wide, and askew so that the two never line up.
        let large = plain_read(crags, 0u, mat2x2f(0.2, 0.03, -0.04, 0.12) * uv, level - 2.4) - 0.5;
        crag += vec4f(1.2 * large.xyz - 0.3 * crag.xyz, 0.0) * rugged;
    }
    return crag;
}

// The mip level of the baked maps. It is not left to the sampler, because lavapipe reads a storage
// buffer as 0 just outside a triangle, and would blur every edge.
fn map_level(xz: vec2f, along: mat2x3f) -> f32 {
    let longest = max(length(along[0].xz), length(along[1].xz));
    let texels = select(0.5, 1.0 / 6.0, any(abs(xz) > vec2f(0.5 * terrain.size)));
    return log2(0.6 * longest * texels * f32(textureDimensions(ground_shapes).x) / terrain.size + 1e-6);
}

// `along` is the way to the next pixel across, and down.
fn land_surface(position: vec3f, along: mat2x3f) -> Surface {
    let uv = ground_uv(position.xz);
    let blur = map_level(position.xz, along);
    let shape = textureSampleLevel(ground_shapes, smooth_clamp, uv, blur);
    let early = ranked(vec3u(0u), textureSampleLevel(first_shares, smooth_clamp, uv, blur), 0u);
    let top = ranked(early, textureSampleLevel(last_shares, smooth_clamp, uv, blur), 4u);
    let upright = ground_normal_of(shape);
    let plane = plane_of(upright, 0.1 * shape.z);
    let across = along[0] * plane;
    let down = along[1] * plane;
    let steps = vec2f(length(across), length(down)) + 1e-6;
    let footprint = min(steps.x, steps.y);
    let level = log2(IMAGE_SIDE * max(footprint, 0.5 * max(steps.x, steps.y)));
    let laid = Laid(position * plane, across, down, level);
    let rugged = saturate(4.0 * (0.94 - upright.y));
    let crag = crag_at(laid, rugged);
    let broken = plane * crag.xy;
    let region = crag.w * 7.0 + shape.w * 2.0;

    // Less the third's share, so that nothing jumps where it and the second change places.
    let shares = vec2f(top.xy >> vec2u(3u)) - f32(top.z >> 3u) + 1e-3;
    let covers = top.xy & vec2u(7u);
    var share = shares.y / (shares.x + shares.y);
    var look = look_of(covers.x, laid, region, footprint);
    if share > 0.02 {
        let other = look_of(covers.y, laid, region, footprint);
        // Of two covers, the one for steeper ground takes the crags' faces, and the other the ledges.
        let steeper = sign(palette.covers[covers.y].slope_min - palette.covers[covers.x].slope_min);
        let face = (dot(broken, upright) * upright.y - broken.y) * 5.0 * rugged * steeper;
        let ragged = crag.z * (0.7 + 1.5 * rugged) * select(-1.0, 1.0, covers.y > covers.x);
        let lead = (other.height - look.height + ragged + face) * 4.0 * share * (1.0 - share);
        share = smoothstep(0.35, 0.65, share + 0.8 * lead);
        look = between(look, other, share);
    } else {
        share = 0.0;
    }

    let matter = mix(matter_of(covers.x), matter_of(covers.y), share);
    let bare = rugged * matter.z;
    let lean = plane * look.lean + broken * (0.12 + 0.6 * rugged + 1.7 * bare);
    let normal = normalize(upright + lean - upright * dot(lean, upright));
    let stain = max(1.0 + crag.z * (0.5 + 0.7 * matter.x + 1.3 * bare), 0.3);
    let albedo = min(tinted(look.color, shape, matter.x) * stain, vec3f(0.9));
    var surface = plain_surface(albedo, meadow_normal(normal, matter.x), matter.y);
    surface.translucency = MEADOW_TRANSLUCENCY * matter.x;
    surface.occlusion = saturate(0.6 + 0.8 * look.height + 1.5 * crag.z * bare);
    return surface;
}

// For the mirror, whose depth is too coarse for `dress_land` to find a place from.
@fragment
fn land_fragment(point: LandPoint) -> Packed {
    let along = mat2x3f(dpdx(point.position), dpdy(point.position));
    return packed(land_surface(point.position, along));
}

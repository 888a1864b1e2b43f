// The terrain's surface. Each fragment blends the two covers that it has most of.

var cover_albedos: texture_2d_array<f32>;
var cover_bumps: texture_2d_array<f32>;
var crags: texture_2d_array<f32>;

// The metres after which the crags repeat.
const CRAG_TILE = 61.0;

struct LandPoint {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    // The same at the pixel's centre, whose derivatives are right at a triangle's edge too.
    @location(1) even: vec3f,
}

// Where a fragment is on the plane that images are laid on, in metres.
struct Laid {
    at: vec2f,
    across: vec2f,
    down: vec2f,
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
    return LandPoint(clip_of(position), position, position);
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

// In repeats of an image.
fn tiled(laid: Laid, tile: f32) -> Laid {
    return Laid(laid.at / tile, laid.across / tile, laid.down / tile);
}

fn sampled(index: u32, laid: Laid, copy: f32) -> Look {
    let on = tiled(laid, palette.covers[index].tile);
    let uv = on.at + copy * vec2f(0.382, 0.547);
    let albedo = textureSampleGrad(cover_albedos, smooth_repeat, uv, index, on.across, on.down);
    let bump = textureSampleGrad(cover_bumps, smooth_repeat, uv, index, on.across, on.down);
    return Look(albedo.rgb * albedo.rgb * palette.covers[index].gain, albedo.a, bump.xy * 2.0 - 1.0);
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

// The directions of an image's right and down: level, or on a cliff whichever wall is nearest.
fn plane_of(normal: vec3f, jitter: f32) -> mat2x3f {
    let facing = abs(normal) + vec3f(jitter, 0.08 - jitter, 0.0);
    let is_level = facing.y > max(facing.x, facing.z);
    let right = select(vec3f(1, 0, 0), vec3f(0, 0, 1), !is_level && facing.x > facing.z);
    return mat2x3f(right, select(vec3f(0, -1, 0), vec3f(0, 0, 1), is_level));
}

@fragment
fn land_fragment(point: LandPoint) -> Packed {
    let uv = ground_uv(point.even.xz);
    let shape = textureSample(ground_shapes, smooth_clamp, uv);
    var top = ranked(vec3u(0u), textureSample(first_shares, smooth_clamp, uv), 0u);
    if palette.count > 4u {
        top = ranked(top, textureSample(last_shares, smooth_clamp, uv), 4u);
    }
    let upright = ground_normal_of(shape);
    let plane = plane_of(upright, 0.1 * shape.z);
    let laid = Laid(point.position * plane, dpdx(point.even) * plane, dpdy(point.even) * plane);
    let footprint = sqrt(min(dot(laid.across, laid.across), dot(laid.down, laid.down)));
    let wide = tiled(laid, CRAG_TILE);
    let crag = textureSampleGrad(crags, smooth_repeat, wide.at, 0, wide.across, wide.down);
    let region = crag.w * 7.0 + shape.w * 2.0;

    // Less the third's share, so that nothing jumps where it and the second change places.
    let shares = vec2f(top.xy >> vec2u(3u)) - f32(top.z >> 3u) + 1e-3;
    let covers = top.xy & vec2u(7u);
    var share = shares.y / (shares.x + shares.y);
    var look = look_of(covers.x, laid, region, footprint);
    if share > 0.02 {
        let other = look_of(covers.y, laid, region, footprint);
        let ragged = (crag.z - 0.5) * select(-1.0, 1.0, covers.y > covers.x);
        let lead = (other.height - look.height + ragged) * 4.0 * share * (1.0 - share);
        share = smoothstep(0.3, 0.7, share + 0.8 * lead);
        look = between(look, other, share);
    } else {
        share = 0.0;
    }

    let grass = mix(palette.covers[covers.x].grass, palette.covers[covers.y].grass, share);
    let rugged = saturate(2.5 * (1.0 - upright.y)) * (1.0 - 0.7 * grass);
    let lean = plane * (look.lean + (crag.xy * 2.0 - 1.0) * (0.08 + 1.1 * rugged));
    let normal = normalize(upright + lean - upright * dot(lean, upright));
    let albedo = tinted(look.color, shape, grass) * (1.0 + (crag.z - 0.5) * (0.5 + rugged));
    let rough = mix(palette.covers[covers.x].roughness, palette.covers[covers.y].roughness, share);
    var surface = plain_surface(albedo, meadow_normal(normal, grass), rough);
    surface.translucency = MEADOW_TRANSLUCENCY * grass;
    surface.occlusion = saturate(0.6 + 0.8 * look.height);
    return packed(surface);
}

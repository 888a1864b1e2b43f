// Bakes the normals, the tint and the covers' shares.

var paints: texture_2d_array<f32>;
var ground_shapes_out: texture_storage_2d<rgba8snorm, write>;
var first_shares_out: texture_storage_2d<rgba8unorm, write>;
var last_shares_out: texture_storage_2d<rgba8unorm, write>;

struct Site {
    xz: vec2f,
    height: f32,
    slope: f32,
    // The metres of height over which one cover gives way to another.
    blur: f32,
    above_water: f32,
}

// The inverse of `ground_uv`, at a texel's centre.
fn place_of(texel: vec2u, side: u32) -> vec2f {
    let uv = (vec2f(texel) + 0.5) / f32(side) - 0.5;
    return (uv * 6.0 - clamp(uv, vec2f(-0.25), vec2f(0.25)) * 4.0) * terrain.size;
}

fn mottled(point: vec2f) -> vec4f {
    let turned = mat2x2f(1.84, 1.38, -1.38, 1.84);
    let second = turned * point + 7.3;
    return smooth_noise(point) * 0.54 + smooth_noise(second) * 0.3
        + smooth_noise(turned * second) * 0.16 - 0.5;
}

fn within(value: f32, low: f32, high: f32, blur: f32) -> f32 {
    return saturate((value - low) / blur + 0.5) * saturate((high - value) / blur + 0.5);
}

fn share_of(index: u32, site: Site) -> f32 {
    let cover = palette.covers[index];
    var share = within(site.height, cover.low, cover.high, site.blur);
    share *= within(site.slope, select(-9.0, cover.slope_min, cover.slope_min > 0.0),
        select(9.0, cover.slope_max, cover.slope_max < 1.57), 0.06 + 0.32 * site.slope);
    if cover.shore != 0.0 {
        share *= saturate((cover.shore - site.above_water) / (0.4 * site.blur) + 0.5);
    }
    if share > 0.0 && cover.coverage < 1.0 {
        let field = mottled(site.xz / cover.patch_width + 31.7 * f32(index)).x;
        // The noise is spread like a bell, and this flattens it, so that `coverage` is an area.
        let rank = smoothstep(-0.3, 0.3, field);
        let fringe = min(0.15, min(cover.coverage, 1.0 - cover.coverage));
        share *= saturate((cover.coverage + fringe - rank) / (2.0 * fringe + 1e-6));
    }
    return share;
}

fn shares_at(site: Site) -> array<f32, 8> {
    var shares: array<f32, 8>;
    var left = 1.0;
    let place = site.xz / terrain.size;
    if all(abs(place) < vec2f(0.5)) {
        let uv = ((place + 0.5) * terrain.cells + 0.5) / (terrain.cells + 1.0);
        for (var index = 0u; index < palette.count; index++) {
            let layer = palette.covers[index].paint;
            if layer >= 0 {
                shares[index] = min(textureSampleLevel(paints, smooth_clamp, uv, layer, 0.0).r, left);
                left -= shares[index];
            }
        }
    }
    for (var index = palette.count - 1u; index > 0u; index--) {
        let taken = left * share_of(index, site);
        shares[index] += taken;
        left -= taken;
    }
    shares[0] += left;
    return shares;
}

@compute @workgroup_size(8, 8)
fn bake_covers(@builtin(global_invocation_id) id: vec3u) {
    let xz = place_of(id.xy, textureDimensions(ground_shapes_out).x);
    let is_beyond = any(abs(xz) > vec2f(0.5 * terrain.size));
    let far_cell = GROUND_SIDES / f32(textureDimensions(ground_surroundings).x - 1u);
    let half = 0.5 * terrain.size * select(1.0 / terrain.cells, far_cell, is_beyond);
    let corners = vec4f(
        ground_height(xz - half),
        ground_height(xz + vec2f(half, -half)),
        ground_height(xz + vec2f(-half, half)),
        ground_height(xz + half),
    );
    let fall = vec2f(dot(corners, vec4f(1, -1, 1, -1)), dot(corners, vec4f(1, 1, -1, -1)));
    let normal = normalize(vec3f(fall.x, 4.0 * half, fall.y));
    let height = dot(corners, vec4f(0.25));

    // Spurs are bare and dry, and gullies keep their soil and snow.
    let outline = textureSampleLevel(ground_outline, smooth_clamp, ground_uv(xz), 0.0);
    let spur = clamp(outline.z, -1.0, 1.0);
    let broad = mottled(xz / 70.0);
    let fine = mottled(xz / 9.0);
    let steep = length(normal.xz);
    let blur = 0.5 + 24.0 * steep * steep;
    let wander = blur * (fine.x + 1.5 * broad.x);
    let slope = asin(min(steep, 1.0)) + steep * (0.3 * fine.y + 0.3 * broad.y + 0.22 * spur);
    let above_water = height - water_level(xz);
    let shares = shares_at(Site(xz, height + wander, slope, blur, above_water + 0.5 * wander));

    let wet = 1.0 - smoothstep(0.0, 0.3, above_water);
    // Cliffs show their strata, which dip and fold a little.
    let bed = height + dot(xz, vec2f(0.21, 0.13)) + 22.0 * broad.x;
    let strata = mottled(vec2f(bed / 16.0, (xz.x - xz.y) / 400.0)) * smoothstep(0.6, 0.8, steep);
    let bright = mix(0.7 * broad.z + 0.5 * fine.z + 0.2 * spur + 1.2 * strata.x, -0.6, wet);
    let dry = 1.7 * broad.w + 0.9 * fine.w + 0.3 * spur + 2.5 * strata.y;
    textureStore(ground_shapes_out, id.xy, vec4f(normal.xz, bright, dry));
    textureStore(first_shares_out, id.xy, vec4f(shares[0], shares[1], shares[2], shares[3]));
    textureStore(last_shares_out, id.xy, vec4f(shares[4], shares[5], shares[6], shares[7]));
}

@compute @workgroup_size(4, 4)
fn halve_maps(@builtin(global_invocation_id) id: vec3u) {
    let uv = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(ground_shapes_out));
    textureStore(ground_shapes_out, id.xy, textureSampleLevel(ground_shapes, smooth_clamp, uv, 0.0));
    textureStore(first_shares_out, id.xy, textureSampleLevel(first_shares, smooth_clamp, uv, 0.0));
    textureStore(last_shares_out, id.xy, textureSampleLevel(last_shares, smooth_clamp, uv, 0.0));
}

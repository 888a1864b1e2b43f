// What is inside a view and yet would change nothing in the picture.

// Whether a ridge stands well above the line from the camera to its top.
fn is_behind_land(top: vec3f, girth: f32) -> bool {
    let away = distance(top, frame.eye);
    if terrain.cells == 0.0 || away < 50.0 || frame.eye.y < ground_height(frame.eye.xz) {
        return false;
    }
    for (var step = 1.0; step < 12.0; step += 1.0) {
        let along = step * step / 144.0;
        let point = mix(frame.eye, top, along);
        // Far land is drawn coarsely, and a crown may show past a sloping ridge.
        if ground_height(point.xz) - point.y > 1.0 + along * (0.015 * away + 2.0 * girth) {
            return true;
        }
    }
    return false;
}

// Where the shadow of a sphere has gone wholly into the ground.
fn shadow_end(middle: vec3f, radius: f32, away: vec3f) -> vec3f {
    for (var metres = 2.0 * radius; metres < 200.0 * radius && terrain.cells > 0.0; metres *= 1.5) {
        let point = middle + away * metres;
        if point.y + 1.3 * radius < ground_height(point.xz) {
            return point;
        }
    }
    return middle + away * 4.0 * (shadow_cascades.reach + distance(middle, frame.eye));
}

fn capsule_shows(index: u32, start: vec3f, end: vec3f, radius: f32) -> bool {
    // The part of the way from start to end that is inside all planes so far.
    var span = vec2f(0.0, 1.0);
    for (var side = 0; side < 6; side++) {
        let plane = views[index].planes[side];
        let inside = vec2f(dot(plane, vec4f(start, 1.0)), dot(plane, vec4f(end, 1.0))) + radius;
        if all(inside < vec2f(0.0)) {
            return false;
        } else if inside.x < 0.0 {
            span.x = max(span.x, inside.x / (inside.x - inside.y));
        } else if inside.y < 0.0 {
            span.y = min(span.y, inside.x / (inside.x - inside.y));
        }
    }
    return is_view_on(index) && span.x <= span.y;
}

// Whether its shadow falls where it is seen, and where that cascade is the one that is read.
fn shadow_shows(index: u32, middle: vec3f, radius: f32) -> bool {
    let away = -views[index].planes[5].xyz;
    let end = shadow_end(middle, radius, away);
    // The filter reads a few texels to each side.
    let wide = radius + 4.0 * SHADOW_SOFTNESS / views[index].focal;
    let nearest = middle + away * clamp(dot(frame.eye - middle, away), 0.0, distance(middle, end));
    if distance(nearest, frame.eye) - wide > shadow_cascades.reach {
        return false;
    }
    if index > FIRST_CASCADE {
        let finer = index - FIRST_CASCADE - 1u;
        let point = along_light(end);
        let outward = sign(point.xy - shadow_cascades.each[finer].origin.xy);
        let last = cascade_share(finer, point + vec3f(outward, -1.0) * wide);
        if min(last, cascade_share(finer, along_light(middle) + vec3f(0.0, 0.0, wide))) >= 1.0 {
            return false;
        }
    }
    return capsule_shows(MAIN, middle, end, wide) || capsule_shows(MIRROR, middle, end, wide);
}

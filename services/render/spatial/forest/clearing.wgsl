// Keeping a line of sight open from the camera to what it orbits, `woods.focus` metres ahead.

// In a fade.
const MAY_BLOCK = 1u;
// In metres: the radii of the tunnel and of the space around the camera, and what stays put.
const TUNNEL_RADIUS = 1.5;
const CAMERA_ROOM = 2.5;
const LOW_PLANT = 1.6;

fn may_block(index: u32, stance: Stance, kind: Species) -> bool {
    let gap = distance(stance.place.xz, frame.eye.xz) - kind.girth * stance.scale;
    let is_near = woods.focus > 0.0 && gap < max(woods.focus, 2.0 * CAMERA_ROOM);
    return index == MAIN && is_near && kind.top * stance.scale > LOW_PLANT;
}

fn is_in_the_way(fade: u32, pixel: vec4f) -> bool {
    if (fade & MAY_BLOCK) == 0u {
        return false;
    }
    let ahead = 1.0 / pixel.w;
    let aside = distance(pixel.xy, 0.5 * view.size) / view.focal * ahead;
    // Each is 1 at its edge.
    let tunnel = max(aside / TUNNEL_RADIUS, 1.0 + 0.3 * (ahead - woods.focus + 0.3));
    let room = ahead / min(CAMERA_ROOM, woods.focus);
    return dither(pixel.yx) > 4.0 * min(tunnel, room) - 3.0;
}

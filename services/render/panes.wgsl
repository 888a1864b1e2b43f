// Where the viewer's shapes lie, and how much of them shows.

// A camera's part of the picture or, after the last of those, the picture itself.
struct Pane {
    box: vec4f,
    origin: vec2f,
    scale: f32,
    cameras: f32,
    slip: vec2f,
}

struct Setting {
    clip: vec4f,
    world_clip: vec4f,
    pin: vec2f,
    // For each axis, 1 if the pin is on the move.
    moves: vec2f,
    // 0 makes alpha blending add.
    covers: f32,
}

@group(1) @binding(1) var<storage, read> panes: array<Pane>;

fn turned(arm: vec2f, angle: f32) -> vec2f {
    let turn = vec2f(cos(angle), sin(angle));
    return vec2f(arm.x * turn.x - arm.y * turn.y, arm.x * turn.y + arm.y * turn.x);
}

fn clip_box(setting: Setting, picture: Pane, origin: vec2f, scale: f32) -> vec4f {
    let outer = picture.origin.xyxy + setting.clip * picture.scale;
    let inner = origin.xyxy + setting.world_clip * scale;
    return vec4f(max(outer.xy, inner.xy), min(outer.zw, inner.zw)) - scene.nudge;
}

fn origin_of(setting: Setting, pane: Pane) -> vec2f {
    return pane.origin + setting.moves * pane.slip + setting.pin * pane.scale;
}

// How much of a pixel is covered, given how far its centre lies outside an edge.
fn cover(outside: f32) -> f32 {
    return saturate(0.5 - outside);
}

fn within(point: vec2f, near: vec2f, far: vec2f) -> bool {
    return all(point >= near) && all(point < far);
}

// `cameras` has those from and up to which others lie over this one.
fn is_shown(pixel: vec2f, clip: vec4f, cameras: vec2u) -> bool {
    var shown = within(pixel, clip.xy, clip.zw);
    for (var over = cameras.x; over < cameras.y; over++) {
        let box = panes[over].box;
        shown = shown && !within(pixel, box.xy, box.xy + box.zw);
    }
    return shown;
}

// How finely each view draws a placement, and whether at all.

// Each level lasts this many times as far as the one before, and fades over this share of that.
const LEVEL_STEP = 1.9;
const LEVEL_FADE = 0.14;
// The focal length, in pixels, that distances are chosen for: 60 degrees over 1080 rows.
const USUAL_FOCAL = 935.0;
const MIRROR_COARSER = 2.5;
// The shadow of a solid thing is cast by the level that is seen, or it would fall on itself.
const LEAF_SHADOWS_COARSER = 2.0;

// Metres from the camera, as they look through its lens and at this quality.
fn apparent(metres: f32) -> f32 {
    let zoom = views[MAIN].focal / views[MAIN].size.y * (1080.0 / USUAL_FOCAL);
    return metres / (frame.detail * clamp(zoom, 0.7, 4.0));
}

fn reach_of(kind: Species, scale: f32) -> f32 {
    return dot(kind.reach, vec3f(1.0, scale, scale * scale));
}

fn card_distance(kind: Species, scale: f32) -> f32 {
    return kind.card_from * scale + 4.0;
}

// It shrinks away as it nears its reach, which differs a little from its neighbours'.
fn growth_in(index: u32, away: f32, reach: f32, luck: f32) -> f32 {
    let sooner = select(1.0, 1.5, index != MAIN);
    return saturate(6.0 * (1.0 - away * sooner / (reach * (1.0 - 0.2 * luck))));
}

// Its whole part is a level, where `kind.levels` is the card. The rest is the way to the next.
fn level_in(index: u32, kind: Species, scale: f32, away: f32) -> f32 {
    var remoteness = away;
    if index == MIRROR {
        remoteness *= MIRROR_COARSER;
    } else if index != MAIN && kind.is_leafy != 0u {
        remoteness = max(away * LEAF_SHADOWS_COARSER, USUAL_FOCAL / views[index].focal);
    }
    let steps = log2(max(remoteness, 1e-3) / card_distance(kind, scale)) / log2(LEVEL_STEP);
    let last = f32(kind.levels - u32(kind.sheet == NO_SHEET));
    return clamp(f32(kind.levels) + steps, 0.0, last);
}

// The share of its pixels that it has given to the next level.
fn yielded(level: f32) -> f32 {
    return saturate((fract(level) - 1.0) / LEVEL_FADE + 1.0);
}

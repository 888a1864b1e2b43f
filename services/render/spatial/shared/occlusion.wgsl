// How much of the sky the surfaces nearby leave to a pixel.

var occlusions: texture_2d<f32>;

fn screen_occlusion(pixel: vec2i) -> f32 {
    let at = (vec2f(pixel) + 0.5) / view.size;
    let found = textureSampleLevel(occlusions, nearest_clamp, at, 0.0).r;
    return select(1.0, found, view.index == MAIN);
}

// Measures the light, as an eye adapts to it.

// In stops.
var<storage, read_write> adapted_out: f32;
var<workgroup> readings: array<vec2f, 256>;

// The brightness that needs no change.
const MIDDLE = 0.2;
// The eye makes up for this share of the difference, so that night stays darker than day.
const ADAPTING = 0.62;
const STOPS_LEAST = -6.0;
const STOPS_MOST = 3.6;

@compute @workgroup_size(256)
fn meter(@builtin(local_invocation_index) thread: u32) {
    let size = textureDimensions(source);
    var sum = vec2f(0.0);
    for (var index = thread; index < size.x * size.y; index += 256u) {
        let pixel = vec2u(index % size.x, index / size.x);
        let light = textureLoad(source, pixel, 0);
        let off_center = (vec2f(pixel) + 0.5) / vec2f(size) - 0.5;
        let weight = (1.0 - light.a) * (1.0 - 1.4 * dot(off_center, off_center));
        // Roots count bright parts more than logarithms would, and so keep a sky from burning out.
        sum += vec2f(sqrt(luminance(light.rgb) / max(1.0 - light.a, 0.01)), 1.0) * weight;
    }
    readings[thread] = sum;
    workgroupBarrier();
    if thread == 0u {
        for (var other = 1; other < 256; other++) {
            sum += readings[other];
        }
        let root = max(sum.x / max(sum.y, 1e-4), 1e-4);
        let wanted = clamp(ADAPTING * log2(MIDDLE / (root * root)), STOPS_LEAST, STOPS_MOST);
        adapted_out = mix(wanted, adapted_out, grade.lingering);
    }
}

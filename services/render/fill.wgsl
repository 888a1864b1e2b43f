// Fills whatever is not scissored off with `FILL_COLOR`, which is declared before this.

@vertex
fn place(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(2.0 * unit_corner(vertex) - 1.0, 0.0, 1.0);
}

@fragment
fn paint() -> @location(0) vec4f {
    return premultiplied(FILL_COLOR | 0xffu);
}

// Pixels, and letters that lie over them. Colours are 0xRRGGBBAA.
export class Canvas {
  /** From the index of a pixel in an even row to the letter in its cell, which is two high. */
  letters = new Map();

  constructor(width, height, background) {
    this.width = width;
    this.height = height;
    this.rgba = Buffer.alloc(4 * width * height);
    for (let at = 0; at < this.rgba.length; at += 4) {
      this.rgba.writeUInt32BE((background | 0xff) >>> 0, at);
    }
  }

  /** Fills a box turned about its centre. `shade(u, v)` is its colour at shares of its sides. */
  fill({ x, y, width, height, angle = 0, color }, shade) {
    // A terminal's pixels are large, and a ball must not slip between them.
    [width, height] = [width, height].map((side) => Math.max(Math.abs(side), 1));
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const [left, right] = span(x, Math.abs(width * cos) + Math.abs(height * sin), this.width);
    const [top, bottom] = span(y, Math.abs(width * sin) + Math.abs(height * cos), this.height);
    for (let row = top; row < bottom; row++) {
      for (let column = left; column < right; column++) {
        const [dx, dy] = [column + 0.5 - x, row + 0.5 - y];
        const u = (dx * cos + dy * sin) / width + 0.5;
        const v = (dy * cos - dx * sin) / height + 0.5;
        if (u >= 0 && u < 1 && v >= 0 && v < 1) this.#blend(column, row, shade(u, v), color);
      }
    }
  }

  write(text, column, line, color) {
    if (!(line >= 0 && 2 * line < this.height)) return;
    for (const letter of text) {
      const inside = column >= 0 && column < this.width;
      if (inside) this.letters.set(2 * line * this.width + column, { letter, color });
      column++;
    }
  }

  #blend(column, row, ink, tint) {
    const index = row * this.width + column;
    const alpha = ((ink & 255) * (tint & 255)) / 255 ** 2;
    for (let channel = 0; channel < 3; channel++) {
      const [at, shift] = [4 * index + channel, 24 - 8 * channel];
      const value = (((ink >>> shift) & 255) * ((tint >>> shift) & 255)) / 255;
      this.rgba[at] = Math.round(value * alpha + this.rgba[at] * (1 - alpha));
    }
    if (alpha > 0.9) this.letters.delete(index);
  }
}

function span(centre, extent, limit) {
  return [Math.max(Math.floor(centre - extent / 2), 0), Math.min(centre + extent / 2, limit)];
}

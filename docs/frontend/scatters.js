// Scatters: many placements that are no entities. They come once, and then only what is harvested.
const PLACEMENT_BYTES = 21;

export class Scatters {
  #held = new Map();

  apply({ keyframe, scatters = {} }, parts) {
    if (keyframe) this.#held.clear();
    for (const [entity, change] of Object.entries(scatters)) {
      if (!change) {
        this.#held.delete(entity);
        continue;
      }
      const { whole, visible = true, tombstones = {} } = change;
      const { placements, harvested } = whole
        ? { placements: unpacked(whole[0], parts[whole[1].part]), harvested: new Set() }
        : this.#held.get(entity);
      for (const [id, tombstone] of Object.entries(tombstones)) {
        if (tombstone?.[4]) harvested.add(BigInt(id));
        else harvested.delete(BigInt(id));
      }
      this.#held.set(entity, { placements, harvested, visible });
    }
  }

  /** Each as a box, with the name of any image that is stretched over it. */
  standing() {
    return [...this.#held.values()].flatMap(({ placements, harvested, visible }) =>
      visible ? placements.filter(({ id }) => !harvested.has(id)) : [],
    );
  }
}

function unpacked({ recipe, at, scale, flip_y, layer: base }, bytes) {
  const count = bytes.length / PLACEMENT_BYTES;
  const layers = new Map(recipe.layers.map((layer) => [layer.id, layer]));
  const [step, down] = [scale / recipe.units_per_metre, flip_y ? -1 : 1];
  return Array.from({ length: count }, (_, row) => {
    const id = bytes.readBigInt64LE(8 * row);
    const layer = layers.get(Number(id >> 54n));
    const { half_x, half_y, color, image } = layer.variants[bytes[20 * count + row]];
    const size = (2 * scale * bytes.readUInt16LE(16 * count + 2 * row)) / 1000;
    return {
      id, color, image,
      x: at[0] + step * bytes.readInt32LE(8 * count + 4 * row),
      y: at[1] + step * down * bytes.readInt32LE(12 * count + 4 * row),
      angle: (2 * Math.PI * down * bytes.readInt16LE(18 * count + 2 * row)) / 65536,
      width: half_x * size,
      height: half_y * size,
      layer: base + layer.draw_layer,
    };
  });
}

// This side's copy of the world, kept up to date from each frame's `Changes`.
const ARRAYS = {
  "|b1": Uint8Array, "|i1": Int8Array, "|u1": Uint8Array, "<i2": Int16Array, "<u2": Uint16Array,
  "<i4": Int32Array, "<u4": Uint32Array, "<i8": BigInt64Array, "<u8": BigUint64Array,
  "<f4": Float32Array, "<f8": Float64Array,
};

/** Copies the bytes, since a typed array must be aligned and a part need not be. */
function typed(dtype, bytes) {
  return new ARRAYS[dtype](new Uint8Array(bytes).buffer);
}

export class Mirror {
  views = {};
  names = [];

  apply({ keyframe, views = {}, names_from = 0, names = [] }, parts) {
    if (keyframe) [this.views, this.names] = [{}, []];
    if (names.length) this.names = this.names.slice(0, names_from).concat(names);
    for (const [view, columns] of Object.entries(views)) {
      this.views[view] ??= {};
      for (const [key, { dtype, part }] of Object.entries(columns)) {
        this.views[view][key] = typed(dtype, parts[part]);
      }
    }
  }

  /** An object for each entity of a view with no tuple field. "Pos.x" becomes `x`. */
  rows(view) {
    const columns = this.views[view] ?? {};
    const rows = Array.from(columns.id ?? [], () => ({}));
    for (const [key, column] of Object.entries(columns)) {
      const field = key.split(".").at(-1);
      rows.forEach((row, index) => (row[field] = column[index]));
    }
    return rows;
  }
}

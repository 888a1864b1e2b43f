// The game's PNG files, asked for when they are first drawn.
import { PNG } from "pngjs";

const MISSING = { width: 8, height: 8, mean: 0xff00ffff, at: () => 0xff00ffff };

function decoded(bytes) {
  const { width, height, data } = PNG.sync.read(Buffer.from(bytes));
  const sums = [0, 0, 0, 0];
  data.forEach((value, index) => (sums[index % 4] += value));
  const mean = Buffer.from(sums.map((sum) => sum / (width * height))).readUInt32BE();
  const at = (u, v) =>
    data.readUInt32BE(4 * (Math.floor(v * height) * width + Math.floor(u * width)));
  return { width, height, mean, at };
}

export class Images {
  #held = new Map();
  /** Settles once all that was asked for has come, since answers come in order. */
  loaded = Promise.resolve();

  constructor(link, files) {
    this.link = link;
    this.files = files;
  }

  /** The image's size and colours, or undefined while it is on its way. */
  get(name) {
    const hash = this.files[`images/${name}.png`];
    if (!hash) return MISSING;
    if (!this.#held.has(hash)) {
      this.#held.set(hash, undefined);
      const asked = this.link.ask({ type: "ReadFile", hash });
      this.loaded = asked.then((answer) => this.#take(name, hash, answer));
    }
    return this.#held.get(hash);
  }

  #take(name, hash, { value, error }) {
    try {
      this.#held.set(hash, decoded(value));
    } catch (fault) {
      console.error(`images/${name}.png is drawn as a square: ${error ?? fault.message}`);
      this.#held.set(hash, MISSING);
    }
  }
}

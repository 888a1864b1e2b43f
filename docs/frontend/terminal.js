// A terminal as a window: two pixels to a cell, and keys by the engine's names.
import { execFileSync } from "node:child_process";
import { constants, openSync } from "node:fs";
import { emitKeypressEvents } from "node:readline";
import { ReadStream, WriteStream } from "node:tty";

// A terminal tells of no release, so a key is up once it has not repeated for this long.
const HELD_MS = 180;
const RENAMED = {
  return: "enter", pageup: "page_up", pagedown: "page_down", "'": "apostrophe", ",": "comma",
  "-": "minus", ".": "period", "/": "slash", ";": "semicolon", "=": "equal", "[": "left_bracket",
  "]": "right_bracket", "\\": "backslash", "`": "grave_accent",
};
// Only what takes one cell. Above all, a game's text must not reach the terminal as an escape.
const ONE_CELL = /^(?!\p{C})[ -\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u21ff]$/u;

export class Terminal {
  #shown = [];
  #out;
  #held = new Map();

  /** `onKey(what, key)` is told of each `down`, `repeat` and `up`. */
  constructor(path, onKey) {
    this.path = path;
    this.onKey = onKey;
    this.fd = this.#open(constants.O_RDONLY);
    this.#out = new WriteStream(this.#open(constants.O_WRONLY));
    this.measure();
    const keys = new ReadStream(this.#open(constants.O_RDONLY));
    emitKeypressEvents(keys);
    keys.on("keypress", (text, { name = text }) => this.#press(RENAMED[name] ?? name));
  }

  /** Reads the size, and has the next picture drawn whole. No signal tells us of a resize. */
  measure() {
    const size = execFileSync("stty", ["size"], { stdio: [this.fd, "pipe", 2], encoding: "utf8" });
    const [rows, columns] = size.split(" ").map(Number);
    this.size = [columns || 80, 2 * (rows || 24)];
    this.#shown = [];
  }

  show(canvas) {
    const lines = [];
    for (let row = 0; row < canvas.height; row += 2) lines.push(lineOf(canvas, row));
    const changed = lines.map((line, at) =>
      line === this.#shown[at] ? "" : `\x1b[${at + 1}H${line}`,
    );
    const below = this.#shown.length || 2 * lines.length >= this.size[1] ? "" : "\r\n\x1b[J";
    this.#out.write(changed.join("") + below);
    this.#shown = lines;
  }

  #open(mode) {
    return openSync(this.path, mode | constants.O_NOCTTY);
  }

  #press(key) {
    if (!/^\w+$/.test(key ?? "")) return;
    this.onKey(this.#held.has(key) ? "repeat" : "down", key);
    clearTimeout(this.#held.get(key));
    const release = () => this.#held.delete(key) && this.onKey("up", key);
    this.#held.set(key, setTimeout(release, HELD_MS));
  }
}

function lineOf({ width, height, rgba, letters }, row) {
  const rgb = (index) => `${rgba[4 * index]};${rgba[4 * index + 1]};${rgba[4 * index + 2]}`;
  let [line, inUse] = ["", ""];
  for (let upper = row * width; upper < (row + 1) * width; upper++) {
    const { letter, color } = letters.get(upper) ?? {};
    const ink = letter ? [24, 16, 8].map((shift) => (color >>> shift) & 255).join(";") : rgb(upper);
    const colors = `\x1b[38;2;${ink};48;2;${rgb(row + 1 < height ? upper + width : upper)}m`;
    if (colors !== inUse) line += colors;
    line += !letter ? "▀" : ONE_CELL.test(letter) ? letter : "?";
    inUse = colors;
  }
  // What is right of the picture is erased first, since that may take the last column too.
  return `\x1b[${width + 1}G\x1b[K\r${line}\x1b[0m`;
}

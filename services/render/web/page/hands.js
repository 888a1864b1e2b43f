// Tells the renderer what the user does, and holds the pointer and the text field for the game.

const TEXT_LENGTH_MAX = 4096;
// In a wheel's notch: pixels, lines and pages.
const NOTCH = [100, 3, 1];

export class Hands {
  #canvas;
  #field;
  #send;
  #wishes = { lock: false, typing: false, fullscreen: false };
  // Whether the user has turned to the game since they last left it.
  #engaged = false;
  #held = new Set();

  constructor(canvas, field, send) {
    [this.#canvas, this.#field, this.#send] = [canvas, field, send];
    const on = (target, name, handle) =>
      target.addEventListener(name, handle.bind(this), { passive: false });
    on(window, "keydown", this.#keyDown);
    on(window, "keyup", this.#keyUp);
    on(window, "paste", this.#paste);
    on(field, "input", (event) => event.isComposing || this.#takeText());
    on(field, "compositionend", this.#takeText);
    for (const name of ["down", "move", "up", "cancel", "leave"]) {
      on(canvas, `pointer${name}`, this.#pointer);
    }
    on(canvas, "wheel", this.#wheel);
    // Or a click would take the focus from the text field.
    on(canvas, "mousedown", (event) => event.preventDefault());
    on(canvas, "contextmenu", (event) => event.preventDefault());
    on(document, "pointerlockchange", this.#lockChanged);
    on(document, "fullscreenchange", this.#fullscreenChanged);
    on(window, "blur", this.#blur);
    on(document, "visibilitychange", () => document.hidden && this.#blur());
  }

  follow(wishes) {
    Object.assign(this.#wishes, wishes);
    if (wishes.typing) this.#field.focus();
    else this.#field.blur();
    this.#settle();
  }

  get #locked() {
    return document.pointerLockElement === this.#canvas;
  }

  #engage() {
    this.#engaged = true;
    if (this.#wishes.typing) this.#field.focus();
    this.#settle();
  }

  // A request without a recent gesture is refused, and is made again at the next. The lock comes
  // first, as going fullscreen uses the gesture up.
  #settle() {
    const wanted = this.#wishes.lock && this.#engaged;
    if (wanted && !this.#locked) this.#canvas.requestPointerLock?.()?.catch(() => {});
    if (!wanted && this.#locked) document.exitPointerLock();
    if (this.#wishes.fullscreen === !!document.fullscreenElement) return;
    if (document.fullscreenElement) document.exitFullscreen().catch(() => {});
    else document.documentElement.requestFullscreen?.().catch(() => {});
  }

  #fullscreenChanged() {
    const fullscreen = (this.#wishes.fullscreen = !!document.fullscreenElement);
    this.#send("Filled", { fullscreen });
  }

  #lockChanged() {
    if (!this.#locked && this.#wishes.lock) this.#engaged = false;
    this.#send("Locked", { locked: this.#locked });
  }

  #blur() {
    this.#engaged = false;
    this.#held.clear();
    this.#send("Blur");
    this.#settle();
  }

  #keyDown(event) {
    if (event.isComposing || event.key === "Process") return;
    this.#held.add(event.code);
    this.#send("Key", { what: event.repeat ? "repeat" : "down", code: event.code });
    if (event.code === "Escape") this.#engaged = false;
    else if (!event.repeat) this.#engage();
    // Control with Alt is AltGr, which types.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    const isCharacter = [...event.key].length === 1;
    const isPaste = event.shiftKey ? event.key === "Insert" : isShortcut && event.code === "KeyV";
    const isTyped = !isShortcut && (isCharacter || ["Dead", "Unidentified"].includes(event.key));
    if (isPaste || (isTyped && this.#wishes.typing)) return;
    if (isShortcut && (event.metaKey || /^[rlv+=0-]$/i.test(event.key))) return;
    event.preventDefault();
    // A key may be typed before the page has heard that the game takes text.
    if (isTyped && isCharacter) this.#sendText(event.key);
  }

  #keyUp(event) {
    // macOS reports no release of a key while Command is down.
    for (const code of event.key === "Meta" ? [...this.#held] : [event.code]) {
      this.#held.delete(code);
      this.#send("Key", { what: "up", code });
    }
    event.preventDefault();
  }

  #paste(event) {
    event.preventDefault();
    this.#sendText(event.clipboardData.getData("text/plain"));
  }

  #takeText() {
    this.#sendText(this.#field.value);
    this.#field.value = "";
  }

  #sendText(text) {
    if (text) this.#send("Text", { text: text.slice(0, TEXT_LENGTH_MAX).toWellFormed() });
  }

  #pointer(event) {
    const box = this.#canvas.getBoundingClientRect();
    const [x, y] = [event.clientX / box.width, event.clientY / box.height];
    if (event.pointerType === "touch") this.#finger(event, x, y);
    else this.#mouse(event, x, y);
    if (event.type === "pointerup") this.#engage();
  }

  #finger(event, x, y) {
    if (event.type === "pointerleave") return;
    const what = ["pointerdown", "pointermove"].includes(event.type) ? "touch" : "lift";
    this.#send("Finger", { what, finger: event.pointerId >>> 0, x, y });
  }

  #mouse(event, x, y) {
    if (event.type === "pointercancel") return this.#blur();
    const leaves = event.type === "pointerleave";
    if (!this.#locked) {
      this.#send("Point", { x, y, over: !leaves && x >= 0 && x < 1 && y >= 0 && y < 1 });
      if (event.type === "pointerdown") this.#canvas.setPointerCapture(event.pointerId);
    } else if (event.movementX || event.movementY) {
      this.#send("Shift", { what: "move", x: event.movementX, y: event.movementY });
    }
    // A second button comes as a move. `buttons` has the middle and the right in the other order.
    const bit = [1, 4, 2][event.button];
    if (bit && !leaves) {
      this.#send("Button", { what: event.buttons & bit ? "down" : "up", button: event.button });
    }
  }

  #wheel(event) {
    event.preventDefault();
    const notch = NOTCH[event.deltaMode];
    this.#send("Shift", { what: "wheel", x: event.deltaX / notch, y: -event.deltaY / notch });
  }
}

// The connection to the renderer. wire.py has the messages.

import { Hands } from "./hands.js";
import { drawTiles } from "./tiles.js";
import { Sound } from "./sound.js";

const TAKEN_OVER = 4000;
const RETRY_MS_MAX = 1000;

const canvas = document.querySelector("canvas");
const notice = document.querySelector("p");
const hands = new Hands(canvas, document.querySelector("textarea"), send);
const sound = new Sound(() => open("sound"));
let socket = null;
let failures = 0;

function open(name) {
  const opened = new WebSocket(new URL(name, location.href).href.replace(/^http/, "ws"));
  opened.binaryType = "arraybuffer";
  return opened;
}

function send(type, fields = {}) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...fields }));
}

function sendShape() {
  const box = canvas.getBoundingClientRect();
  const pixels = (side) => Math.max(Math.round(side * devicePixelRatio), 1);
  send("Shape", { width: pixels(box.width), height: pixels(box.height), hidden: document.hidden });
}

// A move to a display of another density changes no size that the page is told of.
function followDensity() {
  const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  query.addEventListener("change", followDensity, { once: true });
  sendShape();
}

function obey(message) {
  if (message.type === "Wishes") {
    document.title = message.title;
    hands.follow(message);
  } else if (message.type === "Copy") {
    navigator.clipboard?.writeText(message.text).catch(() => {});
  }
}

function connect() {
  const own = (socket = open("play"));
  // Each picture builds on the last, so they are drawn in turn.
  let drawn = Promise.resolve();
  const draw = async (data) => {
    if (own.readyState !== WebSocket.OPEN) return;
    await drawTiles(canvas, data);
    if (own.readyState === WebSocket.OPEN) send("Drawn");
  };
  own.onopen = () => {
    failures = 0;
    notice.textContent = "";
    sendShape();
    sound.setConnected(true);
  };
  own.onmessage = ({ data }) => {
    if (typeof data === "string") obey(JSON.parse(data));
    else drawn = drawn.then(() => draw(data)).catch(() => own.close());
  };
  own.onclose = ({ code }) => {
    sound.setConnected(false);
    hands.follow({ lock: false, typing: false });
    if (code === TAKEN_OVER) {
      notice.textContent = "The game is in another tab. Click to play here.";
      notice.addEventListener("click", connect, { once: true });
    } else {
      notice.textContent = "Not connected. The game has ended, or will be back in a moment.";
      setTimeout(connect, Math.min(100 * ++failures, RETRY_MS_MAX));
    }
  };
}

addEventListener("resize", sendShape);
document.addEventListener("visibilitychange", sendShape);
// A page that the browser keeps for its Back button would otherwise hold the game.
addEventListener("pagehide", () => socket.close());
canvas.addEventListener("contextrestored", () => socket.close());
for (const gesture of ["keydown", "pointerdown", "pointerup"]) {
  addEventListener(gesture, () => sound.start());
}
followDensity();
connect();

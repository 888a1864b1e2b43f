// A render service: `node main.js TERMINAL`. See README.md.
import { writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { Images } from "./images.js";
import { Link } from "./link.js";
import { Mirror } from "./mirror.js";
import { paint, viewsOf } from "./picture.js";
import { Scatters } from "./scatters.js";
import { Terminal } from "./terminal.js";

const PICTURE_MS = 1000 / 30;
const MEASURE_MS = 1000;
const { TICKWORK_ADDRESS, TICKWORK_NAME, TICKWORK_INSTANCE } = process.env;

function giveUp(reason) {
  console.error(reason);
  process.exit(2); // The status that asks not to be restarted.
}

function openTerminal(path) {
  const onKey = (what, key) => {
    if (scene) link.send("WindowEvents", { events: [[what, key, process.hrtime.bigint()]] });
  };
  try {
    return new Terminal(path, onKey);
  } catch (error) {
    giveUp(`${path} cannot be opened as a terminal (${error.code}). Give what \`tty\` prints.`);
  }
}

function join() {
  scene = undefined;
  link.hello(TICKWORK_NAME, "follower", TICKWORK_INSTANCE);
}

function show() {
  if (!scene?.framed || !stale) return;
  stale = false;
  const [across, down] = terminal.size.map((side, axis) => side / scene.game.size[axis]);
  terminal.show(paint(scene, Math.min(across, down)));
}

const handlers = {
  Welcome({ game, options = {} }) {
    const images = new Images(link, game.files ?? {});
    scene = { game, options, images, mirror: new Mirror(), scatters: new Scatters(), drawing: [] };
    link.send("Ready", { subscription: { views: viewsOf(game), scatters: true, drawing: true } });
  },
  Frame({ changes, drawing }, parts) {
    scene.mirror.apply(changes ?? {}, parts);
    scene.scatters.apply(changes ?? {}, parts);
    if (drawing) scene.drawing = drawing;
    scene.framed = true;
    link.send("Seen");
  },
  async Finish() {
    show();
    if (scene.options.screenshot) {
      paint(scene, 0); // Asks for any image that is new in the last frame.
      await scene.images.loaded;
      const { width, height, rgba } = paint(scene, 1);
      writeFileSync(scene.options.screenshot, PNG.sync.write({ width, height, data: rgba }));
    }
    link.send("Finished");
  },
  Refused({ reason, fatal }) {
    console.error(`refused: ${reason}`);
    if (fatal) process.exit(1);
  },
  Rejoin: join,
  Stop: () => process.exit(0),
};

if (!TICKWORK_ADDRESS || process.argv.length !== 3) {
  giveUp("A run starts this, with a terminal's path. To play in this terminal: node play.js");
}
let scene; // All that is held of the run. A `Rejoin` drops it.
let stale = false;
const link = new Link(TICKWORK_ADDRESS);
const terminal = openTerminal(process.argv[2]);

// Frames are only applied as they come, so a slow terminal skips pictures and never falls behind.
setInterval(show, PICTURE_MS);
setInterval(() => {
  terminal.measure();
  stale = true;
}, MEASURE_MS);
join();
for await (const [message, parts] of link.messages()) {
  handlers[message.type]?.(message, parts);
  stale = true;
}

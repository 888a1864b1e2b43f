// What a renderer subscribes to, and how that becomes a picture.
import { Canvas } from "./canvas.js";

const WHITE = 0xffffffff;
const STYLE = "hidden flip_y stretch_x stretch_y pivot_x pivot_y depth shader".split(" ");
const VIEWS = {
  Box: ["Pos", "Box"],
  Circle: ["Pos", "Circle"],
  Sprite: ["Pos", "Sprite"],
  Camera: ["Pos", "Camera"],
  Pane: ["Pane.layer"],
  Style: STYLE.map((field) => `Style.${field}`),
};

/** A game may have a `Camera` or a `Style` of its own, which means something else. */
export function viewsOf(game) {
  return Object.fromEntries(Object.entries(VIEWS).filter(([name]) => game.built_in.includes(name)));
}

/** The world and then the drawing, at `scale` pixels to a unit. */
export function paint(scene, scale) {
  const { game, mirror, images, drawing } = scene;
  const [width, height] = game.size.map((side) => Math.max(Math.round(side * scale), 1));
  const canvas = new Canvas(width, height, game.background);
  const things = thingsOf(scene);
  const places = new Map(things.map((thing) => [thing.id, thing]));
  const eye = cameraOf(game, mirror, drawing, places);
  const screen = { x: 0, y: 0, scale };
  const world = ({ x, y }) => ({
    x: width / 2 + (x - eye.x) * eye.zoom * scale,
    y: height / 2 + (y - eye.y) * eye.zoom * scale,
    scale: eye.zoom * scale,
  });
  const origin = world({ x: 0, y: 0 });
  for (const thing of things) if (!thing.hidden) fill(canvas, origin, thing);
  for (const shape of drawing.filter(({ setting }) => setting?.world)) {
    const from = shape.setting.entity ? places.get(shape.setting.entity) : { x: 0, y: 0 };
    if (from) draw(canvas, world(from), shape, images);
  }
  for (const shape of drawing) if (!shape.setting?.world) draw(canvas, screen, shape, images);
  return canvas;
}

/** Every placement, box, circle and sprite, from the back. */
function thingsOf({ game, mirror, scatters, images }) {
  const styles = new Map(mirror.rows("Style").map((style) => [style.id, style]));
  const styled = (view) => mirror.rows(view).map((row) => ({ ...row, ...styles.get(row.id) }));
  const things = [
    ...scatters.standing().map((placed) => {
      // An id of 0 puts it under the entities of its layer.
      return { ...placed, id: 0n, shade: placed.image ? images.get(placed.image)?.at : undefined };
    }),
    ...styled("Box"),
    ...styled("Circle").map(disc),
    ...styled("Sprite").flatMap((sprite) => {
      const image = images.get(mirror.names[sprite.image]);
      // Shaders are WGSL. One on a stretched image is likely to tile it, as its mean colour hints.
      const tiles = mirror.names[sprite.shader] && Math.max(sprite.stretch_x, sprite.stretch_y) > 1;
      const shade = tiles ? { shade: () => image.mean } : {};
      return image ? { ...pictured(sprite, image), ...shade } : [];
    }),
  ];
  const foot = ({ layer, y, height, stretch_y = 1, pivot_y = 0.5, depth = 0 }) =>
    game.y_sort?.includes(layer) ? y + height * stretch_y * (1 - pivot_y) + depth : 0;
  return things.sort((a, b) => a.layer - b.layer || foot(a) - foot(b) || Number(a.id - b.id));
}

/** The point of the world at the centre of the picture, and the magnification. */
function cameraOf({ size: [width, height] }, mirror, drawing, places) {
  const paned = new Set(mirror.rows("Pane").map(({ id }) => id));
  const cameras = mirror.rows("Camera").filter(({ id }) => !paned.has(id));
  let camera = cameras.sort((a, b) => Number(a.id - b.id))[0];
  const look = drawing.findLast(({ type }) => type === "Look");
  const from = look?.entity ? places.get(look.entity) : { x: 0, y: 0 };
  if (look && from) {
    const [left, top, right, bottom] = look.bounds ?? [];
    const fit = look.fit ? Math.min(width / look.fit[0], height / look.fit[1]) : 1;
    const zoom = fit * (look.zoom ?? 1);
    camera = { x: from.x + look.x, y: from.y + look.y, zoom, left, top, right, bottom };
  }
  if (!camera) return { x: width / 2, y: height / 2, zoom: 1 };
  return {
    x: within(camera.x, camera.left, camera.right, width / camera.zoom),
    y: within(camera.y, camera.top, camera.bottom, height / camera.zoom),
    zoom: camera.zoom,
  };
}

function within(centre, low, high, seen) {
  if (!(low < high)) return centre;
  if (high - low < seen) return (low + high) / 2;
  return Math.min(Math.max(centre, low + seen / 2), high - seen / 2);
}

function draw(canvas, frame, shape, images) {
  const { type, anchor = "top_left" } = shape;
  const pivot_x = anchor.includes("left") ? 0 : anchor.includes("right") ? 1 : 0.5;
  const pivot_y = anchor.includes("top") ? 0 : anchor.includes("bottom") ? 1 : 0.5;
  const anchored = { ...shape, pivot_x, pivot_y };
  const image = (type === "Image" || type === "Panel") && images.get(shape.name);
  if (type === "Text") write(canvas, frame, anchored);
  else if (type === "Circle") fill(canvas, frame, disc(shape));
  else if (type === "Rect") fill(canvas, frame, { ...anchored, shade: rim(shape, frame) });
  else if (image && type === "Image") fill(canvas, frame, pictured(anchored, image));
  else if (image) fill(canvas, frame, { ...anchored, shade: image.at });
}

function disc(circle) {
  const { radius, outline } = circle;
  const hole = outline ? 1 - outline / radius : 0;
  const shade = (u, v) => {
    const out = 2 * Math.hypot(u - 0.5, v - 0.5);
    return out <= 1 && out >= hole ? WHITE : 0;
  };
  return { ...circle, width: 2 * radius, height: 2 * radius, shade };
}

function rim({ width, height, outline }, frame) {
  if (!outline) return undefined;
  const thick = Math.max(outline, 1 / frame.scale);
  const near = (share, side) => Math.min(share, 1 - share) * side <= thick;
  return (u, v) => (near(u, width) || near(v, height) ? WHITE : 0);
}

function pictured(thing, image) {
  const { scale = 1, size } = thing;
  const [width, height] = size ?? [image.width * scale, image.height * scale];
  return { ...thing, width, height, shade: image.at };
}

/** `frame` has the pixel at which (0, 0) lies, and the pixels to a unit. */
function fill(canvas, frame, thing) {
  const { angle = 0, color = WHITE, pivot_x = 0.5, pivot_y = 0.5, flip_x, flip_y } = thing;
  const width = thing.width * (thing.stretch_x ?? 1) * frame.scale;
  const height = thing.height * (thing.stretch_y ?? 1) * frame.scale;
  // An entity's pivot goes with a flip, and a shape's anchor does not.
  const dx = (0.5 - pivot_x) * width * (thing.id && flip_x ? -1 : 1);
  const dy = (0.5 - pivot_y) * height * (thing.id && flip_y ? -1 : 1);
  const x = frame.x + thing.x * frame.scale + dx * Math.cos(angle) - dy * Math.sin(angle);
  const y = frame.y + thing.y * frame.scale + dx * Math.sin(angle) + dy * Math.cos(angle);
  const flip = (share, flipped) => (flipped && share > 0 ? 1 - share : share);
  const shade = (u, v) => thing.shade?.(flip(u, flip_x), flip(v, flip_y)) ?? WHITE;
  canvas.fill({ x, y, width, height, angle, color }, shade);
}

function write(canvas, frame, { text, x, y, color = WHITE, pivot_x, pivot_y }) {
  const lines = text.split("\n");
  const top = Math.round((frame.y + y * frame.scale) / 2 - pivot_y * lines.length);
  lines.forEach((line, index) => {
    const left = Math.round(frame.x + x * frame.scale - pivot_x * [...line].length);
    canvas.write(line, left, top + index, color);
  });
}

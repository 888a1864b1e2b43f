// Draws a message of tiles. tiles.py has its layout.

const SIDE = 64;
const HEADER_BYTES = 12;

function decode(bytes, type) {
  if (!bytes.length) return null;
  return createImageBitmap(new Blob([bytes], { type }), { colorSpaceConversion: "none" });
}

function place(canvas, image, numbers) {
  if (!image) return;
  const context = canvas.getContext("2d", { alpha: false });
  const [from, to] = [image.width / SIDE, Math.ceil(canvas.width / SIDE)];
  for (let at = 0, run; at < numbers.length; at += run) {
    // Tiles that lie side by side in both take one call.
    const number = numbers[at];
    const room = Math.min(from - (at % from), to - (number % to));
    for (run = 1; run < room && numbers[at + run] === number + run; ) run++;
    const source = [(at % from) * SIDE, Math.floor(at / from) * SIDE, run * SIDE, SIDE];
    const target = [(number % to) * SIDE, Math.floor(number / to) * SIDE, run * SIDE, SIDE];
    context.drawImage(image, ...source, ...target);
  }
  image.close();
}

export async function drawTiles(canvas, data) {
  const [width, height, rough, exact] = new Uint16Array(data, 0, 4);
  const numbers = new Uint16Array(data, HEADER_BYTES, rough + exact);
  const images = new Uint8Array(data, HEADER_BYTES + numbers.byteLength);
  const jpegBytes = new DataView(data).getUint32(8, true);
  const [jpeg, png] = await Promise.all([
    decode(images.subarray(0, jpegBytes), "image/jpeg"),
    decode(images.subarray(jpegBytes), "image/png"),
  ]);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  place(canvas, jpeg, numbers.subarray(0, rough));
  place(canvas, png, numbers.subarray(rough));
}

// Run as a program with the file of an Xvfb screen. Finds the red pixels that are on the screen
// now, then polls the row with most of them and prints when red appears there, on the system's
// monotonic clock, with how long before that it was last seen to be absent.

import fs from "node:fs";

const RED = 0xff0000;
const POLL_MS = 0.7;

const screen = fs.readFileSync(process.argv[2]);
// An XWD file: a header of big-endian words, a colour map, then four bytes a pixel.
const word = (index) => screen.readUInt32BE(index * 4);
const [pixels, stride] = [word(0) + 12 * word(19), word(12)];

const [file, row] = [fs.openSync(process.argv[2]), new Uint32Array(stride / 4)];
const idle = new Int32Array(new SharedArrayBuffer(4));

function redsInRow(y) {
  fs.readSync(file, row, 0, stride, pixels + y * stride);
  return row.reduce((count, pixel) => count + ((pixel & 0xffffff) === RED), 0);
}

const counts = Array.from({ length: word(5) }, (_, y) => redsInRow(y));
const reddest = counts.indexOf(Math.max(...counts));

let [wasRed, polledAt] = [true, 0];
fs.writeSync(1, "watching\n");
for (;;) {
  const [isRed, now] = [redsInRow(reddest) > 0, Number(process.hrtime.bigint()) / 1e6];
  if (isRed && !wasRed) fs.writeSync(1, `${now} ${now - polledAt}\n`);
  [wasRed, polledAt] = [isRed, now];
  Atomics.wait(idle, 0, 0, POLL_MS);
}

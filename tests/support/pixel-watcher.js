// Run as a program with the file of an Xvfb screen. Finds the red pixels that are on the screen
// now, then polls one row through them and prints when red appears there, on the system's
// monotonic clock, with how long before that it was last seen to be absent.

import fs from "node:fs";

const RED = Buffer.of(0, 0, 255);
const POLL_MS = 0.7;

const screen = fs.readFileSync(process.argv[2]);
// An XWD file: a header of big-endian words, a colour map, then four bytes a pixel.
const word = (index) => screen.readUInt32BE(index * 4);
const [pixels, stride] = [word(0) + 12 * word(19), word(12)];

const middle = (screen.indexOf(RED, pixels) + screen.lastIndexOf(RED)) / 2;
const rowAt = pixels + Math.floor((middle - pixels) / stride) * stride;
const [file, row, idle] = [
  fs.openSync(process.argv[2]),
  Buffer.alloc(stride),
  new Int32Array(new SharedArrayBuffer(4)),
];

let [wasRed, polledAt] = [true, 0];
fs.writeSync(1, "watching\n");
for (;;) {
  fs.readSync(file, row, 0, stride, rowAt);
  const [isRed, now] = [row.includes(RED), Number(process.hrtime.bigint()) / 1e6];
  if (isRed && !wasRed) fs.writeSync(1, `${now} ${now - polledAt}\n`);
  [wasRed, polledAt] = [isRed, now];
  Atomics.wait(idle, 0, 0, POLL_MS);
}

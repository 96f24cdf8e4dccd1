// Simulated people who wait for an answer, and leave when their patience ends.

import fs from "node:fs";
import { scratch } from "./processes.js";

/** Random numbers that are the same for the same seed. */
export function dice(seed) {
  let state = seed;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  return {
    random,
    /** A whole, log-normal number. */
    around: (median, spread) => Math.ceil(median * Math.exp(spread * normal())),
  };
}

/** The browser's record of someone with this patience, whose answer is due after this wait. */
export function waiting(waitMs, patienceMs) {
  if (patienceMs < waitMs) return { vantage: "browser", outcome: "aborted", lead_ms: 0, total_ms: patienceMs };
  const marks = { first_token_ms: waitMs, first_content_ms: waitMs, first_paint_ms: waitMs, wait_ms: waitMs };
  return { vantage: "browser", outcome: "completed", lead_ms: 0, ...marks, total_ms: waitMs + 1500 };
}

/** Two variants with one back end, whose median is 2 s. Half of the people leave a spinner after 3 s, and a skeleton after 6 s. */
export function twoDesigns(count, seed = 1) {
  const { around } = dice(seed);
  return Array.from({ length: count }, (_, n) => {
    const variant = n % 2 ? "skeleton" : "spinner";
    const patienceMs = around(variant === "skeleton" ? 6000 : 3000, 0.6);
    return { id: `r${n}`, variant, ...waiting(around(2000, 0.8), patienceMs) };
  });
}

/** Writes records as JSON Lines, and returns the file's path. */
export function saved(records) {
  const file = `${scratch()}/records.jsonl`;
  fs.writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  return file;
}

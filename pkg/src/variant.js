// Gives each person one of several designs.

/** @import { Ink } from "../types/index.js" */

/** If the app gives no unit, each page load is a unit of its own. */
const OWN_UNIT = /* @__PURE__ */ Math.random();

/**
 * Hashes a text to an evenly spread number from 0 to 1. The hash must never change, or people would change designs.
 * @param {string} text
 */
const hashOf = (text) => {
  let hash = 0;
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 987654321);
    hash ^= hash >>> 16;
  }
  return (hash >>> 0) / 2 ** 32;
};

/**
 * Each name gets a score, and the highest wins (rendezvous hashing). So the order of the names does not matter, and a
 * new name takes people from the others without moving anybody among them.
 * @type {Ink["variant"]}
 */
export const chooseVariant = (names, { unit, weights = names.map(() => 1) } = {}) => {
  const scoreOf = (/** @type {string} */ name) => Math.log(hashOf([name, unit ?? OWN_UNIT, name].join()));
  const scores = names.map((name, index) => (weights[index] >= 0 ? scoreOf(name) / weights[index] : NaN));
  const best = Math.max(...scores);
  if (!isFinite(best)) throw new TypeError("firstink: variant needs names, and a weight for each");
  return names[scores.indexOf(best)];
};

/**
 * Puts a unit into one of 100 buckets. A bucket identifies nobody, but lets the verdict allow for people who return.
 * @param {unknown} unit
 */
export const bucketOf = (unit) => Math.floor(hashOf(`${unit ?? OWN_UNIT}`) * 100);

// Gives each person one of several designs.

/** @import { Ink } from "../types/index.js" */

/** Without a unit, each page load is one. */
const OWN_UNIT = /* @__PURE__ */ Math.random();

/**
 * A number from 0 to 1 that is spread evenly over all texts. It must never change, or people would change designs.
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
 * Each name draws a lot, and the highest wins (rendezvous hashing). So the order of the names does not matter,
 * and a new name takes people from the others without moving anybody among them.
 * @type {Ink["variant"]}
 */
export const chooseVariant = (names, { unit, weights = names.map(() => 1) } = {}) => {
  const lotOf = (/** @type {string} */ name) => Math.log(hashOf([name, unit ?? OWN_UNIT, name].join()));
  const lots = names.map((name, index) => (weights[index] >= 0 ? lotOf(name) / weights[index] : NaN));
  const best = Math.max(...lots);
  if (!isFinite(best)) throw new TypeError("firstink: variant needs names, and a weight for each");
  return names[lots.indexOf(best)];
};

// How `ink.variant` assigns designs. A server that imports the package gets the same as the page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init } from "../pkg/src/index.js";

const { variant } = init();

const COUNT = 40_000;
const UNITS = {
  numbers: Array.from({ length: COUNT }, (_, n) => n),
  addresses: Array.from({ length: COUNT }, (_, n) => `user${n}@example.com`),
};

const assign = (names, units, weights) => units.map((unit) => variant(names, { unit, weights }));

/** Within four standard errors. */
function assertShare(count, share, message) {
  assert.ok(Math.abs(count / COUNT - share) < 4 * Math.sqrt((share * (1 - share)) / COUNT), `${message}: ${count}`);
}

test("each name gets its share of the units", () => {
  for (const [kind, units] of Object.entries(UNITS)) {
    for (const weights of [
      [1, 1],
      [90, 10],
      [0.2, 0.3, 0.5],
      [1, 0, 1],
      [0.00001, 0.00003],
    ]) {
      const names = ["a", "b", "c"].slice(0, weights.length);
      const chosen = assign(names, units, weights);
      const sum = weights.reduce((sum, weight) => sum + weight);
      for (const [index, name] of names.entries()) {
        const count = chosen.filter((it) => it === name).length;
        if (weights[index]) assertShare(count, weights[index] / sum, `${name} of ${weights}, by ${kind}`);
        else assert.equal(count, 0);
      }
    }
  }
});

test("a unit keeps its name in any order of the names, and moves only to a name that is new", () => {
  const before = assign(["spinner", "skeleton"], UNITS.numbers);
  assert.deepEqual(assign(["skeleton", "spinner"], UNITS.numbers.map(String)), before);
  const after = assign(["spinner", "flow", "skeleton"], UNITS.numbers);
  assert.ok(after.every((name, index) => name === "flow" || name === before[index]));
});

test("experiments with other names are independent", () => {
  const first = assign(["spinner", "skeleton"], UNITS.addresses);
  const second = assign(["raw", "smooth"], UNITS.addresses);
  assertShare(first.filter((name, index) => name === "spinner" && second[index] === "raw").length, 0.25, "both");
});

test("no release may give a unit another name", () => {
  assert.equal(assign(["a", "b"], UNITS.numbers.slice(0, 24)).join(""), "ababbaababbaaaababaaaabb");
});

test("without a unit, one page load keeps one name", () => {
  assert.equal(new Set(Array.from({ length: 50 }, () => variant(["a", "b"]))).size, 1);
});

test("weights that cannot be meant are refused", () => {
  for (const weights of [[1], [0, 0], [-1, 2], [1, NaN], { a: 9, b: 1 }]) {
    assert.throws(() => variant(["a", "b"], { weights }), /weight/, JSON.stringify(weights));
  }
  assert.throws(() => variant([]), /name/);
});

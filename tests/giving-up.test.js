// What the commands print about people who gave up, and about values that are missing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "./support/firstink.js";
import { saved, twoDesigns, waiting } from "./support/people.js";

const times = (count, record) => Array.from({ length: count }, () => ({ ...record, id: crypto.randomUUID() }));
const printed = (command, records, ...args) => run(command, saved(records), ...args).stdout;

test("patience prints each variant's curve, and what a second is worth", () => {
  const table = printed("patience", twoDesigns(4000), "--by", "variant");
  assert.match(table, /^ skeleton +2000 +\d+ +[56]\d{3}\.0 /m);
  assert.match(table, /^ spinner +3 s +(4[5-9]|5[0-4])\.\d% /m);
  assert.match(table, /spinner: With every wait 1000 ms shorter, \d+ more of 1,000 people would stay/);
});

test("on scant data patience cannot tell", () => {
  assert.match(printed("patience", twoDesigns(20)), /cannot tell +cannot tell/);
});

test("a percentile that too many left before is printed as a lower bound", () => {
  const table = printed("report", [...times(80, waiting(500, 9000)), ...times(20, waiting(Infinity, 8000))]);
  assert.match(table, / 500\.0 .*≥8000\.0/);
  assert.match(table, /^ *20\.0% +13\.3% to 28\.9%/m);
});

test("a gate says what it did not see, and does not pass on a tenth", () => {
  const unseen = { outcome: "completed", first_content_ms: 300, missing: { first_paint_ms: "not_shown" } };
  const file = saved([...times(30, waiting(400, 9000)), ...times(270, unseen)]);
  const check = (...args) => run("check", file, "--budget", "first_paint_ms:p95<=800", ...args);
  const { status, stdout } = check();
  assert.equal(status, 3);
  assert.match(stdout, /270 not_shown|not_shown 270/);
  assert.equal(check("--min-seen", "0.1").status, 0);
});

test("no figure is printed as a negative zero, and a hit rate keeps its digits", () => {
  const arm = (variant, ms) => times(30, { variant, first_token_ms: ms, input_tokens: 100, cached_tokens: 86 });
  const records = [...arm("a", 400.01), ...arm("b", 400)];
  assert.doesNotMatch(printed("report", records, "--against", "variant=a"), /[-−]0(\.0)?\b/);
  assert.match(printed("report", records, "--metric", "hit_rate"), /86\.0%/);
});

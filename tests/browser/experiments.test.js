// `ink.variant`, and the page Experiments. `.ci/full dashboard` has scripted visitors on a real page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startFirstink } from "../support/firstink.js";
import { inLab } from "../support/lab.js";
import { waiting } from "../support/people.js";
import { CHAT } from "../support/rig.js";
import { DONE, words } from "../support/site.js";

/** So many people, of whom this many in a thousand give up. */
const arm = (variant, count, perThousand) =>
  Array.from({ length: count }, (_, n) => ({
    id: `${variant}${n}`,
    variant,
    received: Date.now() - (n / count) * 86_400_000,
    ...waiting(2500, (n * perThousand) % 1000 < perThousand ? 1500 : 9000),
  }));

inLab("experiments", (lab, rig) => {
  async function show(context, records) {
    const collector = await startFirstink();
    context.after(collector.stop);
    await collector.post("/v1/records", records);
    lab.url = collector.url;
    await lab.goto("#/experiments", ".cards .card");
  }

  test("ink.variant answers before the module has loaded, labels the record, and keeps the unit in the page", async () => {
    rig.script(CHAT, [...words("An answer."), DONE]);
    const choose = `<script>window.chosen = firstink.variant(["a", "b"], { unit: "jane@example.com", weights: [0, 1] })</script>`;
    await rig.open({ head: rig.tag() + choose });
    await rig.send();
    const [record] = await rig.flushed();
    assert.deepEqual([await rig.run(() => window.chosen), record.variant], ["b", "b"]);
    assert.doesNotMatch(JSON.stringify(rig.collector.stored()), /jane/);
    assert.ok(Number.isInteger(record.unit_bucket) && record.unit_bucket >= 0 && record.unit_bucket < 100);
    await rig.open({ head: rig.tag() + choose });
    await rig.send();
    assert.equal((await rig.flushed())[0].unit_bucket, record.unit_bucket);
  });

  test("3.0% against 8.4% names the winner, whichever arm is the base", async (context) => {
    await show(context, [...arm("spinner", 1000, 84), ...arm("skeleton", 1100, 30)]);
    assert.equal(await lab.text(".conclusion"), "skeleton keeps more people than spinner.");
    assert.match(await lab.text(".against"), /^With spinner, 8.4% give up, against 3.0% with skeleton: \+5.4 points/);
    assert.match(await lab.text(".arm"), /^skeleton\s+Base\s+3.0%\s+give up\s+95% interval 2.1% to 4.2%/);
    assert.deepEqual(await lab.texts(".warning"), []);
    await lab.set("[name=base]", "spinner");
    await lab.says(".against", /^With skeleton, .*−5.4 points/);
    assert.equal(await lab.text(".conclusion"), "skeleton keeps more people than spinner.");
  });

  test("it says how many more answers a verdict needs, and warns of uneven arms until the split is given", async (context) => {
    await show(context, [...arm("a", 900, 60), ...arm("b", 100, 50)]);
    assert.equal(await lab.text(".conclusion"), "It is too early to name a winner.");
    assert.match(await lab.text(".against"), /a verdict needs about [\d,]+000 more answers/);
    assert.match(await lab.text(".uneven"), /a has 90.0% and should have 50.0%/);
    await lab.set("[name=shares]", "a=90,b=10");
    await lab.says(".standing", /^Open$/);
    assert.deepEqual(await lab.texts(".warning"), []);
  });

  test("without variants it says how to start", async (context) => {
    await show(context, [{ id: "a", vantage: "browser", wait_ms: 1 }]);
    assert.match(await lab.text(".welcome pre"), /firstink.variant\(/);
  });
});

// For a turn without a record, debug mode and the overlay give the true reason.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startFirstink } from "../support/firstink.js";
import { until } from "../support/processes.js";
import { CHAT, OTHER, inBrowsers } from "../support/rig.js";
import { DONE, reply, words } from "../support/site.js";

const SPIES = `<script>{
  window.said = [];
  console.info = (text) => said.push(text);
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (init) { return (window.overlay = attach.call(this, init)); };
}</script>`;

const search = async (url) => (chat.add().textContent = await (await chat.post(url)).text());

/** Each has the reason, the tag's attributes, and what the app does. */
const CASES = {
  "results that come whole": [/came whole or in whole lines/, "", search, OTHER],
  "a request that fails": [/its request failed/, "", search, "/nowhere"],
  "no request": [/no request followed it/, "", () => {}],
  "a turn that is not sampled": [/not sampled/, 'data-sample-rate="0"'],
  "a target that matches nothing": [/`target` matches nothing.*#chat-log/, 'data-target="#chat-log"'],
  "a batch that is dropped": [/refused a batch, which is dropped \(413: too large/, 'data-endpoint="/"'],
  "an animation": [
    /in none of the messages/,
    "",
    async (url) => {
      const bubble = chat.add();
      await (await chat.post(url)).text();
      for (const word of "We are looking into this for you".split(" ")) await chat.sleep(50, bubble.append(`${word} `));
    },
    OTHER,
  ],
};

inBrowsers("a turn without a record", (rig) => {
  async function assertReason(reason, attributes, ...app) {
    rig.script(CHAT, [...words("A short answer."), DONE]);
    rig.site.route(OTHER, reply("Tide tables for March"));
    rig.site.route("/v1/beacon", reply('{"error":"too large"}', { status: 413 }));
    await rig.open({ head: SPIES + rig.tag(`data-debug data-overlay ${attributes}`) });
    await rig.ask("A secret question", ...app);
    const said = await until("a reason", () => rig.run(() => window.said.length && window.said));
    assert.equal(said.length, 1, `${said}`);
    assert.match(said[0], reason);
    assert.doesNotMatch(said[0], /secret/);
    const shown = await until("the overlay", () => rig.run(() => window.overlay?.querySelector("aside")?.textContent));
    assert.match(shown, reason);
  }

  for (const [name, values] of Object.entries(CASES)) test(name, () => assertReason(...values));

  test("the overlay does not repeat a notice about the target beside a later record", async () => {
    await assertReason(...CASES["a target that matches nothing"]);
    await rig.record();
    await rig.run(() => document.body.append(Object.assign(document.createElement("div"), { id: "chat-log" })));
    rig.site.route(CHAT, reply("{}", { status: 503 }));
    await rig.ask("Another question");
    assert.equal((await rig.records(2))[1].outcome, "error");
    assert.equal(await rig.run(() => window.overlay.querySelectorAll("aside").length), 0);
  });

  test("an origin that the collector refuses", async (context) => {
    // With `hosts` a collector is public, and no longer takes every page on loopback.
    const env = { FIRSTINK_READ_TOKEN: "r".repeat(32), FIRSTINK_WRITE_TOKEN: "w".repeat(32) };
    const strict = await startFirstink("serve", ["--hosts", "ink.example", "--origins", "https://app.example"], {
      env,
    });
    context.after(strict.stop);
    await assertReason(/403: .*origin/, `data-endpoint="${strict.url}"`);
  });
});

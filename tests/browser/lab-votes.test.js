// The blind vote: what a voter sees, how votes come back, and which ones are refused.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "../support/browser.js";
import { run, startFirstink } from "../support/firstink.js";
import { Lab, SHORT, inLab, pane } from "../support/lab.js";
import { scratch, until } from "../support/processes.js";
import { CHAT } from "../support/rig.js";
import { folder, reply } from "../support/site.js";

const PAIR = { scenario: { ttft_ms: 100, tokens_per_s: 200 }, texts: SHORT, panes: [pane("spinner"), pane("flow")] };

async function vote(lab) {
  await lab.browser.click(".play");
  await lab.says(".play", /second/);
  await lab.browser.click(".play");
  await lab.shown("[value=first]");
  await lab.browser.click("[value=first]");
}

inLab("votes", (lab, rig) => {
  function hostStatically() {
    const dir = scratch();
    assert.equal(run("lab", "--out", dir).status, 0);
    rig.site.route("/", folder(dir));
    lab.url = rig.site.url;
  }

  async function openAsDesigner(setup) {
    await lab.open(setup);
    await lab.browser.click("nav [href='#/vote']");
    await lab.shown(".results");
  }

  test("a vote is blind, goes to the pane that was shown, and merges with other people's", async () => {
    hostStatically();
    await lab.open(
      { scenario: { ttft_ms: 400 }, texts: SHORT, panes: [pane("spinner"), pane("flow")] },
      "#/vote",
      ".ballot",
    );
    const firsts = [];
    // Math.random decides the next round's order when a vote is cast.
    for (const [round, random] of [0.25, 0.75, 0.25].entries()) {
      if (round > 0) await lab.browser.click(".next-voter");
      await lab.browser.click(".play");
      firsts.push(
        await until("a pane", () =>
          lab.run(() => [...document.querySelectorAll(".ink-turn")].find((it) => it.offsetHeight)?.classList[1]),
        ),
      );
      await lab.says(".play", /second/);
      await lab.browser.click(".play");
      await lab.shown("[value=first]");
      assert.doesNotMatch(await lab.text("main"), /spinner|skeleton|flow/i);
      await lab.run(
        (random, count = 0) => void (Math.random = () => random + ++count / 1e6 + performance.now() / 1e9),
        random,
      );
      await lab.browser.click("[value=first]");
    }
    assert.notEqual(firsts[1], firsts[2]);
    const [header, ...mine] = (await lab.saved(".send-votes"))
      .trim()
      .split("\n")
      .map((line) => line.split(","));
    assert.deepEqual(
      mine.map((row) => row.slice(4)),
      firsts.map((first) => ["spinner", "flow", ...Array(2).fill(first === "ink-spinner" ? "a" : "b")]),
    );

    // With these, the spinner has 5 votes of 20.
    const lacking = 5 - firsts.filter((first) => first === "ink-spinner").length;
    const theirs = Array.from({ length: 17 }, (_, n) => [
      `v${n}`,
      "",
      `p${n}`,
      mine[0][3],
      "spinner",
      "flow",
      "a",
      n < lacking ? "a" : "b",
    ]);
    const file = (rows, separator) => [header, ...rows].map((row) => row.join(separator)).join("\r\n");
    await lab.drop({ "one.csv": file([...mine, ...theirs.slice(0, 9)], ","), "two.csv": file(theirs.slice(9), ";") });
    await lab.says(".dropped", /one.csv: 9 votes added. 3 here already.*two.csv: 8 votes added/s);
    await lab.says(".tally", /flow feels faster. 75% chose flow; the 95% interval is 53% to 89%/);
    await lab.says(".tally", /20 votes from 20 voters/);
    await lab.goto("#/vote", ".ballot");
    assert.equal(await lab.text(".results summary"), "Results of 20 votes");
  });

  test("on a collector a vote arrives by itself, and the voter learns no strategy", async (context) => {
    await openAsDesigner(PAIR);
    const link = new URL(await lab.copied(".results .copy button"));
    const voter = new Lab(await launch("chromium"), lab.url);
    context.after(voter.browser.close);
    await voter.goto(link.hash, ".ballot");
    await vote(voter);
    await voter.says(".ballot .empty", /Your vote has arrived/);
    assert.doesNotMatch(await voter.run(() => document.body.textContent.replace(/\.ink-.*\}/s, "")), /spinner|flow/i);
    assert.deepEqual(await voter.texts("a"), []);

    await lab.says(".results summary", /Results of 1 vote$/);
    await lab.goto(link.hash, ".results");
    await lab.says(".results summary", /Results of 1 vote$/);
    assert.match(await lab.saved(".save"), /,spinner,flow,(a,a|b,b)\n$/);
  });

  test("on a static site the voter is asked to send a file, in view on a phone, with other tabs' votes", async (context) => {
    hostStatically();
    // Only Chromium can emulate a phone.
    if (rig.engine === "chromium") await lab.onPhone(context);
    await lab.open(PAIR, "#/vote", ".ballot");
    await vote(lab);
    await lab.says(".ballot .empty", /only in this browser. Save it, and send the file/);
    assert.ok(await lab.run(() => document.querySelector(".send-votes").getBoundingClientRect().bottom < innerHeight));
    await lab.run(() => (localStorage["firstink.votes"] += "other-tab,,p,t,x,y,a,b\n"));
    assert.match(await lab.saved(".send-votes"), /,spinner,flow,.*\nother-tab,/);
  });

  test("a cold pane against a warm one is refused, and a stream that breaks off is marked", async () => {
    const panes = [pane("spinner"), pane("flow", { is_warm: true })];
    await openAsDesigner({ scenario: { prompt_tokens: 120_000 }, panes });
    assert.match(await lab.text(".notice"), /two streams and not two designs/);
    assert.deepEqual(await lab.texts(".ballot"), []);
    await lab.open({ ...PAIR, scenario: { sent_percent: 50 } }, "#/vote", ".ballot");
    assert.match(await lab.text(".ballot .empty"), /it is meant to break off/);
  });

  test("a round in which the live model fails does not count", async (context) => {
    rig.site.route(CHAT, reply("{}", { status: 503 }));
    const demo = await startFirstink("demo", ["--upstream", `${rig.site.url}/v1`, "--model", "tiny"]);
    context.after(demo.stop);
    lab.url = demo.url;
    await lab.open({ ...PAIR, source: "live" }, "#/vote", ".ballot");
    for (const round of [1, 2]) {
      await lab.browser.click(".play");
      await until("the request", () => rig.site.requests(CHAT).length === round);
      await lab.says(".ballot .empty", /this round does not count/);
      await lab.shown(".ballot .empty");
      assert.deepEqual(await lab.texts(".ballot form button"), ["Play the first"]);
    }
  });
});

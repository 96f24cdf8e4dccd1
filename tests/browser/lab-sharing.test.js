// How work leaves the lab: links and the static site.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { ENGINES, launch } from "../support/browser.js";
import { run, startFirstink } from "../support/firstink.js";
import { Lab, SHORT, decode, inLab, pane } from "../support/lab.js";
import { scratch, until } from "../support/processes.js";
import { CHAT, assertFields } from "../support/rig.js";
import { DONE, folder, gate, reasoning, reply, words } from "../support/site.js";

const COPY_LINK = ".actions .copy button";

/** The playhead is no part of a set-up, and moves by itself when the lab opens. */
const controls = (lab) =>
  lab.run(() =>
    [...document.querySelectorAll("main [name]:not([name=position])")].map((it) => [
      it.name,
      it.value,
      it.checked ?? null,
    ]),
  );

inLab(
  "the static lab",
  (lab, rig) => {
    test("works under a sub-path, and asks for nothing outside it", async () => {
      const dir = scratch();
      assert.equal(run("lab", "--out", dir).status, 0);
      rig.site.route("/teams/design/lab/", folder(dir));
      lab.url = `${rig.site.url}/teams/design/lab`;
      await lab.open({ texts: SHORT, panes: [pane("flow")] });
      assertFields((await lab.play())[0], { shift_px: [0, 1], first_paint_ms: [495, 900] });
      assert.deepEqual(await lab.texts("nav a"), ["Lab", "A/B vote", "What if"]);
      await lab.drop({ "one.json": JSON.stringify([{ rhythm: [[100, 0, 9, 1, 0]] }]) });
      await lab.says(".dropped", /one.json: 1 to replay/);
      const asked = await lab.run(() => performance.getEntriesByType("resource").map(({ name }) => name));
      assert.deepEqual(
        asked.filter((url) => !url.startsWith(`${lab.url}/app/`)),
        [],
      );
      assert.ok((await lab.copied(COPY_LINK)).startsWith(`${lab.url}/#/lab?s=1.`));
    });
  },
  { engines: ENGINES },
);

inLab(
  "sharing",
  (lab, rig) => {
    test("a link gives a fresh profile the same set-up", async (context) => {
      await lab.goto();
      for (const button of [
        ".add",
        "[value=Bursty]",
        "#pane-A .remove",
        "[value=Look]",
        "[value=Serif]",
        "[name=has_own_colours]",
      ]) {
        await lab.browser.click(button);
      }
      const edits = {
        "#pane-B [name=reveal]": "By word",
        "#settings-A [name=delay_ms]": 350,
        "[name=width_px]": 320,
        "[name=Accent]": "#aa3300",
        "[name=answer]": "改 <b> & #?%",
        "[name=words_per_minute]": 180,
      };
      for (const [selector, value] of Object.entries(edits)) await lab.set(selector, value);
      const link = await lab.copied(COPY_LINK);
      assertFields(decode(link), {
        "panes.0.delay_ms": 350,
        "panes.1.reveal": "words",
        "texts.answer": "改 <b> & #?%",
        "look.colours.accent": "#aa3300",
      });
      await until("the address to follow", () => lab.run((link) => location.href === link, link));

      const other = new Lab(await launch("chromium"), lab.url);
      context.after(other.browser.close);
      await other.goto(new URL(link).hash);
      assert.deepEqual(await controls(other), await controls(lab));
      assert.equal(await other.copied(COPY_LINK), link);
      assert.equal(await other.run(() => document.querySelector(".pane").offsetWidth), 320);
    });

    test("a damaged link gives a message and the defaults", async () => {
      await lab.goto();
      const defaults = await controls(lab);
      await lab.browser.click("[value=Bursty]");
      const { hash } = new URL(await lab.copied(COPY_LINK));
      for (const [damaged, cause] of [
        [hash.slice(0, -9), "it is damaged or was cut short"],
        ["#/lab?s=2.abc", "it was made by a newer firstink"],
        ["#/lab?record={}", "the record has no `rhythm`"],
      ]) {
        await lab.goto(damaged);
        assert.equal(await lab.text("[role=alert]"), `This link cannot be opened: ${cause}. These are the defaults.`);
        assert.deepEqual(await controls(lab), defaults);
      }
    });

    test("`firstink lab` replaces its own site, and no other", () => {
      const dir = scratch();
      assert.deepEqual([run("lab", "--out", dir).status, run("lab", "--out", dir).status], [0, 0]);
      fs.writeFileSync(`${dir}/index.html`, "mine");
      assertFields(run("lab", "--out", dir), { status: 2 });
      assert.equal(fs.readFileSync(`${dir}/index.html`, "utf8"), "mine");
    });

    test("a live model is asked once for all panes, and its failure is explained", async (context) => {
      rig.script(CHAT, [
        400,
        ...words("Let me think about this.", 60, reasoning),
        ...words("A **live** answer for every pane."),
        DONE,
      ]);
      const demo = await startFirstink("demo", ["--upstream", `${rig.site.url}/v1`, "--model", "tiny"]);
      context.after(demo.stop);
      lab.url = demo.url;
      await lab.open({ texts: { prompt: "My own prompt" }, panes: [pane("flow"), pane("thinking")] });
      await lab.browser.click("[value=Live]");
      const [flow, thinking] = await lab.play();
      assertFields(flow, { first_paint_ms: [695, 1200], shift_px: [0, 1] });
      assertFields(thinking, { first_reasoning_paint_ms: [395, flow.first_paint_ms - 100] });
      assert.deepEqual(await lab.texts(".ink-answer strong"), ["live", "live"]);
      await lab.play("#pane-A .solo");
      assert.deepEqual(
        rig.site.requests(CHAT).map(({ body }) => JSON.parse(body).messages[0].content),
        ["My own prompt"],
      );

      rig.site.route(CHAT, reply("{}", { status: 429 }));
      await lab.browser.click(".play");
      await lab.says(".notice", /^HTTP 429/);

      rig.script(CHAT, [gate()]);
      await lab.browser.click(".play");
      await lab.says(".notice", /^The model has sent nothing for \d+ s/);
    });
  },
  { engines: ["chromium"] },
);

// How work leaves the lab: links, the static site, code and votes.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { init } from "../../pkg/src/index.js";
import { ENGINES, launch } from "../support/browser.js";
import { run, startFirstink } from "../support/firstink.js";
import { Lab, SHORT, decode, inLab, pane } from "../support/lab.js";
import { scratch, until } from "../support/processes.js";
import { CHAT, assertFields } from "../support/rig.js";
import { DONE, folder, reasoning, reply, words } from "../support/site.js";

const COPY_LINK = ".actions .copy button";

const controls = (lab) =>
  lab.run(() => [...document.querySelectorAll("main [name]")].map((it) => [it.name, it.value, it.checked ?? null]));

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

    test("a copied strategy works on its own, and its records carry the variant", async () => {
      await lab.open({ texts: SHORT, panes: [pane("flow", { reveal: "smoothed" })] });
      await lab.browser.click(".export");
      await lab.shown("dialog pre");
      const code = await lab.copied("dialog .copy button");
      rig.script(CHAT, [400, ...words("From a real request, word by word."), DONE]);
      const ownStream = `<script type="module">${/<script type="module">(.*)\/\/ An example/s.exec(code)[1]}
      document.querySelector("#ask").onclick = async () => {
        const turn = startTurn(chooseDesign(document.querySelectorAll("template"), "jane"), document.querySelector("#answers"));
        let seen = 0;
        await chat.read(await chat.post("${CHAT}"), (text) => (turn.content(text.slice(seen)), (seen = text.length)));
        turn.end();
      };</script>`;
      rig.site.route("/as-copied", reply(code));
      rig.site.route(
        "/in-use",
        reply(code.replace(/<script type.*/s, () => `<script src="/pages/chat.js"></script>${rig.tag()}${ownStream}`)),
      );

      await rig.browser.goto(`${rig.site.url}/as-copied`);
      await rig.browser.click("#ask");
      await lab.shown(".ink-bars");
      await until("the whole answer", async () => (await lab.text("[role=status]")) === SHORT.answer);
      assert.equal(await lab.text(".ink-answer"), SHORT.answer);

      await rig.browser.goto(`${rig.site.url}/in-use`);
      await rig.run(() => firstink.ready);
      await rig.browser.click("#ask");
      assertFields(await rig.collector.find(), {
        variant: "flow-smoothed",
        shift_px: [0, 1],
        first_paint_ms: [395, 900],
      });

      // With a second template it is an experiment.
      const [template] = /<template .*?<\/template>/s.exec(code);
      const both = code.replace(
        "<template ",
        () => `${rig.tag()}${template.replace("flow-smoothed", "other")}<template `,
      );
      rig.site.route("/experiment", reply(both.replace('"template[data-variant]")', "$&, location.search")));
      for (const user of ["?1", "?2", "?3", "?4"]) {
        await rig.browser.goto(`${rig.site.url}/experiment${user}`);
        await rig.run(() => (firstink.label = (labels) => (window.labels = labels)));
        await rig.browser.click("#ask");
        assert.equal(
          await rig.run(() => window.labels.variant),
          init().variant(["other", "flow-smoothed"], { unit: user }),
        );
      }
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

    test("a vote is blind, goes to the pane that was shown, and merges with other people's", async () => {
      await lab.open(
        { scenario: { ttft_ms: 400 }, texts: SHORT, panes: [pane("spinner"), pane("flow")] },
        "#/vote",
        ".ballot",
      );
      const firsts = [];
      // Math.random decides the next round's order when a vote is cast.
      for (const random of [0.25, 0.75, 0.25]) {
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
      const [header, ...mine] = (await lab.saved(".save"))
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
      await lab.goto("#/vote", ".ballot");
      assert.equal(await lab.text(".results summary"), "Results of 20 votes");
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
    });
  },
  { engines: ["chromium"] },
);

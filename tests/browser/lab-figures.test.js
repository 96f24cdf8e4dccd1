// The lab's panes, and what the kit measures of them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SHORT, inLab, pane } from "../support/lab.js";
import { sleep, until } from "../support/processes.js";
import { assertFields } from "../support/rig.js";

inLab("the lab's figures", (lab) => {
  test("a continuous skeleton does not shift, and a mismatched one shifts by its offset", async () => {
    const panes = [
      pane("flow"),
      pane("skeleton", { offset_px: 37 }),
      pane("skeleton", { offset_px: 0 }),
      pane("blank"),
    ];
    await lab.open({ texts: SHORT, panes });
    const [flow, off, on, blank] = await lab.play();
    assertFields(flow, { variant: "flow", shift_px: [0, 1], first_feedback_ms: [-100, 350] });
    assertFields(off, { shift_px: [36, 38] });
    assertFields(on, { shift_px: [0, 1] });
    assertFields(blank, { shift_px: undefined, first_paint_ms: [495, 900] });

    const shown = await lab.figures();
    assertFields(shown[1], {
      shift_px: [off.shift_px - 0.5, off.shift_px + 0.5],
      wait_ms: [off.wait_ms - 6, off.wait_ms + 6],
    });
    assertFields(shown[3], { shift_px: "no skeleton", first_reasoning_paint_ms: "not shown" });
    assert.deepEqual(await lab.texts(".feel"), Array(4).fill("instant"));
  });

  test("a figure follows the page, not the settings", async () => {
    await lab.open({ texts: SHORT, panes: [pane("flow")] });
    await lab.run(() => document.head.insertAdjacentHTML("beforeend", "<style>.ink-answer { top: 50px }</style>"));
    await lab.play();
    assertFields((await lab.figures())[0], { shift_px: [49, 51] });
  });

  test("smoothing shortens the longest pause of the bursty preset", async () => {
    await lab.open({ panes: [pane("spinner"), pane("spinner", { reveal: "smoothed" })] });
    await lab.browser.click("[value=Bursty]");
    const [raw, smoothed] = await lab.play();
    assertFields(raw, { paint_gap_max_ms: [300, 600] });
    assertFields(smoothed, { variant: "spinner-smoothed", paint_gap_max_ms: [0, raw.paint_gap_max_ms - 100] });
  });

  test("on the reasoning preset, rendered thinking shows text long before the spinner", async () => {
    const panes = [
      pane("spinner"),
      pane("thinking"),
      pane("thinking", { is_summary: true }),
      pane("thinking", { is_first_turn: false }),
    ];
    await lab.open({ texts: SHORT, panes });
    await lab.browser.click("[value='Reasoning model']");
    await lab.play();
    const [spinner, raw, summary, collapsed] = await lab.figures();
    assertFields(spinner, { wait_ms: [3800, 4500], first_reasoning_paint_ms: "not shown" });
    for (const open of [raw, summary])
      assertFields(open, { wait_ms: [3800, 4500], first_reasoning_paint_ms: [495, 1000] });
    assertFields(collapsed, { first_reasoning_paint_ms: "not shown", first_feedback_ms: [0, 400] });
  });

  test("placeholders are feedback and never the answer; their delay counts", async () => {
    const panes = [pane("placeholder"), pane("outline"), pane("spinner", { delay_ms: 500 }), pane("background")];
    await lab.open({ scenario: { ttft_ms: 1000, tokens_per_s: 20 }, texts: SHORT, panes });
    await lab.play();
    const [placeholder, outline, delayed, background] = await lab.figures();
    for (const early of [placeholder, outline])
      assertFields(early, { first_feedback_ms: [0, 400], wait_ms: [995, 1400] });
    assertFields(delayed, { first_feedback_ms: [495, 900] });
    assertFields(background, { first_feedback_ms: [0, 400], wait_ms: [placeholder.wait_ms + 300, 3000] });
    assert.equal(await lab.text(".ink-notice"), "Your answer is ready");
    assert.equal((await lab.texts("#pane-B .flag")).length, 1);
  });

  test("a fast answer comes first, and the deeper one is measured from its own click", async () => {
    await lab.open({ scenario: { ttft_ms: 1200 }, texts: SHORT, panes: [pane("quick", { quick_ms: 200 })] });
    await lab.play();
    await lab.play("[data-action=deeper]", 1);
    assertFields((await lab.figures())[0], { wait_ms: [195, 600], deeper: [1195, 1600] });
    assert.equal((await lab.texts(".ink-answer"))[1], SHORT.answer);
  });

  test("a pane plays alone; a pause or slow motion yields no figures", async () => {
    await lab.open({
      scenario: { stall_ms: 1200, stall_after: 2 },
      texts: SHORT,
      panes: [pane("flow"), pane("spinner")],
    });
    await lab.play("#pane-B .solo");
    assert.deepEqual(await lab.texts(".wait span:first-of-type"), ["Play at 1× to measure", "to answer, alone"]);
    const before = await lab.figures();
    assertFields(before[1], { paint_gap_max_ms: [1100, 1600], paint_starved_ms: [500, 1500] });

    await lab.browser.click("[value='½×']");
    await lab.browser.click(".play");
    await lab.says(".ink-answer", /\w/);
    await lab.browser.click(".pause");
    const held = await lab.texts(".ink-answer");
    await sleep(300);
    assert.deepEqual([await lab.texts(".ink-answer"), await lab.figures()], [held, before]);
    await lab.set("[name=position]", 100);
    await until("the end", async () => (await lab.text(".ink-answer")) === SHORT.answer);
    await lab.set("[name=position]", 1);
    await until("the start", async () => (await lab.text(".ink-answer")) === "");
  });

  test("a record's rhythm is replayed from a dropped file and from a link", async () => {
    const record = {
      model: "m",
      tenant: "acme",
      rhythm: [
        [700, 0, 30, 5, 100],
        [900, 0, 30, 5, 100],
      ],
    };
    await lab.open({ panes: [pane("blank")] });
    await lab.drop({ "records.jsonl": JSON.stringify(record), "notes.txt": "hello" });
    await lab.says(".dropped", /records.jsonl: 1 to replay.*notes.txt cannot be used: it fits no format/s);
    const expected = { first_content_ms: [695, 850], gap_max_ms: [800, 1050], content_chars: 60 };
    assertFields((await lab.play())[0], expected);

    await lab.goto(`#/lab?record=${encodeURIComponent(JSON.stringify(record))}`);
    assertFields((await lab.play("#pane-A .solo"))[0], expected);
  });
});

inLab(
  "the lab's panes",
  (lab) => {
    test("Markdown is rendered, and HTML and script links stay text", async () => {
      const answer = `# 茶\n\n1. **one**\n2. \`two\`\n\n| a | b |\n|---|---|\n| 中 | 文 |\n\n\`\`\`js\n<b>x</b>\n\`\`\`\n
<img src=x onerror="throw 1"> and [a link](javascript:alert(1)) and ![a picture](/picture.png)`;
      await lab.open({
        scenario: { tokens_per_s: 200 },
        texts: { prompt: "<i>Hi</i>", answer },
        panes: [pane("outline", { promise: "heading, list 2, table, code, text" })],
      });
      assertFields((await lab.play())[0], { first_paint_ms: [495, 900] });
      const parts = await lab.texts(".stage :is(.ink-prompt, h3, ol strong, ol code, td, pre)");
      assert.deepEqual(parts, ["<i>Hi</i>", "茶", "one", "two", "中", "文", "<b>x</b>"]);
      assert.match(await lab.text(".ink-answer"), /<img src=x onerror="throw 1">/);
      assert.deepEqual(await lab.texts(".stage :is(img, b, [href^=javascript]), .flag"), []);
    });

    test("the presets that go wrong say so", async () => {
      await lab.open({ texts: SHORT, panes: [pane("spinner")] });
      await lab.browser.click("[value='Error midway']");
      assertFields((await lab.play())[0], { outcome: "error" });
      assert.deepEqual(
        await lab.texts(".ink-error, .announcer"),
        Array(2).fill("The answer broke off. Please try again."),
      );

      await lab.browser.click("[value='3 s stall']");
      await lab.says(".verdict", /runs out of text/);
      assert.equal((await lab.texts(".tracks .stall")).length, 1);
      await lab.set("[name=words_per_minute]", 60);
      await lab.says(".verdict", /stays ahead/);
    });

    test("a warm prompt answers before a cold one", async () => {
      await lab.open({ texts: SHORT, panes: [pane("spinner"), pane("spinner")] });
      await lab.browser.click("[value='120k cold and warm']");
      await lab.set("[name=prefill_per_s]", 100_000);
      const [cold, warm] = await lab.play();
      assertFields({ cold, warm }, { "cold.first_paint_ms": [1545, 1900], "warm.first_paint_ms": [405, 800] });
    });

    test("the what-if does its sums, and opens in the lab", async () => {
      await lab.goto("#/what-if", ".what-if");
      assert.deepEqual(await lab.texts(".headline strong"), ["25.5 s", "82 s"]);
      assert.match(await lab.text("#agent .share"), /^3% /);
      await lab.set("#reasoning [name=tokens]", 600);
      await lab.says("#reasoning .headline", /^10\.5 s/);
      await lab.browser.click("#reasoning .button");
      await lab.shown(".stage");
      assert.equal(await lab.run(() => document.querySelector("[name=reasoning_tokens]").value), "600");
    });
  },
  { engines: ["chromium"] },
);

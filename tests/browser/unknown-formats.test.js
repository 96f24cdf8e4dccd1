// Apps whose answers come in formats, envelopes and connections of their own. None gives the kit an option.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sleep, until } from "../support/processes.js";
import { CHAT, OTHER, assertFields, assertRising, inBrowsers, inEachEngine } from "../support/rig.js";
import { DONE, content, gate, inTurn, reply, sse, stream, words } from "../support/site.js";
import { serveSocket } from "../support/sockets.js";

const FIRST_HALF = "Tides turn twice a day, because the Moon ";
const SECOND_HALF = "pulls at the sea.";

/** An answer that starts after 600 ms and stalls for 700 ms. `event` gets the new word and all the text so far. */
function answer(event) {
  let all = "";
  const next = (word) => event(word, (all += word));
  return [600, ...words(FIRST_HALF, 50, next), 650, ...words(SECOND_HALF, 50, next)];
}

const token = (piece) => JSON.stringify({ kind: "piece", piece });
const TOKENS = [...answer(token), '{"kind":"finished"}'];

function assertMeasured(record, more) {
  const sinceClick = { ...record, first_content_ms: record.lead_ms + record.first_content_ms };
  assertFields(sinceClick, {
    outcome: "completed",
    found_by: "screen",
    first_content_ms: [595, 1000],
    wait_ms: [595, 1100],
    gap_max_ms: [550, 950],
    paint_gap_max_ms: [550, 950],
    content_chars: [55, 59],
    ...more,
  });
  assertRising(record, "first_content_ms", "first_paint_ms", "last_token_ms", "last_paint_ms");
}

/** The page opens one socket as it loads, as these apps do. `window.take` gets each message. */
const SOCKET = `<script>
  window.socket = new WebSocket("ws://" + location.host + "/live");
  window.opened = new Promise((resolve) => (socket.onopen = resolve));
  socket.onmessage = ({ data }) => window.take?.(data);
</script><button id="stop" type="button">Stop</button>`;

function askOnSocket() {
  chat.echo();
  const bubble = chat.add();
  window.take = (data) => bubble.append(JSON.parse(data).piece ?? "");
  window.socket.send('{"question":1}');
}

async function openWithSocket(rig, options) {
  await rig.open({ body: SOCKET, ...options });
  await rig.run(() => window.opened);
}

inBrowsers("an app's own ways around an answer", (rig) => {
  test("a relay that ends a known dialect with its own message has a record for each answer", async (context) => {
    const relayed = (content) => JSON.stringify({ content });
    const text = answer((delta) => relayed({ type: "text-delta", id: "t", delta }));
    const whole = [...text, relayed(null)];
    const socket = serveSocket(context, rig.site, whole, [...text, '{"type":"error"}'], whole);
    rig.site.route(OTHER, (request, response) => {
      socket.playNext();
      reply("{}", { type: "application/json" })(request, response);
    });
    const askByPost = (url) => {
      const bubble = chat.add();
      window.take = (data) => bubble.append(JSON.parse(data).content?.delta ?? "");
      return chat.post(url);
    };
    await openWithSocket(rig);
    await rig.ask("Why are there tides?", askByPost, OTHER);
    assertMeasured(await rig.record(), { found_by: "dialect" });
    await rig.ask("And why twice?", askByPost, OTHER);
    assertMeasured((await rig.records(2))[1], { found_by: "dialect", outcome: "error", error_type: "stream" });

    const earlier = (await rig.records(2)).map(({ id }) => id);
    await rig.ask("And if I leave at once?", askByPost, OTHER);
    await until("the text", () => rig.run(() => document.body.innerText.match(/the sea/g).length === 3));
    await sleep(200);
    await rig.browser.goto("about:blank");
    assertFields(await rig.collector.find(({ id }) => !earlier.includes(id)), { outcome: "completed" });
  });

  for (const [format, event] of Object.entries({ known: content, unknown: (piece) => sse({ piece }) })) {
    test(`a stream in a ${format} format that the app cancels as the page goes is abandoned`, async () => {
      rig.script(OTHER, [...words(FIRST_HALF, 50, event), gate()]);
      await rig.open({ attributes: `data-surface="${format}"` });
      await rig.run(() => addEventListener("beforeunload", () => window.request.abort()));
      const app = async (url) => {
        window.request = new AbortController();
        const bubble = chat.add();
        const { body } = await fetch(url, { method: "POST", signal: window.request.signal });
        for (const reader = body.getReader(); ;) {
          const read = await reader.read().catch(() => undefined);
          if (!read) return;
          const pieces = new TextDecoder().decode(read.value).matchAll(/"(?:piece|content)":"(.*?)"/g);
          bubble.append(...[...pieces].map(([, piece]) => piece));
        }
      };
      await rig.ask("Why are there tides?", app, OTHER);
      await until("the text", () => rig.run(() => document.body.innerText.includes("the Moon")));
      await rig.browser.goto("about:blank");
      assertFields(await rig.collector.find(({ surface }) => surface === format), { outcome: "abandoned" });
    });
  }

  test("an answer's shadow root is found behind thousands of nodes that are rendered with it", async (context) => {
    serveSocket(context, rig.site, TOKENS);
    await openWithSocket(rig);
    await rig.ask("Why are there tides?", async () => {
      window.socket.send('{"question":1}');
      await chat.sleep(200);
      const bubble = chat.add("<div></div>").attachShadow({ mode: "open" });
      const icons = chat.add(`<div>${"<span></span>".repeat(2000)}</div>`);
      for (const icon of icons.children) icon.attachShadow({ mode: "open" });
      window.take = (data) => bubble.append(JSON.parse(data).piece ?? "");
    });
    assertMeasured(await rig.record());
  });

  test("words that fade in after a delay count from then, though the first word did not fade", async () => {
    rig.script(CHAT, [...words("Tides turn twice", 50), DONE]);
    await rig.open();
    await rig.ask("Why are there tides?", (url) => {
      const bubble = chat.add();
      return chat.ask(url, (all) => {
        const isFirst = !bubble.textContent;
        const word = chat.add(`<span>${all.slice(bubble.textContent.length)}</span>`, bubble);
        if (!isFirst) word.animate({ opacity: [0, 1] }, { delay: 500, duration: 100, fill: "both" });
      });
    });
    assertFields(await rig.record(), { paint_gap_max_ms: [400, 750] });
  });
});

inEachEngine("an unknown format", (rig) => {
  test("deltas on one socket give a record for each question", async (context) => {
    serveSocket(context, rig.site, TOKENS, TOKENS);
    await openWithSocket(rig);
    for (const count of [1, 2]) {
      await rig.ask("Why are there tides?", askOnSocket);
      assertMeasured((await rig.records(count)).at(-1), { route: "/live", dialect: undefined });
    }
  });

  test("binary snapshots on a socket", async (context) => {
    const frame = (_, all) => Buffer.concat([Buffer.from([10, 255, 18, 1]), Buffer.from(all), Buffer.from([16, 1])]);
    serveSocket(context, rig.site, answer(frame));
    await openWithSocket(rig);
    await rig.ask("Why are there tides?", () => {
      const bubble = chat.add();
      window.take = async (blob) => (bubble.textContent = await blob.slice(4, -2).text());
      window.socket.send("question");
    });
    assertMeasured(await rig.record());
  });

  test("a POST asks, and an EventSource brings HTML and is closed by the app", async () => {
    rig.site.route(OTHER, reply('{"job":"7"}', { type: "application/json" }));
    rig.script("/jobs/7", [...answer((_, all) => sse({ html: `<p><b>${all}</b></p>` })), sse({ end: 1 }), gate()]);
    await rig.open();
    const app = async (url) => {
      const bubble = chat.add("<div></div>");
      const source = new EventSource(`/jobs/${(await (await chat.post(url)).json()).job}`);
      source.onmessage = ({ data }) => {
        const { html } = JSON.parse(data);
        if (html) bubble.innerHTML = html;
        else source.close();
      };
    };
    await rig.ask("Why are there tides?", app, OTHER);
    assertMeasured(await rig.record(), { route: "/jobs/:id" });
  });

  test("frames of a protocol on a model's path are not the answer's text", async () => {
    const framed = answer((word) => `tok|${Date.now()}|"${word}"\n`);
    rig.script("/api/chat", framed, { headers: { "content-type": "text/plain", "x-content-type-options": "nosniff" } });
    await rig.open();
    await rig.ask("Why are there tides?", () => {
      const bubble = chat.add();
      const request = new XMLHttpRequest();
      const pieces = () => [...request.responseText.matchAll(/"(.*)"/g)].map((match) => match[1]);
      request.onprogress = () => (bubble.textContent = pieces().join(""));
      request.open("POST", "/api/chat");
      request.send();
    });
    assertMeasured(await rig.record(), { status: 200 });
  });

  test("a known dialect inside Socket.IO wins over the screen", async (context) => {
    const event = (data) => `42["events",${JSON.stringify({ chat: 1, data })}]`;
    const chunk = (delta, finish_reason) => event({ model: "m-1", choices: [{ index: 0, delta, finish_reason }] });
    const socket = serveSocket(context, rig.site, ["2", ...answer((content) => chunk({ content })), chunk({}, "stop")]);
    rig.site.route(CHAT, (request, response) => {
      socket.playNext();
      reply('{"status":true}', { type: "application/json" })(request, response);
    });
    await openWithSocket(rig);
    await rig.ask("Why are there tides?", (url) => {
      const bubble = chat.add();
      window.take = (data) => bubble.append(/"content":"(.*?)"/.exec(data)?.[1] ?? "");
      return chat.post(url);
    });
    assertMeasured(await rig.record(), { found_by: "dialect", dialect: "openai-chat", model: "m-1" });
  });

  test("a chat in a frame of the page's origin", async () => {
    rig.script(
      OTHER,
      answer((word) => `data: ${token(word)}\n\n`),
    );
    const frame = `<link rel="stylesheet" href="/pages/chat.css"><script src="/pages/chat.js"></script>
      <div id="log"></div><form><input id="prompt"><button id="send">Send</button></form><script>
      chat.onSend = () => {
        const bubble = chat.add();
        chat.listen("${OTHER}", (data) => bubble.append(JSON.parse(data).piece));
      };</script>`;
    rig.site.route("/frame", reply(frame));
    await rig.open({ body: '<iframe src="/frame" width="600" height="400"></iframe>' });
    await rig.browser.command("POST", "/frame", { id: 0 });
    await rig.browser.type("#prompt", "Why are there tides?");
    await rig.browser.click("#send");
    await rig.browser.command("POST", "/frame/parent");
    assertMeasured(await rig.record());
  });
});

inBrowsers("a known channel of an unknown format", (rig) => {
  /** Has one answer, so that the channel is known, and asks again. */
  async function askTwice(context, second, attributes) {
    serveSocket(context, rig.site, TOKENS, second);
    await openWithSocket(rig, { attributes });
    await rig.ask("Why are there tides?", askOnSocket);
    await rig.record();
    await rig.ask("And why twice?", askOnSocket);
  }

  test("a person who leaves before any text is counted", async (context) => {
    await askTwice(context, [], 'data-surface="left"');
    await sleep(700);
    await rig.browser.goto("about:blank");
    const record = await rig.collector.find(({ surface, outcome }) => surface === "left" && outcome === "abandoned");
    assertFields(record, { found_by: "screen", route: "/live", total_ms: [650, 5000], first_content_ms: undefined });
  });

  test("the answer replaces the record that was sent while the tab was hidden", async (context) => {
    const rest = gate();
    await askTwice(context, [rest, ...TOKENS], 'data-surface="back"');
    const show = await rig.browser.hide();
    const standIn = await rig.collector.find(({ surface, outcome }) => surface === "back" && outcome === "abandoned");
    await show();
    rest.open();
    await rig.collector.find(({ id, outcome }) => id === standIn.id && outcome === "completed");
  });

  test("Stop before any text is an abort", async (context) => {
    await askTwice(context, []);
    await sleep(500);
    await rig.browser.click("#stop");
    assertFields((await rig.records(2))[1], { outcome: "aborted", total_ms: [450, 3000], wait_ms: undefined });
  });

  const FAILURES = {
    stream: [400, '{"kind":"failed","error":{"code":"overloaded"}}'],
    network: [400, (client) => client.terminate()],
  };
  for (const [type, steps] of Object.entries(FAILURES)) {
    test(`a failure of the ${type} before any text is an error`, async (context) => {
      await askTwice(context, steps);
      assertFields((await rig.records(2))[1], { outcome: "error", error_type: type, total_ms: [395, 900] });
    });
  }

  test("a refusal is an error with its status", async () => {
    const events = answer((word) => `data: ${token(word)}\n\n`);
    rig.site.route(OTHER, inTurn(stream(events), reply("Busy", { status: 503 })));
    await rig.open();
    const app = async (url) => {
      const bubble = chat.add();
      const response = await chat.post(url);
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        for (const [, piece] of read.value.matchAll(/"piece":"(.*?)"/g)) bubble.append(piece);
      }
    };
    await rig.ask("Why are there tides?", app, OTHER);
    assertMeasured(await rig.record(), { status: 200, first_chunk_ms: [595, 1000] });
    await rig.ask("And why twice?", app, OTHER);
    assertFields((await rig.records(2))[1], { outcome: "error", status: 503, error_type: "http" });
  });

  test("an answer of one word is an answer", async (context) => {
    await askTwice(context, [400, token("Gravity."), '{"kind":"finished"}']);
    await until("the word", () => rig.run(() => document.querySelector("#log").textContent.endsWith("Gravity.")));
    await sleep(200);
    assertFields((await rig.flushed())[1], { outcome: "completed", wait_ms: [395, 900] });
  });

  test("an answer that the app reports by hand has no second record", async (context) => {
    serveSocket(context, rig.site, TOKENS);
    await openWithSocket(rig);
    await rig.ask("Why are there tides?", () => {
      const bubble = chat.add();
      window.socket.send("question");
      const turn = firstink.start();
      return new Promise((resolve) => {
        window.take = (data) => {
          const { piece } = JSON.parse(data);
          if (!piece) return resolve(turn.end());
          turn.content(piece);
          bubble.append(piece);
        };
      });
    });
    const records = await rig.flushed();
    assert.equal(records.length, 1);
    assertMeasured(records[0], { found_by: "hand" });
  });

  test("a title in a known dialect does not take the wait from an answer in none", async (context) => {
    serveSocket(context, rig.site, TOKENS);
    rig.script(CHAT, [100, ...words("Tides explained"), DONE]);
    await openWithSocket(rig);
    await rig.ask("Why are there tides?", `(url) => ((${askOnSocket})(), chat.ask(url, () => {}))`);
    const records = await rig.records(2);
    assertMeasured(records.find(({ route }) => route === "/live"));
    assert.equal(records.find(({ route }) => route === CHAT).phase, "background");
  });
});

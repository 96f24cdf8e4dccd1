// Whatever the kit does, the app gets the same bytes, errors and cancellation as without it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/processes.js";
import { CHAT, OTHER, assertFields, inEachEngine } from "../support/rig.js";
import { DONE, content, gate, reply, sse, words } from "../support/site.js";

const EMPTY_WASM = Buffer.from("\0asm\x01\0\0\0");

/** Each takes a response and its controller, reads a little, and gives up. */
const CANCELS = {
  "reader.cancel()": async (response) => {
    const reader = response.body.getReader();
    await reader.read();
    await chat.sleep(200);
    await reader.cancel();
  },
  "body.cancel()": async (response) => {
    await chat.sleep(200);
    await response.body.cancel();
  },
  "cancelling a piped stream": async (response) => {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    await reader.read();
    await chat.sleep(200);
    await reader.cancel();
  },
  "leaving for await": async (response) => {
    for await (const bytes of response.body) if (await chat.sleep(200).then(() => bytes)) break;
  },
  "abort()": async (response, controller) => {
    const reader = response.body.getReader();
    await reader.read();
    await chat.sleep(200);
    controller.abort();
    const error = await reader.read().catch((error) => error);
    if (error.name != "AbortError") throw new Error(`got ${error}`);
  },
};

inEachEngine("the fetch tap", (rig) => {
  for (const [name, cancel] of Object.entries(CANCELS)) {
    // WebKit cannot iterate a stream, with the tap or without.
    if (name === "leaving for await" && rig.engine === "webkit") continue;
    test(`${name} closes the connection, and the outcome is aborted`, async () => {
      // Firefox acts on a cancel when the next bytes come, with the tap or without.
      const pings = rig.engine === "firefox" ? Array(20).fill([300, ": ping\n\n"]).flat() : [];
      rig.script(CHAT, [content("Never ending"), ...pings, gate()]);
      await rig.open();
      const script = `async (url, controller = new AbortController()) => (${cancel})(await chat.post(url, { signal: controller.signal }), controller)`;
      await rig.run(script, CHAT);
      await until("the connection to close", () => rig.site.requests(CHAT)[0].wasCut);
      assertFields((await rig.flushed())[0], { outcome: "aborted", content_chars: 12, gap_max_ms: [100, Infinity] });
    });
  }

  test("the app keeps a real Response, and native APIs take it", async () => {
    rig.site.route("/moved", reply("", { status: 307, headers: { location: CHAT } }));
    rig.script(CHAT, [content("Hi"), DONE]);
    rig.site.route("/module", reply(EMPTY_WASM, { type: "application/wasm" }));
    await rig.open({ attributes: 'data-match="/mo"' });
    const found = await rig.run(async () => {
      const response = await fetch("/moved");
      const describe = ({ url, type, redirected }) => [new URL(url).pathname, type, redirected];
      const cache = await caches.open("test");
      const copy = response.clone();
      const [original, cloned] = [describe(response), describe(copy)];
      await cache.put("/kept", response);
      const { instance } = await WebAssembly.instantiateStreaming(fetch("/module"));
      const texts = [await (await cache.match("/kept")).text(), await copy.text()];
      return { original, cloned, texts, used: response.bodyUsed, ran: !!instance };
    });
    const described = [CHAT, "basic", true];
    assert.deepEqual(found, {
      original: described,
      cloned: described,
      texts: Array(2).fill(content("Hi") + DONE),
      used: true,
      ran: true,
    });
    assertFields((await rig.flushed())[0], { outcome: "completed", content_chars: 2 });
  });

  test("fetch resolves before the body ends, and a slow reader gets its backlog at once", async () => {
    const rest = gate();
    rig.script(CHAT, [content("First"), rest, ...words("a b c d e f", 20), DONE]);
    await rig.open();
    await rig.run(async (url) => (window.reader = (await chat.post(url)).body.getReader()).read(), CHAT);
    rest.open();
    await rig.record();
    const backlog = await rig.run(async () => new TextDecoder().decode((await window.reader.read()).value));
    assert.equal(backlog, words("a b c d e f", "").join("") + DONE);
  });

  test("an app that starts to read late gets every byte, and the kit counts each once", async () => {
    const rest = gate();
    rig.script(CHAT, [...words("Some came early.", 20), rest, content(" More came late."), DONE]);
    await rig.open();
    await rig.run(async (url) => {
      const response = await chat.post(url);
      await chat.sleep(300);
      window.reading = chat.read(response);
    }, CHAT);
    rest.open();
    assert.equal(await rig.run(() => window.reading), "Some came early. More came late.");
    assertFields((await rig.flushed())[0], { outcome: "completed", content_chars: 32 });
  });

  test("arguments pass through as they are, and no header is added", async () => {
    rig.script(CHAT, [content("Hi"), DONE]);
    const spy = `<script>{ const real = fetch; fetch = (...args) => ((window.passed = args), real(...args)); }</script>`;
    await rig.open({ head: spy + rig.tag() });
    const wasUntouched = await rig.run(async (url) => {
      const form = new FormData();
      form.set("file", new Blob(["some bytes"]));
      const request = new Request(url, { method: "POST", body: "in a request" });
      const untouched = [];
      for (const args of [[new URL(url, location), Object.freeze({ method: "post", body: form })], [request]]) {
        const sent = fetch(...args);
        untouched.push(args.length == window.passed.length && args.every((arg, index) => arg === window.passed[index]));
        await (await sent).text();
      }
      await (await window.nativeFetch(url, { method: "POST", body: "bare" })).text();
      return untouched;
    }, CHAT);
    assert.deepEqual(wasUntouched, [true, true]);
    const [form, request, bare] = rig.site.requests(CHAT);
    assert.match(`${form.body}`, /some bytes/);
    assert.equal(`${request.body}`, "in a request");
    assert.deepEqual(Object.keys(request.headers).sort(), Object.keys(bare.headers).sort());
    assert.equal((await rig.flushed()).length, 2);
  });

  test("errors are the browser's own, and a failed model request makes a record", async () => {
    rig.site.route(CHAT, (_, response) => response.destroy());
    await rig.open();
    const [tapped, bare] = await rig.run(async (url) => {
      const errors = (send) =>
        Promise.all([[url, { method: "POST" }], ["http://"], []].map((args) => send(...args).catch(String)));
      return [await errors(fetch), await errors(window.nativeFetch)];
    }, CHAT);
    assert.deepEqual(tapped, bare);
    assertFields((await rig.flushed())[0], { outcome: "error", error_type: "network", status: undefined });
  });

  test("a connection that is cut is a truncated answer", async () => {
    rig.script(CHAT, [content("Half"), 150, (response) => response.destroy()]);
    await rig.open();
    await rig.run((url) => chat.ask(url).catch(() => {}), CHAT);
    assertFields((await rig.flushed())[0], { outcome: "truncated", content_chars: 4 });
  });

  for (const order of ["before", "after"]) {
    test(`another tool may wrap fetch ${order} the kit`, async () => {
      rig.script(CHAT, [...words("Through both."), DONE]);
      const tool = `<script>{ const real = fetch; fetch = async (...args) => {
        const response = await real(...args);
        if (args[0] == "${CHAT}") window.copy = response.clone().text();
        return response;
      }; }</script>`;
      await rig.open({ head: order === "before" ? tool + rig.tag() : rig.tag() + tool });
      assert.equal(await rig.run((url) => chat.ask(url), CHAT), "Through both.");
      assert.match(await rig.run(() => window.copy), /\[DONE\]/);
      assertFields((await rig.flushed())[0], { outcome: "completed", content_chars: 13 });
    });
  }

  test("a body that another tool has used is skipped", async () => {
    rig.script(CHAT, [content("Hi"), DONE]);
    const tool = `<script>{ const real = fetch; fetch = async (...args) => {
      const response = await real(...args);
      if (args[0] == "${CHAT}") response.saved = await response.text();
      return response;
    }; }</script>`;
    await rig.open({ head: tool + rig.tag() });
    assert.match(await rig.run(async (url) => (await chat.post(url)).saved, CHAT), /Hi/);
    assert.deepEqual(await rig.flushed(), []);
  });

  test("other responses are not touched, and a stream of notifications is let go whole", async () => {
    const notifications = Array.from({ length: 50 }, (_, unread) => sse({ type: "inbox", unread }));
    rig.script(
      OTHER,
      notifications.flatMap((event) => [event, 2]),
    );
    rig.site.route("/data", reply("{}", { type: "application/json" }));
    await rig.open();
    assert.equal(await rig.run(async () => Object.hasOwn(await chat.post("/data"), "body")), false);
    assert.equal(
      await rig.run(async (url) => new Response((await fetch(url)).body).text(), OTHER),
      notifications.join(""),
    );
    await rig.run(() => chat.post("/nowhere"));
    assert.deepEqual(await rig.flushed(), []);
  });

  test("a URL that has streamed an answer counts when it fails", async () => {
    rig.script("/chats/1001/ask", [content("Hi"), DONE]);
    await rig.open();
    await rig.run(async () => (await chat.ask("/chats/1001/ask"), chat.post("/chats/1002/ask")));
    assertFields((await rig.records(2))[1], {
      route: "/chats/:id/ask",
      outcome: "error",
      status: 404,
      error_type: "http",
    });
  });
});

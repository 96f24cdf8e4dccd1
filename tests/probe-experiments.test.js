// What each experiment sends, and what its summary makes of the answers.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { scratch } from "./support/processes.js";
import { experiment, probe, startProvider } from "./support/provider.js";

const salt = ({ prompt }) => prompt.slice(1, 13);

/** The provider's calls with this phase. */
const callsOf = (provider, rows, phase) =>
  rows.filter((row) => row.phase === phase).map((row) => provider.calls.find(({ id }) => `q-${id}` === row.request_id));

for (const [api, route, charsPerToken] of [
  ["chat", "/v1/chat/completions", 4],
  ["responses", "/v1/responses", 2.5],
  ["anthropic", "/v1/messages", 5],
]) {
  test(`cold_warm over ${api}: calibrated sizes, fresh salts, and warm calls that only append`, async (context) => {
    const provider = await startProvider(context, { charsPerToken });
    const flags = `--api ${api} --experiments cold_warm --sizes 700 20k --cold-n 4 --warm-n 6 --region desk`;
    const { rows, summary, status } = await experiment(provider.base, flags);
    assert.deepEqual([status, rows.length, provider.calls.length], [0, 24, 24]);
    assert.ok(provider.calls.every((call) => call.route === route && call.body.tools.length === 4 && call.body.stream));
    assert.ok(rows.every((row) => row.vantage === "probe" && row.model === "m" && row.region === "desk"));

    const [cold, prime, warm] = ["cold", "prime", "warm"].map((phase) => callsOf(provider, rows, phase));
    assert.equal(new Set([...cold, ...prime].map(salt)).size, 10);
    for (const row of rows.filter(({ phase }) => phase === "cold"))
      assert.ok(Math.abs(row.input_tokens / row.target_tokens - 1) < 0.1, `${row.input_tokens}`);
    [prime[0], ...warm.slice(0, 5)].forEach((call, index) => assert.ok(warm[index].prompt.startsWith(call.prompt)));
    const order = rows.filter(({ target_tokens }) => target_tokens === 700).map(({ phase }) => phase[0]);
    assert.match(order.join(""), /^p.*(c.*w.*c|w.*c.*w)/);

    const cells = summary.cells.map(({ target_tokens, phase, n, hit_rate }) => [
      target_tokens,
      phase,
      n,
      hit_rate > 0.8,
    ]);
    const expected = [700, 20_000].flatMap((size) => [
      [size, "cold", 4, false],
      [size, "warm", 6, true],
    ]);
    assert.deepEqual([cells, summary.left_out, summary.warnings.length], [expected, 4, 1]);
  });
}

test("a seed gives the same conversation again, under new salts", async (context) => {
  const provider = await startProvider(context);
  const flags = "--experiments cold_warm --sizes 900 --cold-n 1 --warm-n 0 --seed";
  for (const seed of [7, 7, 8]) await experiment(provider.base, `${flags} ${seed}`);
  const [a, b, c] = [2, 5, 8].map((index) => provider.calls[index]);
  assert.notEqual(salt(a), salt(b));
  assert.ok(a.body.tools[0].function.description.startsWith(salt(a)));
  const [first, again, other] = [a, b, c].map((call) => call.prompt.replaceAll(salt(call), ""));
  assert.ok(first === again && first !== other);
});

test("cache_break: a timestamp and reordered tools lose the cache, and keys are sent", async (context) => {
  const provider = await startProvider(context);
  const { summary, rows } = await experiment(
    provider.base,
    "--experiments cache_break --break-size 3000 --cache-break-n 30",
  );
  const kept = Object.fromEntries(summary.cells.map(({ variant, hit_rate }) => [variant, hit_rate > 0.5]));
  assert.deepEqual(kept, {
    stable: true,
    timestamp: false,
    reordered_unique: false,
    stable_key: true,
    changing_key: true,
  });
  assert.deepEqual(
    summary.findings.map((text) => text.split(" drops")[0]),
    ["timestamp", "reordered_unique"],
  );
  const of = (variant) =>
    callsOf(
      provider,
      rows.filter((row) => row.variant === variant),
      "warm",
    );
  assert.ok(of("reordered_unique").every(({ cached, input }) => cached < input / 10));
  const keys = (variant) => new Set(of(variant).map(({ body }) => body.prompt_cache_key));
  assert.deepEqual([[...keys("stable")], keys("stable_key").size, keys("changing_key").size], [[undefined], 1, 30]);
});

test("parallel: calls are open together, share the primed prefix and differ at the end", async (context) => {
  const provider = await startProvider(context, { answer: (call) => void (call.delayMs = 200) });
  const { rows } = await experiment(
    provider.base,
    "--experiments parallel --sizes 2000 --parallel-width 5 --parallel-rounds 2",
  );
  const [[prime], warm] = ["prime", "warm"].map((phase) => callsOf(provider, rows, phase));
  assert.deepEqual([provider.mostAtOnce, new Set(warm.map(({ prompt }) => prompt)).size], [5, 10]);
  assert.ok(warm.every(({ prompt }) => prompt.startsWith(prime.prompt)));
});

test("concurrency: the ladder finds the rung at which the slots are full", async (context) => {
  const provider = await startProvider(context, { slots: 2, answer: (call) => void (call.delayMs = 200) });
  const { summary, rows } = await experiment(
    provider.base,
    "--experiments concurrency --concurrency 1,2,8 --concurrency-rounds 3",
  );
  assert.deepEqual(
    summary.cells.map(({ concurrency, n }) => [concurrency, n]),
    [
      [1, 3],
      [2, 6],
      [8, 24],
    ],
  );
  assert.match(summary.findings[0], /^Requests queue.* from concurrency 8/);
  assert.deepEqual([rows[0].phase, summary.left_out], ["warmup", 1]);
});

test("length fits the prefill rate, and decode warns of uneven answers", async (context) => {
  const answer = (call) => {
    call.delayMs = call.body.tools ? call.input / 10 : 0;
    call.words = Array(call.id.endsWith("3") ? 3 : 9).fill("a ");
  };
  const provider = await startProvider(context, { answer });
  const { summary } = await experiment(
    provider.base,
    "--experiments length decode --sizes 1k 4k 8k --length-n 2 --max-tokens 9",
  );
  assert.ok(Math.abs(summary.fits[0].prefill_tokens_per_s / 10_000 - 1) < 0.2, JSON.stringify(summary.fits));
  assert.ok(provider.calls.every(({ body }) => body.max_completion_tokens === 9));
  assert.match(summary.warnings.join(), /ignore_eos/);
});

test("ab: arms take turns, differ in one thing, and get an interval and a share of valid JSON", async (context) => {
  const answer = (call) => {
    call.delayMs = call.headers["x-node"] === "7" ? 200 : 0;
    call.words = call.body.response_format ? ['{"a":', "1}"] : ["Sure! {"];
  };
  const provider = await startProvider(context, { answer });
  const arms = ["--header", "control=X-Node: 1", "--header", "pinned=X-Node: 7", "--header", "X-All: yes"];
  arms.push("--extra-body", 'json={"response_format":{"type":"json_object"},"stream_options":null}');
  const { summary, rows } = await experiment(provider.base, "--experiments ab --sizes 600 --ab-n 6", arms);
  assert.deepEqual(
    summary.cells.map((it) => [it.variant, it.n, it.valid_json]),
    [
      ["control", 6, 0],
      ["pinned", 6, 0],
      ["json", 6, 1],
    ],
  );
  const { against, p50_low, p50_high, clear } = summary.differences.find(({ variant }) => variant === "pinned");
  assert.ok(against === "control" && clear && p50_low > 50 && p50_high > p50_low, `${p50_low}`);
  const order = rows.filter(({ phase }) => phase === "warm").map(({ variant }) => variant);
  for (let round = 0; round < 6; round++) assert.equal(new Set(order.slice(3 * round, 3 * round + 3)).size, 3);
  assert.ok(
    provider.calls.every(
      ({ headers, body }) => headers["x-all"] && "stream_options" in body !== "response_format" in body,
    ),
  );
});

test("ab holds a flag without a name against a control", async (context) => {
  const provider = await startProvider(context, {
    answer: (call) => void (call.cached *= call.body.cache_prompt ?? 1),
  });
  const { summary, stderr } = await experiment(provider.base, "--experiments ab --sizes 900 --ab-n 2", [
    "--extra-body",
    '{"cache_prompt":false}',
  ]);
  assert.deepEqual(
    summary.cells.map((it) => [it.variant, it.hit_rate > 0.5]),
    [
      ["control", true],
      ["arm1", false],
    ],
  );
  assert.match(stderr, /arm1 sets cache_prompt/);
});

test("channels take turns, each with its own API, model and key", async (context) => {
  const [a, b] = [
    await startProvider(context),
    await startProvider(context, { answer: (call) => void (call.delayMs = 200) }),
  ];
  const flags = `run --base-url near=${a.url} far=${b.base}/messages --models near=x far=y --key-env far=OTHER --experiments decode --decode-n 3`;
  const { stdout } = await probe(flags, [], { MODEL_ACCESS_KEY: "first-key", OTHER: "second-key" });
  assert.match(stdout, /x +near +3\*[^]*y +far +3\*/);
  const sent = ({ route, body, headers }) => [route, body.model, headers.authorization, headers["x-api-key"]];
  assert.deepEqual(sent(a.calls[0]), ["/v1/chat/completions", "x", "Bearer first-key", undefined]);
  assert.deepEqual(sent(b.calls[0]), ["/v1/messages", "y", undefined, "second-key"]);
  assert.ok(a.requests("/v1/chat/completions")[2].at > b.requests("/v1/messages")[1].at);
});

test("replay sends a log's requests as they were, and lint sends nothing", async (context) => {
  const [provider, log] = [await startProvider(context), `${scratch()}/agent.jsonl`];
  const tools = [{ type: "function", function: { name: "t", parameters: { z: 1, a: 2 } } }];
  const bodies = ["09:00:01", "09:00:01", "09:00:07"].map((time, turn) => {
    const history = Array.from({ length: turn * 2 + 1 }, (_, n) => ({
      role: n % 2 ? "assistant" : "user",
      content: `private ${n}`,
    }));
    const messages = [{ role: "system", content: `Now: ${time}. ${"Be brief. ".repeat(99)}` }, ...history];
    return { model: "theirs", messages, tools, max_completion_tokens: 40 };
  });
  fs.writeFileSync(log, bodies.map((body) => JSON.stringify(body)).join("\n"));
  const lint = await probe("lint", [log]);
  assert.match(
    lint.stdout,
    /2 +line 2 +100\.0% +- +only appends\n +3 +line 3 .* messages\[0\]\.content, character 13 +a timestamp/,
  );

  const { stdout, stderr } = await probe(`run --base-url ${provider.base} --log`, [log]);
  const added = { stream: true, stream_options: { include_usage: true } };
  assert.deepEqual(
    provider.requests("/v1/chat/completions").map(({ body }) => `${body}`),
    bodies.map((body) => JSON.stringify({ ...body, ...added })),
  );
  assert.match(stdout, /1 of 2 warm calls missed the cache/);
  assert.doesNotMatch(lint.stdout + stdout + stderr, /private|brief/);

  assert.match(
    (await probe(`run --base-url ${provider.base} --log`, [log])).stdout,
    /1 of 1 cold calls were served from the cache/,
  );
  const { rows } = await experiment(provider.base, "--replay-salt --log", [log]);
  assert.deepEqual(
    rows.map((row) => [row.model, row.step, row.cached_tokens > 20]),
    [
      ["m", 0, false],
      ["m", 1, true],
      ["m", 2, false],
    ],
  );
});

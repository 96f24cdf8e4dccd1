// The route on which a collector takes the lab's votes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startShards } from "./support/clickhouse.js";
import { startFirstink } from "./support/firstink.js";

const VOTE = {
  ...{ id: "v1", time: "2026-01-31T09:00:00.000Z", voter: "p'1\\", test: "t1" },
  ...{ variants: ["spinner", "flow"], shown_first: 0, felt_faster: 1 },
};

const DATABASES = {
  SQLite: async () => "firstink.db",
  ClickHouse: async (context) => (await startShards(context)).db,
};

for (const [engine, database] of Object.entries(DATABASES)) {
  test(`${engine} keeps each vote once, as it first came`, async (context) => {
    const collector = await startFirstink("serve", ["--db", await database(context)]);
    context.after(collector.stop);
    const stored = async () => (await fetch(`${collector.url}/app/votes`)).json();
    assert.deepEqual(await stored(), []);
    const later = { ...VOTE, id: "v0", time: "2026-02-01T09:00:00.000Z" };
    for (const vote of [later, VOTE, { ...VOTE, felt_faster: 0 }]) {
      assert.equal((await collector.post("/app/votes", vote, { origin: collector.url })).status, 204);
    }
    assert.deepEqual(await stored(), [VOTE, later]);
  });
}

test("only the collector's own pages may vote, and only readers see the votes", async (context) => {
  const env = { FIRSTINK_READ_TOKEN: "r".repeat(32), FIRSTINK_WRITE_TOKEN: "w".repeat(32) };
  const collector = await startFirstink("serve", [], { env });
  context.after(collector.stop);
  const send = async (vote, headers) => (await collector.post("/app/votes", vote, headers)).status;
  const behindProxy = { origin: "https://ink.example.com", "sec-fetch-site": "same-origin" };
  assert.equal(await send(VOTE, behindProxy), 204);
  assert.equal(await send(VOTE, { origin: "https://other.example.com", "sec-fetch-site": "cross-site" }), 403);
  assert.equal(await send(VOTE, {}), 401);
  for (const fault of [{ felt_faster: 2 }, { test: "t".repeat(101) }, { id: "" }, { variants: ["one"] }]) {
    assert.equal(await send({ ...VOTE, ...fault }, behindProxy), 400);
  }
  assert.equal((await fetch(`${collector.url}/app/votes`)).status, 401);
});

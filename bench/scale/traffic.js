// Thirty days of made-up traffic as JSON Lines. A third of the requests also have an edge's and a server's record.

import { once } from "node:events";
import fs from "node:fs";

export const [START_MS, LENGTH_MS] = [Date.UTC(2026, 0, 1), 30 * 864e5];

/**
 * Writes about `count` records, in the order of time, and returns how many answers they are of. Two answers make a turn, and six a visit.
 * Ids start with their time, as a UUIDv7 does.
 * @param {string} file
 * @param {number} count
 */
export async function writeTraffic(file, count) {
  let state = 1;
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  const pick = (/** @type {number} */ among) => Math.floor(random() * among);
  const around = (/** @type {number} */ median, /** @type {number} */ spread) =>
    Math.round(10 * median * Math.exp(spread * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()))) /
    10;
  const out = fs.createWriteStream(file);
  let answers = 0;
  for (let written = 0, text = ""; written < count;) {
    const time = Math.floor(START_MS + (written / count) * LENGTH_MS);
    const [request_id, model, input_tokens] = [
      time.toString(16) + written.toString(16),
      pick(8),
      Math.ceil(around(3000, 1)),
    ];
    const [queue_ms, prefill_ms] = [around(30, 1.3), around(150 + 40 * model, 0.5)];
    const first = Math.round(queue_ms + prefill_ms + around(60, 0.6));
    /** @type {object[]} */
    const records = [
      {
        ...{ vantage: "browser", model: `model-${model}`, route: `/api/route-${pick(5)}`, surface: "chat" },
        ...{
          release: `1.${Math.floor((written / count) * 6)}`,
          region: `region-${pick(3)}`,
          tenant: `tenant-${pick(500)}`,
        },
        ...{ tags: { plan: pick(20) ? "free" : "team" }, outcome: pick(100) ? "completed" : "error", input_tokens },
        ...{ cached_tokens: pick(3) ? input_tokens - 1 : 0, first_token_ms: first, first_content_ms: first },
        ...{
          first_paint_ms: first + around(20, 0.5),
          total_ms: first + around(4000, 0.6),
          gap_max_ms: around(120, 0.7),
        },
      },
    ];
    Object.assign(records[0], { turn_id: `turn-${Math.floor(answers / 2)}`, step: answers % 2, chunks: 100 });
    Object.assign(records[0], {
      visit_id: `visit-${Math.floor(answers / 6)}`,
      paint_starved_ms: pick(4) ? 0 : around(300, 1),
    });
    answers += 1;
    if (pick(3) === 0) {
      records.push({ vantage: "edge", hop: "front", first_token_ms: Math.round(queue_ms + prefill_ms + 3) });
      records.push({
        vantage: "server",
        node: `node-${pick(6)}`,
        server_first_token_ms: first - 9,
        queue_ms,
        prefill_ms,
      });
    }
    records.forEach(
      (record, at) => (text += `${JSON.stringify({ id: `${request_id}-${at}`, time, request_id, ...record })}\n`),
    );
    written += records.length;
    if (text.length > 1e6 || written >= count) {
      if (!out.write(text)) await once(out, "drain");
      text = "";
    }
  }
  await once(out.end(), "close");
  return answers;
}

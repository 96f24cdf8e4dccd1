// Senders that behave as the kit does: each sends a batch again until it is acknowledged.

import { sleep } from "./processes.js";

/** `url` is asked before each try. The result has the ids that got a 200, and each status that came. */
export function startLoad(url, senders = 8) {
  const load = { acknowledged: new Set(), statuses: new Set() };
  let isRunning = true;
  const send = async (sender) => {
    for (let n = 0; isRunning;) {
      const batch = [0, 1, 2].map((index) => ({ id: `${sender}-${n}-${index}`, wait_ms: n, model: "m".repeat(200) }));
      const response = await fetch(`${url()}/v1/beacon`, { method: "POST", body: JSON.stringify(batch) }).catch(
        () => {},
      );
      await response?.text().catch(() => {});
      load.statuses.add(response?.status);
      if (response?.ok) batch.forEach(({ id }) => load.acknowledged.add(id), n++);
      else await sleep(10);
    }
  };
  const all = Promise.all(Array.from({ length: senders }, (_, sender) => send(sender)));
  return Object.assign(load, { stop: () => ((isRunning = false), all) });
}

/** The acknowledged ids that a collector lacks, and how many ids it has twice. */
export function audit(load, collector) {
  const ids = collector.stored().map(({ id }) => id);
  const distinct = new Set(ids);
  return { lost: [...load.acknowledged].filter((id) => !distinct.has(id)), twice: ids.length - distinct.size };
}

// The real model of `scripts/real-model`.

import path from "node:path";
import { after, before } from "node:test";
import { ROOT, freePort, start, stop, until } from "./processes.js";

/** Serves the model for the tests of a file. The result has its `url` once they run. */
export function withRealModel() {
  const model = {};
  let server;
  before(async () => {
    const port = await freePort();
    model.url = `http://127.0.0.1:${port}`;
    server = await start(path.join(ROOT, "scripts/real-model"), [`${port}`]);
    await until(
      "llama.cpp; try scripts/real-model --prepare",
      async () => (await fetch(`${model.url}/health`)).ok,
      120_000,
    );
  });
  after(() => stop(server));
  return model;
}

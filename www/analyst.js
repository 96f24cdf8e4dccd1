// The worker that analyses dropped files. The build puts the glue of `src/bin/analyst.rs` into this file.

import instantiate, { analyse } from "./glue.js";

const ready = fetch(new URL("./analyst.wasm", import.meta.url)).then(async (response) => {
  if (!response.ok) throw `${response.url} answered ${response.status}`;
  await instantiate({ module_or_path: await response.arrayBuffer() });
});

onmessage = ({ data: task, ports: [port] }) =>
  ready
    .then(() => analyse(task))
    .then(
      (reply) => port.postMessage({ reply }),
      (error) => port.postMessage({ error: `${error}` }),
    );

// Starts the app. The build puts wasm-bindgen's glue into this file.

import instantiate from "./glue.js";

try {
  const response = await fetch(new URL("./app.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  document.body.replaceChildren();
  await instantiate({ module_or_path: await response.arrayBuffer() });
} catch (error) {
  document.body.textContent = `firstink could not start: ${error}`;
}

// Starts the app. The build puts wasm-bindgen's glue into this file.

import { instantiate } from "./glue.js";

try {
  const response = await fetch(new URL("./app.wasm", import.meta.url));
  await instantiate(await response.arrayBuffer());
} catch (error) {
  document.body.textContent = `firstink could not start: ${error}`;
}

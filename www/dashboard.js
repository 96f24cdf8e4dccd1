// The dashboard, which `js/host.js` imports. The build puts the glue of `src/dashboard/main.rs` into this file.

import instantiate, { mount, unmount } from "./glue.js";

const response = await fetch(new URL("./dashboard.wasm", import.meta.url));
if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
await instantiate({ module_or_path: await response.arrayBuffer() });

export { mount, unmount };

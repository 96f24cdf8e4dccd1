// Names XMLHttpRequest in `transports`. A pasted loader that has no such tap of its own calls this one.

import { ownRealm } from "../../crates/web/js/tap/hub.js";
import { tapXhr } from "../../crates/web/js/tap/xhr.js";

/** @type {import("../types/index.js").Transport} */
export const xhr = Object.assign(() => tapXhr(ownRealm), { toString: () => "xhr" });

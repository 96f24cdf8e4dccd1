// Names EventSource in `transports`. A pasted loader that has no such tap of its own calls this one.

import { ownRealm } from "../../crates/web/js/tap/hub.js";
import { tapEventSource } from "../../crates/web/js/tap/eventsource.js";

/** @type {import("../types/index.js").Transport} */
export const eventsource = Object.assign(() => tapEventSource(ownRealm), { toString: () => "eventsource" });

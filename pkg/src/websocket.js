// Names WebSocket in `transports`. A pasted loader that has no such tap of its own calls this one.

import { ownRealm } from "../../crates/web/js/tap/hub.js";
import { tapWebSocket } from "../../crates/web/js/tap/websocket.js";

/** @type {import("../types/index.js").Transport} */
export const websocket = Object.assign(() => tapWebSocket(ownRealm), { toString: () => "websocket" });

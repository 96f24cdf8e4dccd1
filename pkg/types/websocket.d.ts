import type { Transport } from "./index.js";

/** Taps WebSocket: `init({ transports: [websocket] })`. */
export const websocket: Transport;

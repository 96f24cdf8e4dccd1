import type { Transport } from "./index.js";

/** Taps EventSource: `init({ transports: [eventsource] })`. */
export const eventsource: Transport;

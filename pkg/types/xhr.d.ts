import type { Transport } from "./index.js";

/** Taps XMLHttpRequest: `init({ transports: [xhr] })`. */
export const xhr: Transport;

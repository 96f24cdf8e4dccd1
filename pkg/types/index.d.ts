import type { InkRecord, Outcome } from "./record.js";

export type { InkRecord, Outcome };

/** Text that a URL contains, an expression that it matches, or a function that says so. */
export type UrlPattern = string | RegExp | ((url: string) => boolean);

/** What the app says about its requests. */
export type Labels = {
  [
    Name in
      | "model"
      | "route"
      | "surface"
      | "tenant"
      | "channel"
      | "variant"
      | "unit_bucket"
      | "release"
      | "region"
      | "node"
      | "tags"
      | "page"
      | "turn_id"
      | "step"
      | "request_id"
      | "trace_id"
      | "reasoning_budget"
      | "experiment"
      | "phase"
      | "concurrency"
      | "target_tokens"
      | "predicted_ms"
  ]?: InkRecord[Name] | undefined;
};

/** Names a transport other than fetch. It comes from `firstink/xhr`, `firstink/eventsource` or `firstink/websocket`. */
export type Transport = () => () => unknown;

/**
 * An app's own JSON events. A place is a path such as `data.0.text`, optionally followed by ` if `
 * and a condition such as `kind=token`. `tool`, `end` and `error` take a condition alone.
 */
export type Dialect = { name?: string } & {
  [What in "content" | "reasoning" | "tool" | "end" | "error" | "id" | "model"]?: string | string[];
} & { [Count in "input_tokens" | "cached_tokens" | "output_tokens" | "reasoning_tokens"]?: string };

export interface Options {
  /** The collector's URL. Without one, no beacon is sent. */
  endpoint?: string | undefined;
  /** Requests that are measured whatever they answer. */
  match?: UrlPattern | UrlPattern[] | undefined;
  /** Requests that are never measured. */
  ignore?: UrlPattern | UrlPattern[] | undefined;
  /** Where model requests get a `traceparent` header, unless they have one. Their servers must allow it. */
  traceparent?: UrlPattern | UrlPattern[] | undefined;
  /** The share of those headers that ask the back end to record the trace, among the turns that are sampled. The default is 1. */
  traceRate?: number | undefined;
  /** The transports that are tapped beside fetch. By default all are. */
  transports?: (Transport | "xhr" | "eventsource" | "websocket")[] | undefined;
  dialect?: Dialect | undefined;
  /** Where answers appear: a selector or an element. By default the whole page. */
  target?: string | Element | undefined;
  labels?: Labels | undefined;
  /** The share of turns that make a record, from 0 to 1. */
  sampleRate?: number | undefined;
  /** A gap above this many milliseconds is a stall. By default 1,000. */
  stallMs?: number | undefined;
  /** With anything but a clear yes, nothing is measured or loaded until `ink.consent(true)`. */
  consent?: boolean | undefined;
  /** Says in the console why a turn made no record. */
  debug?: boolean | undefined;
  /** Shows the last answer's timeline in a corner of the page. */
  overlay?: boolean | undefined;
  /** Gets each record before it is sent. Change it, return another, or return `null` or `false` to drop it. */
  onRecord?: ((record: InkRecord) => unknown) | undefined;
}

/** One answer that the app reports by hand. */
export interface Turn {
  /** One read of the stream, in any dialect that the kit knows. */
  chunk(bytes: ArrayBufferView | ArrayBuffer | string): void;
  /** Reasoning text that the app has decoded itself. */
  reasoning(text: string): void;
  /** Answer text that the app has decoded itself. */
  content(text: string): void;
  end(result?: {
    outcome?: Outcome;
    status?: number;
    usage?: Pick<InkRecord, "input_tokens" | "cached_tokens" | "output_tokens" | "reasoning_tokens">;
  }): void;
}

export interface VariantOptions {
  /** Such as a user's id. The same unit always gets the same name, and never leaves the page. By default it is this page load. */
  unit?: string | number | undefined;
  /** One for each name, such as `[90, 10]`. By default they are equal. */
  weights?: readonly number[] | undefined;
}

export interface Ink {
  /** Settles when the module has loaded, or has failed to. Nothing needs to wait for it. */
  readonly ready: Promise<void>;
  /** Begins an answer on a transport that the kit does not tap. Call it as the request is sent. */
  start(details?: { labels?: Labels; target?: string | Element }): Turn;
  /** Sets labels for the requests that start from now on. `undefined` takes one away. */
  label(labels: Labels): void;
  /** Picks one of the names, sets it as the label `variant`, and returns it at once. */
  variant<Name extends string>(names: readonly Name[], options?: VariantOptions): Name;
  /** Withdrawing consent also drops all that has not been sent. */
  consent(isGiven: boolean): void;
  /** Finishes the answers that have ended, and settles when one attempt to send them is over. */
  flush(): Promise<void>;
  /** Sends what is known, and restores the page. */
  stop(): void;
}

/** Starts measuring. A second call adds its options to the first and returns the same object. */
export function init(options?: Options): Ink;

declare global {
  interface Window {
    /** Set by the script tag. */
    firstink?: Ink;
  }
  interface WindowEventMap {
    "firstink:record": CustomEvent<InkRecord>;
  }
}

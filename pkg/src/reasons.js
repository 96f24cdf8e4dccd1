// The messages that say why there is no record. Debug mode and the overlay both show them.

/** Why one request made no record. */
const OF_A_REQUEST = {
  not_a_stream: "its content type is not a stream's, and no question was waiting for an answer",
  not_a_model: "its body is in no dialect that the kit knows, and no question was waiting for an answer",
  unknown_path: "it failed, and no answer has come this way before. Add it to `match` to count its failures",
  body_used:
    "its body could not be read: another tool had used it, or an XMLHttpRequest asked for something other than text",
  too_many_answers: "too many requests were open at once",
  queue_full: "too much had streamed before the module arrived",
  untapped: "it did not pass through the tap. Load firstink before the code that makes it, and check `transports`",
};

/** Why a click or an Enter has made no record so far. */
const OF_A_TURN = {
  sampled_out: "it was not sampled",
  late: "it was asked before the kit's module had loaded, and its answer is in no dialect that the kit knows",
  no_request:
    "no request followed it. If one did, it is in `ignore`, was left out by `transports`, or came from a worker or another origin's frame",
  failed: "its request failed, and no answer has come this way before",
  nothing_came_in: "nothing that could be an answer has come in",
  no_new_text: "no new text has appeared on the page. Text in a canvas, a closed shadow root or a text box is not seen",
  not_streamed: "the new text on the page came whole or in whole lines, as search results and logs do",
  not_on_the_wire: "the text that grew on the page was in none of the messages that came in",
  no_question: "no text was sent with it, and no answer has come this way before",
};

/** @type {(text: string) => any} */
const parseReply = (text) => {
  try {
    return JSON.parse(text);
  } catch {
    return {};
  }
};

/** @type {(reply: { status: number, text: string }) => string | undefined} */
const describeReply = ({ status, text }) => {
  const { error, rejected } = parseReply(text);
  if (status >= 300) return `the collector refused a batch, which is dropped (${status}: ${error ?? text})`;
  return rejected?.length ? `the collector rejected records: ${JSON.stringify(rejected)}` : undefined;
};

/** @type {Record<string, (subject: any) => string | undefined>} */
const NOTICES = {
  dropped: () => "onRecord dropped a record",
  hook_failed: (error) => `onRecord failed, or left a record that cannot be sent: ${error}`,
  kit_failed: (error) => `the kit has failed, and measures no more: ${error}`,
  outbox_full: () => "too many records were waiting for the collector, so the oldest was dropped",
  beacon_failed: ({ status, text }) =>
    `the collector did not take a batch, which will be sent again (${status || text})`,
  beacon_answered: describeReply,
  bad_dialect: (key) => `\`dialect\` has a key that means nothing: ${key}`,
  no_target: (target) => `\`target\` matches nothing on this page, so no answer can be seen: ${target}`,
};

/** Removes a URL's query and fragment, which may hold a key or a prompt. */
export const withoutQuery = (/** @type {string} */ url) => url.replace(/[?#].*/s, "");

/** Whether a reason is about one request, of which a page makes many that are no answer. */
export const isOfARequest = (/** @type {string} */ reason) => reason in OF_A_REQUEST;

/**
 * @param {string} reason
 * @param {any} subject for a reason that is about one request, that request
 * @returns {string | undefined} nothing if all is well
 */
export function describeReason(reason, subject) {
  /** @type {Record<string, string>} */
  const causes = { ...OF_A_REQUEST, ...OF_A_TURN };
  if (reason in NOTICES) return NOTICES[reason](subject);
  const what = isOfARequest(reason) ? withoutQuery(subject.url) || "an answer by hand" : "this turn so far";
  return `no record of ${what}: ${causes[reason]}`;
}

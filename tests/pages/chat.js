// A small chat that knows nothing of firstink, with the parts that tests put together.

window.records = [];
window.pageErrors = [];
window.nativeFetch = fetch;
addEventListener("firstink:record", (event) => records.push(event.detail));
addEventListener("error", (event) => window.pageErrors.push(event.message));
addEventListener("unhandledrejection", (event) => window.pageErrors.push(`${event.reason}`));

addEventListener("submit", (event) => {
  event.preventDefault();
  const input = document.querySelector("#prompt");
  chat.prompt = input.value;
  input.value = "";
  chat.sending = chat.onSend();
});

window.chat = {
  /** When the latest request started, and when its reader got each piece of the answer, from then. */
  startedAt: 0,
  arrivals: [],

  sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
  elapsed: () => performance.now() - chat.startedAt,

  block(ms) {
    for (const end = performance.now() + ms; performance.now() < end;);
  },

  /** Adds an element to the log and returns it. */
  add(html = "<p></p>", parent = document.querySelector("#log")) {
    const template = Object.assign(document.createElement("template"), { innerHTML: html });
    return parent.appendChild(template.content.firstElementChild);
  },

  /** Shows the question in the log, as a chat does. */
  echo() {
    chat.add().textContent = chat.prompt;
  },

  /** Passes each event of a stream to `show`, until the stream ends. */
  listen(url, show) {
    const source = new EventSource(url);
    source.onmessage = ({ data }) => show(data);
    return new Promise((resolve) => (source.onerror = () => resolve(source.close())));
  },

  post(url, init) {
    chat.startedAt = performance.now();
    return fetch(url, { method: "POST", body: "{}", ...init });
  },

  /** Reads an OpenAI stream, and calls `show` with the whole answer and reasoning after each read. */
  async read(response, show = () => {}) {
    const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
    let [pending, answer, thoughts] = ["", "", ""];
    for (let read; !(read = await reader.read()).done;) {
      const at = chat.elapsed();
      const events = (pending + decoder.decode(read.value, { stream: true })).split("\n\n");
      pending = events.pop();
      const deltas = events
        .filter((event) => event.startsWith("data: {"))
        .map((event) => JSON.parse(event.slice(6)).choices?.[0]?.delta);
      const [more, moreThoughts] = ["content", "reasoning_content"].map((key) =>
        deltas.map((delta) => delta?.[key] ?? "").join(""),
      );
      if (more) chat.arrivals.push(at);
      if (more || moreThoughts) await show((answer += more), (thoughts += moreThoughts));
    }
    return answer;
  },

  /** One whole exchange. By default a placeholder comes first, and the answer takes its place. */
  async ask(url, show) {
    if (!show) {
      const bubble = chat.add("<p>Typing…</p>");
      show = (answer) => answer && (bubble.textContent = answer);
    }
    return chat.read(await chat.post(url), show);
  },
};

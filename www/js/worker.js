// The page's side of the worker that analyses dropped files.

/** @type {Worker | undefined} */
let analyst;

/**
 * @param {unknown} task a `Task` of `src/analyst/task.rs`
 * @returns {Promise<string>} rejects with the cause, as text
 */
export function askWorker(task) {
  const worker = (analyst ??= new Worker(new URL("./analyst.js", import.meta.url), { type: "module" }));
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(task, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => ("error" in data ? reject(data.error) : resolve(data.reply));
    worker.onerror = () => {
      analyst = undefined;
      reject("the browser could not start a worker");
    };
  });
}

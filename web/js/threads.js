// Where the engine runs: in a worker, or on the page's own thread if the host refuses workers.

/** @import { Outcome } from "./engine.js" */
/** @import { Task } from "./thread.js" */
import { serve } from "./thread.js";

/**
 * @typedef {object} Thread
 * @property {(task: Task) => Promise<Outcome>} run
 * @property {() => void} stop Ends the thread at once. A task that it was running ends as a trap.
 * @property {Set<string>} data The data sets it has been sent.
 */

/** @type {Thread} */
const mainThread = {
  // The timer lets the page paint its progress first.
  run: (task) => new Promise((resolve) => setTimeout(() => resolve(serve(task)))),
  stop() {},
  data: new Set(),
};

let workersRefused = false;

/** @returns {Promise<Thread>} */
export async function startThread() {
  if (workersRefused) return mainThread;
  try {
    return await startWorker();
  } catch {
    workersRefused = true;
    return mainThread;
  }
}

/**
 * Trusted Types refuse a worker with an exception; a Content-Security-Policy, with a later error event.
 * @returns {Promise<Thread>}
 */
async function startWorker() {
  const worker = createWorker();
  const stop = () => {
    worker.terminate();
    worker.dispatchEvent(new ErrorEvent("error", { message: "the worker was stopped" }));
  };
  const reply = () =>
    new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => resolve({ trap: event.message ?? "the worker failed" });
    });
  if ((await reply()) !== "ready") {
    stop();
    throw new Error("The worker did not start.");
  }
  const run = (/** @type {Task} */ task) => {
    worker.postMessage(task);
    return reply();
  };
  return { run, stop, data: new Set() };
}

function createWorker() {
  const script = new URL("./policy-diff-worker.js", import.meta.url);
  if (script.origin === location.origin) return new Worker(script, { type: "module" });
  // A worker must start from the page's own origin, but may then import from ours.
  const loader = `import(${JSON.stringify(script)}).catch(() => postMessage("refused"))`;
  return new Worker(URL.createObjectURL(new Blob([loader], { type: "text/javascript" })));
}

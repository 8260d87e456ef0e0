// The calls of every widget on the page, run one at a time on one engine.

/** @import { Method, Outcome } from "./engine.js" */
/** @import { DataSet } from "./generated/report.js" */
/** @import { Thread } from "./threads.js" */
import { compile, once, readData } from "./assets.js";
import { startThread } from "./threads.js";

/** A cancelled call gets this long to end by itself, since most end sooner than a new worker could start. */
const GRACE_MS = 100;

const engineModule = once(() => compile("engine"));

/** @type {Record<DataSet, () => Promise<string>>} */
const readers = {
  actions: once(() => readData("actions")),
  "managed-policies": once(() => readData("managed-policies")),
};

/** @type {Map<DataSet, string>} */
const data = new Map();

/** @type {Promise<Thread> | undefined} */
let thread;

/** @type {Promise<unknown>} */
let lastCall = Promise.resolve();

/** Starts to fetch the engine, ahead of the first call, which reports any failure. */
export function warmUp() {
  thread ??= startThread();
  engineModule().catch(() => {});
}

/**
 * Makes a data set part of every later call.
 * @param {DataSet} name
 */
export async function loadData(name) {
  data.set(name, await readers[name]());
}

/**
 * @param {Method} method
 * @param {unknown[]} args
 * @param {AbortSignal} signal
 * @returns {Promise<Outcome | undefined>} Nothing if the call was cancelled.
 */
export function enqueue(method, args, signal) {
  const call = lastCall.then(() => run(method, args, signal));
  lastCall = call.catch(() => {});
  return call;
}

/** @type {typeof enqueue} */
async function run(method, args, signal) {
  const [module, current] = await Promise.all([engineModule(), (thread ??= startThread())]);
  if (signal.aborted) return undefined;

  const unsent = [...data].filter(([name]) => !current.data.has(name));
  for (const [name] of unsent) current.data.add(name);

  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let deadline;
  signal.onabort = () => (deadline = setTimeout(current.stop, GRACE_MS));
  const outcome = await current.run({ module, data: unsent, method, args });
  signal.onabort = null;
  clearTimeout(deadline);

  if ("trap" in outcome) {
    current.stop();
    thread = undefined;
  }
  return signal.aborted ? undefined : outcome;
}

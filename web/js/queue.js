// Queues the engine calls of every widget on the page. They share one thread, unless a slow call holds it up.

/** @import { Method, Outcome } from "./engine.js" */
/** @import { DataSet } from "./generated/report.js" */
/** @import { Task } from "./thread.js" */
/** @import { Thread } from "./threads.js" */
import { compile, once, readData } from "./assets.js";
import { startThread } from "./threads.js";

/** A cancelled call gets this long to end by itself, since most end sooner than a new worker could start. */
const GRACE_MS = 100;

/** How long the next call waits for a busy thread. */
const PATIENCE_MS = 300;

const engineModule = once(() => compile("engine"));

/** @type {Record<DataSet, () => Promise<string>>} */
const readers = {
  actions: once(() => readData("actions")),
  "managed-policies": once(() => readData("managed-policies")),
};

/** @type {Map<DataSet, string>} */
const data = new Map();

/** @type {Promise<Thread> | undefined} */
let idle;

/** @type {Promise<unknown> | undefined} Settles when the next call may start. */
let turn;

/** Starts to fetch the engine, ahead of the first call, which reports any failure. */
export function warmUp() {
  if (!turn) idle ??= startThread();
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
export async function enqueue(method, args, signal) {
  const earlier = turn;
  let letNextStart = () => {};
  turn = new Promise((resolve) => (letNextStart = () => resolve(undefined)));
  try {
    const [module] = await Promise.all([engineModule(), earlier]);
    if (signal.aborted) return undefined;
    const taken = idle ?? startThread();
    idle = undefined;
    const thread = await taken;
    setTimeout(letNextStart, PATIENCE_MS);

    const outcome = signal.aborted ? undefined : await run(thread, { module, method, args }, signal);
    if (idle || (outcome && "trap" in outcome)) thread.stop();
    else idle = taken;
    return signal.aborted ? undefined : outcome;
  } finally {
    letNextStart();
  }
}

/**
 * @param {Thread} thread
 * @param {Omit<Task, "data">} task
 * @param {AbortSignal} signal
 */
async function run(thread, task, signal) {
  const unsent = [...data].filter(([name]) => !thread.data.has(name));
  for (const [name] of unsent) thread.data.add(name);

  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let deadline;
  signal.onabort = () => (deadline = setTimeout(thread.stop, GRACE_MS));
  const outcome = await thread.run({ ...task, data: unsent });
  signal.onabort = null;
  clearTimeout(deadline);
  return outcome;
}

// What a thread that runs the engine can be asked to do. It is sent one task at a time.

/** @import { DataSet } from "./generated/report.js" */
import * as engine from "./engine.js";

/**
 * @typedef {object} Task
 * @property {WebAssembly.Module} module
 * @property {[DataSet, string][]} data The sets that this thread has not had yet.
 * @property {engine.Method} method
 * @property {unknown[]} args
 */

/**
 * @param {Task} task
 * @returns {Promise<engine.Outcome>}
 */
export async function serve({ module, data, method, args }) {
  try {
    await engine.start(module);
    for (const [name, text] of data) engine.load(name, text);
    return engine.call(method, args);
  } catch (error) {
    return { trap: String(error) };
  }
}

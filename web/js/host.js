// What the Yew side asks of the browser. web/src/host.rs declares the same methods.

/** @import { Method } from "./engine.js" */
/** @import { DataSet } from "./generated/report.js" */
/** @import { Packed } from "./sides.js" */
import { enqueue, loadData } from "./queue.js";
import { makeLink } from "./share.js";

/**
 * @typedef {object} Listener
 * @property {(side: "before" | "after", text: Packed) => void} textEdited
 * @property {(options: { account: string | null, principals: Record<string, string> }) => void} optionsEdited
 * @property {(json: string) => void} reported
 * @property {(problem: import("./generated/report.js").Error | { message: string }) => void} failed
 */

export class Host {
  /** @type {Map<string, AbortController>} */
  #calls = new Map();
  #listener;
  /** @type {[string] | null} The configuration that goes with a plan. */
  source = null;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /**
   * Calls the engine, and cancels the earlier call on the same channel.
   * @param {string} channel
   * @param {Method} method
   * @param {unknown[]} args
   */
  async call(channel, method, args) {
    this.cancel(channel);
    const controller = new AbortController();
    this.#calls.set(channel, controller);
    const isAlone = (method === "compare" || method === "evaluate") && !args[2];
    const passed = args.map((arg, index) => (isAlone && index === 1 ? this.source : arg));
    return enqueue(method, passed, controller.signal);
  }

  /** @param {string} channel */
  cancel(channel) {
    this.#calls.get(channel)?.abort();
  }

  cancelAll() {
    for (const call of this.#calls.values()) call.abort();
  }

  /** @param {DataSet} name */
  loadData(name) {
    return loadData(name);
  }

  /**
   * @param {"before" | "after"} side
   * @param {Packed | undefined} text
   */
  textEdited(side, text) {
    this.#listener.textEdited(side, text ?? null);
  }

  /** @param {string} json */
  optionsEdited(json) {
    this.#listener.optionsEdited(JSON.parse(json));
  }

  /** @param {string} json */
  reported(json) {
    this.#listener.reported(json);
  }

  /** @param {string} json */
  failed(json) {
    this.#listener.failed(JSON.parse(json));
  }

  /** @param {Blob} file */
  readFile(file) {
    return readText(file);
  }

  /** @param {string} text */
  async copy(text) {
    await navigator.clipboard.writeText(text);
  }

  /**
   * @param {string} name
   * @param {string} json
   */
  download(name, json) {
    const file = new Blob([JSON.stringify(JSON.parse(json), null, 2), "\n"], { type: "application/json" });
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  /**
   * @param {string} site
   * @param {string | undefined} before
   * @param {string | undefined} after
   * @param {string} options
   */
  shareLink(site, before, after, options) {
    const { account, principals } = JSON.parse(options);
    return makeLink(site, { before: before ?? null, after: after ?? null, account: account ?? "", principals });
  }
}

/**
 * Unlike `Blob.text`, a `FileReader` honours a UTF-16 byte order mark.
 * @param {Blob} file
 * @returns {Promise<string>}
 */
export function readText(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

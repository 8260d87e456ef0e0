// What the Yew side asks of the browser. web/src/host.rs declares the same methods.

/** @import { Method } from "./engine.js" */
/** @import { Progress } from "./files.js" */
/** @import { DataSet, Report } from "./generated/report.js" */
/** @import { Snapshot } from "./snapshot.js" */
/** @import { Content } from "./sides.js" */
import { readFiles } from "./files.js";
import { enqueue, loadData } from "./queue.js";
import { makeLink } from "./share.js";

/**
 * A side is `undefined` while its URL has given no text.
 * @typedef {object} Edited
 * @property {Content | null | undefined} before
 * @property {Content | null | undefined} after
 * @property {Content | null} source
 * @property {{ account: string | null, principals: Record<string, string>, forbid?: string } | null} options If they changed.
 */

/**
 * @typedef {object} Listener
 * @property {(inputs: Edited, isByUser: boolean) => void} edited
 * @property {(report: Report) => void} reported
 * @property {(problem: import("./generated/report.js").Error | { message: string }) => void} failed
 * @property {() => Snapshot} snapshot
 */

export class Host {
  /** @type {Map<string, AbortController>} */
  #work = new Map();
  /** @type {Promise<unknown>} */
  #lastCall = Promise.resolve();
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /**
   * Calls the engine once this widget's earlier calls have ended, so that it never takes more than one thread.
   * @param {string} channel
   * @param {Method} method
   * @param {unknown[]} args
   */
  call(channel, method, args) {
    const signal = this.#begin(channel);
    const call = this.#lastCall.then(() => enqueue(method, args, signal));
    this.#lastCall = call.catch(() => {});
    return call;
  }

  /**
   * @param {string} channel
   * @param {FileList | DataTransfer} picked
   * @param {Progress} progress
   * @returns {Promise<Content | undefined>} Nothing if it was cancelled.
   */
  async readFiles(channel, picked, progress) {
    const signal = this.#begin(channel);
    try {
      const content = await readFiles(picked, signal, (done, total) => signal.aborted || progress(done, total));
      return signal.aborted ? undefined : content;
    } catch (error) {
      if (!signal.aborted) throw error;
      return undefined;
    } finally {
      if (!signal.aborted) this.cancel(channel);
    }
  }

  /**
   * New work cancels earlier work on the same channel.
   * @param {string} channel
   */
  #begin(channel) {
    this.cancel(channel);
    const controller = new AbortController();
    this.#work.set(channel, controller);
    return controller.signal;
  }

  /**
   * Lets the page take input and draw. It uses no timer, since timers are throttled in a background tab.
   * @param {string} channel
   * @returns {Promise<boolean>} Whether the channel's work is still wanted.
   */
  async giveWay(channel) {
    const [work, { port1, port2 }] = [this.#work.get(channel), new MessageChannel()];
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    port1.close();
    return !work?.signal.aborted;
  }

  /** @param {string} channel */
  cancel(channel) {
    this.#work.get(channel)?.abort();
  }

  cancelAll() {
    for (const work of this.#work.values()) work.abort();
  }

  /** @param {DataSet} name */
  loadData(name) {
    return loadData(name);
  }

  /**
   * @param {[Edited["before"], Edited["after"], Edited["source"]]} contents
   * @param {string} options
   * @param {boolean} isByUser
   */
  edited([before, after, source], options, isByUser) {
    this.#listener.edited({ before, after, source, options: JSON.parse(options) }, isByUser);
  }

  /** @param {Report} report */
  reported(report) {
    this.#listener.reported(report);
  }

  /** @param {string} json */
  failed(json) {
    this.#listener.failed(JSON.parse(json));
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

  /** @param {string} site */
  shareLink(site) {
    return makeLink(site, this.#listener.snapshot());
  }
}

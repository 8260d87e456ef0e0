// Makes the real engine fail, which no input is known to do. Each is run as a script, ahead of the engine's own.

import { readFileSync } from "node:fs";
import { SUB_PATH } from "./browser.js";

/** The engine traps when After is 999 bytes long, and that instance never works again. */
export function trapOn999Bytes() {
  const { Instance } = WebAssembly;
  WebAssembly.Instance = function (module, imports) {
    const { exports } = new Instance(module, imports);
    let broken = false;
    const compare = (...args) => {
      if ((broken ||= args[3] === 999)) throw new WebAssembly.RuntimeError("unreachable");
      return exports.compare(...args);
    };
    return Object.create(WebAssembly.Instance.prototype, { exports: { value: { ...exports, compare } } });
  };
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (module, imports) =>
    module instanceof WebAssembly.Module ? new WebAssembly.Instance(module, imports) : instantiate(module, imports);
}

/** A worker never returns from an input that holds the word "endless". */
export function spinOnEndless() {
  addEventListener("message", ({ data }) => {
    while (JSON.stringify(data.args).includes("endless"));
  });
}

export const asScript = (fault) => `(${fault})();`;

export const built = (name) => readFileSync(`dist/${name}`, "utf8");

/** For `pages`. */
export const withWorkerFault = (fault) => ({
  [`${SUB_PATH}policy-diff-worker.js`]: asScript(fault) + built("policy-diff-worker.js"),
});

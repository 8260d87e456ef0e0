// Makes the real engine fail, which no input is known to do. Each is run as a script, ahead of the engine's own.

/** The first wasm instance with a `compare` works once, and traps from then on. */
export function trapOnSecondCompare() {
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...args) => {
    const instance = await instantiate(...args);
    if (!instance.exports.compare) return instance;
    let calls = 0;
    const compare = (...args) => {
      if (++calls > 1) throw new WebAssembly.RuntimeError("unreachable");
      return instance.exports.compare(...args);
    };
    return Object.create(WebAssembly.Instance.prototype, { exports: { value: { ...instance.exports, compare } } });
  };
}

/** A worker never returns from an input that holds the word "endless". */
export function spinOnEndless() {
  addEventListener("message", ({ data }) => {
    while (data.args.join().includes("endless"));
  });
}

export const asScript = (fault) => `(${fault})();`;

// Makes the real engine fail, which no input is known to do. Each is run as a script, ahead of the engine's own.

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
  WebAssembly.instantiate = async (module, imports) => new WebAssembly.Instance(module, imports);
}

/** A worker never returns from an input that holds the word "endless". */
export function spinOnEndless() {
  addEventListener("message", ({ data }) => {
    while (data.args.join().includes("endless"));
  });
}

export const asScript = (fault) => `(${fault})();`;

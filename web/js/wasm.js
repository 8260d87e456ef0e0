// The wasm files of the npm package. The site's build uses wasm-xz.js instead.

// Written out one by one, in the form that bundlers recognise and copy.
export const WASM = {
  // The name that the generated glue also mentions, which a bundler must be able to find.
  ui: () => new URL("./policy-diff-web_bg.wasm", import.meta.url),
  engine: () => new URL("./policy-diff-engine.wasm", import.meta.url),
};

/** @param {Response} response */
export const bytesOf = (response) => response.arrayBuffer();

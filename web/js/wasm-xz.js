// The site's wasm files. As xz they are a fifth smaller than with gzip, which is the most that many static hosts offer.

import { XzReadableStream } from "xz-decompress";
import { join } from "./wasm-streams.js";

export const WASM = {
  ui: () => new URL("./policy-diff-web_bg.wasm.xz", import.meta.url),
  engine: () => new URL("./policy-diff-engine.wasm.xz", import.meta.url),
};

/**
 * The decoder takes one stream at a time, so it gets a whole file, and a slow download holds up no other.
 * @param {Response} response
 */
export async function bytesOf(response) {
  return join(await new Response(new XzReadableStream((await response.blob()).stream())).arrayBuffer());
}

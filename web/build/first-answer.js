/** The files of dist/ that a first visit fetches up to its first answer. */
export const FIRST_ANSWER = [
  "embed.html",
  "embed.js",
  "icon.svg",
  "index.html",
  "policy-diff-engine.wasm.xz",
  "policy-diff-web_bg.wasm.xz",
  "policy-diff-worker.js",
  "policy-diff.js",
  "service-worker.js",
  "site.css",
  "site.js",
];

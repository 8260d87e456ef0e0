// What the site adds to the widget: it opens share links, and keeps a copy for use offline.

/** @import { PolicyDiffElement } from "./element.js" */
import { readLink } from "./share.js";

const widget = /** @type {PolicyDiffElement} */ (document.querySelector("policy-diff"));
const problem = /** @type {HTMLElement} */ (document.getElementById("link-problem"));

async function openLink() {
  problem.hidden = true;
  try {
    const shared = await readLink(location.hash);
    if (!shared) return;
    const { before, after, account, principals } = shared;
    Object.assign(widget, { before, after, account, principals });
  } catch (error) {
    problem.textContent = error instanceof Error ? error.message : String(error);
    problem.hidden = false;
  }
}

addEventListener("hashchange", openLink);
openLink();

// Browsers offer service workers only over HTTPS and on localhost. Without one, the site still works online.
addEventListener("load", () => navigator.serviceWorker?.register("service-worker.js").catch(console.warn));
widget.addEventListener(
  "policy-diff-report",
  async () => (await navigator.serviceWorker?.ready)?.active?.postMessage("keep the rest"),
  { once: true },
);

// What the site adds to the widget: it opens share links, keeps the inputs over a reload, and works offline.

/** @import { PolicyDiffElement } from "./element.js" */
import { DAMAGED, isLink, readLink } from "./share.js";
import { keep, kept } from "./tab-storage.js";

/** Storing a large input takes a while, so it waits for a pause in typing. */
const KEEP_AFTER_MS = 1000;

const widget = /** @type {PolicyDiffElement} */ (document.querySelector("policy-diff"));

/** @type {ReturnType<typeof setTimeout> | undefined} Unset once the inputs have been stored. */
let pendingKeep;

/**
 * @param {"link-problem" | "reload-note" | "room-note"} id
 * @param {string} text
 */
function say(id, text) {
  Object.assign(/** @type {HTMLElement} */ (document.getElementById(id)), { textContent: text, hidden: !text });
}

function keepSoon() {
  clearTimeout(pendingKeep);
  pendingKeep = setTimeout(keepNow, KEEP_AFTER_MS);
}

async function keepNow() {
  if (pendingKeep === undefined) return;
  clearTimeout(pendingKeep);
  pendingKeep = undefined;
  const fits = await keep(widget.snapshot());
  say("room-note", fits ? "" : "This browser has no room to keep these inputs, so a reload will lose them.");
}

/** @param {import("./snapshot.js").Snapshot} snapshot */
async function open(snapshot) {
  await widget.open(snapshot);
  // Focus the widget so that its keys work at once. The timer waits for it to be drawn.
  setTimeout(() => document.activeElement === document.body && widget.focus({ preventScroll: true }));
}

async function restore() {
  const { snapshot, isBehind } = (await kept()) ?? {};
  if (!snapshot) return;
  await open(snapshot);
  const [first] = snapshot.withheld ?? [];
  if (first) say("reload-note", `Not everything was kept over the reload: ${first} held values marked sensitive.`);
  if (isBehind) say("reload-note", "The last change to the inputs came just before the reload, and was not kept.");
}

async function openLink() {
  say("link-problem", "");
  const fragment = location.hash;
  if (!isLink(fragment)) return;
  try {
    const snapshot = await readLink(fragment);
    if (fragment !== location.hash) return;
    await open(snapshot);
    keepSoon();
  } catch (error) {
    say("link-problem", error instanceof TypeError ? DAMAGED : Object(error).message);
    // The verdict on screen would be taken for the link's.
    widget.cancel();
  }
}

widget.addEventListener("policy-diff-change", () => {
  if (isLink(location.hash)) history.replaceState(null, "", location.pathname + location.search);
  say("link-problem", "");
  say("reload-note", "");
  keepSoon();
});
// Some secrets are known only from a report, and must then leave storage at once.
widget.addEventListener("policy-diff-report", ({ detail }) => {
  keepSoon();
  if (detail.sources.sensitive) keepNow();
});
addEventListener("pagehide", keepNow);
document.addEventListener("visibilitychange", keepNow);
addEventListener("hashchange", openLink);
// A file that misses its box would open in place of the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => Object(event).dataTransfer?.types.includes("Files") && event.preventDefault());
}

// Browsers offer service workers only over HTTPS and on localhost. Without one, the site still works online.
addEventListener("load", () => navigator.serviceWorker?.register("service-worker.js").catch(console.warn));

customElements.whenDefined("policy-diff").then(restore).catch(console.warn).then(openLink);

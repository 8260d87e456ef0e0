// The widget in an iframe, for hosts that cannot change their Content-Security-Policy. See docs/embedding.md.

/** @import { PolicyDiffElement } from "./element.js" */
import { isBlank, ofText } from "./contents.js";

/** @type {PolicyDiffElement | undefined} */
let widget;

addEventListener("message", ({ data, origin, source }) => {
  // An opaque origin cannot be named as the target of a reply, and replying to "*" could reach anyone.
  if (data?.type !== "policy-diff-compare" || source !== parent || origin === "null") return;
  const { id, before, after, account, principals, forbid, readonly = true, colorScheme = "" } = data;
  const reply = (/** @type {object} */ message) => parent.postMessage({ id, ...message }, origin);

  // A new element for each question, so that no answer can go to an earlier or later asker.
  widget?.remove();
  const asked = (widget = document.createElement("policy-diff"));
  asked.addEventListener("policy-diff-report", ({ type, detail }) => reply({ type, report: detail }));
  asked.addEventListener("policy-diff-error", ({ type, detail }) => reply({ type, error: detail }));
  try {
    Object.assign(asked, { before, after, account, principals, forbid, source: data.source, readonly });
  } catch (error) {
    reply({ type: "policy-diff-error", error: { message: String(error) } });
    return;
  }
  // The element stays silent on two empty sides, expecting more input. Here none will follow.
  const isEmpty = (/** @type {any} */ side) => side === null || (typeof side === "string" && isBlank(ofText(side)));
  if (asked.readonly && isEmpty(asked.before) && isEmpty(asked.after)) {
    reply({ type: "policy-diff-error", error: { message: "Neither side holds a policy." } });
  }
  document.documentElement.style.colorScheme = colorScheme;
  document.querySelector("main")?.append(asked);
  new ResizeObserver(() => {
    if (asked.isConnected)
      reply({ type: "policy-diff-resize", height: Math.ceil(asked.getBoundingClientRect().height) });
  }).observe(asked);
});

// A portal that shows each request's change, and routes it by the verdict.

const widget = document.querySelector("policy-diff");
const requests = [...document.querySelectorAll("button")];

/** @type {(id: string, text: string) => void} */
const say = (id, text) => document.getElementById(id)?.replaceChildren(text);

/** @param {HTMLButtonElement} request */
function open(request) {
  for (const other of requests) other.ariaCurrent = String(other === request);
  say("title", request.textContent);
  say("route", "Checking…");
  for (const side of ["before", "after"]) {
    const file = request.dataset[side];
    if (file) widget?.setAttribute(`${side}-src`, `../inputs/${file}`);
    else widget?.removeAttribute(`${side}-src`);
  }
}

widget?.addEventListener("policy-diff-report", ({ detail: report }) => {
  // Only these two verdicts prove that nobody gains access.
  const safe = report.verdict === "equivalent" || report.verdict === "narrowed";
  say("route", safe ? "Nobody gains access, so the team can approve this." : "This needs a security review.");
});
widget?.addEventListener("policy-diff-error", () => say("route", "This could not be read, so it needs a review."));

for (const request of requests) request.addEventListener("click", () => open(request));
if (requests[0]) open(requests[0]);

/** In the page: from setting both texts to the frame after the one that holds the report. */
export async function draw(widget, [before, after = ""]) {
  const start = performance.now();
  Object.assign(widget, { before, after });
  await new Promise((resolve, reject) => {
    widget.addEventListener("policy-diff-report", resolve);
    widget.addEventListener("policy-diff-error", ({ detail }) => reject(new Error(detail.message)));
  });
  do await new Promise(requestAnimationFrame);
  while (!widget.shadowRoot.querySelector("[role=tabpanel]"));
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - start;
}

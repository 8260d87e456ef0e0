// A button that vanishes would take the keyboard's focus out of the widget.

/**
 * When the focused element is removed, focuses the nearest group that held it.
 * @param {ShadowRoot} root
 */
export function keepFocusWithin(root) {
  /** @type {HTMLElement[]} The focused element, and then those around it. */
  let path = [];
  root.addEventListener(
    "focusin",
    (event) => (path = event.composedPath().filter((node) => node instanceof HTMLElement)),
  );
  // Some browsers blur an element just before they remove it, and others not at all.
  root.addEventListener("focusout", () =>
    queueMicrotask(() => path[0]?.isConnected && !root.activeElement && (path = [])),
  );
  new MutationObserver(() => {
    if (path[0]?.isConnected !== false) return;
    const group = path.find((node) => node.isConnected && node.getAttribute("tabindex") === "-1");
    path = [];
    if (document.activeElement === document.body) group?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}

// Real Chromium on the release build, served under a sub-path.

import assert from "node:assert/strict";
import { lookup } from "mrmime";
import { chromium } from "playwright-core";
import { files, listen } from "../../build/static-server.js";

export const SUB_PATH = "/tools/iam/";

export function launch() {
  const executablePath = process.env.CHROMIUM;
  assert.ok(executablePath, "Set CHROMIUM to the browser's path, or run this through the scripts.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Serves dist/ under SUB_PATH. `pages` maps a path to a body, or to `{ body, csp }`, and comes first.
 * `requests` logs each path asked for.
 */
export async function serve(pages = {}) {
  const site = files({ [`${SUB_PATH}examples/`]: "examples", [SUB_PATH]: "dist" });
  const requests = [];
  const { server, origin } = await listen(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    requests.push(pathname);
    response.setHeader("Access-Control-Allow-Origin", "*");
    if (!(pathname in pages)) return site(request, response);
    const page = await pages[pathname];
    if (page.csp) response.setHeader("Content-Security-Policy", page.csp);
    response.writeHead(200, { "Content-Type": lookup(pathname) ?? "application/octet-stream" }).end(page.body ?? page);
  }, 0);
  const close = () => server.close().closeAllConnections();
  return { origin, url: origin + SUB_PATH, pages, requests, close };
}

/** The parts of a widget that a person reads and uses. `root` is a page, a frame or one element. */
export function widgetIn(root) {
  const box = (name) => root.getByRole("textbox", { name, exact: true });
  const status = root.getByRole("status").first();
  const texts = (selector) => root.locator(selector).allInnerTexts();
  return {
    box,
    status,
    texts,
    button: (name) => root.getByRole("button", { name }),
    tab: (name) => root.getByRole("tab", { name }),
    report: root.getByRole("tabpanel"),
    /** Waits for the headline. */
    says: (headline) => status.getByRole("heading", { name: headline, exact: true }).waitFor(),
    shows: (text) => root.getByText(text).first().waitFor(),
    /** The values marked as real changes, each after its sign. */
    changes: () =>
      root.locator(".statement .changed").evaluateAll((cells) => {
        return cells.map(
          (cell) => `${cell.querySelector(".sign").textContent} ${cell.querySelector(".value").textContent}`,
        );
      }),
    async paste(before, after = "") {
      await box("Before").fill(before);
      await box("After").fill(after);
    },
    async dropFile(side, name, text) {
      const dataTransfer = await box(side).evaluateHandle(
        (_, file) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([file.text], file.name));
          return transfer;
        },
        { name, text },
      );
      await box(side).dispatchEvent("drop", { dataTransfer });
    },
  };
}

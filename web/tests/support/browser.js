// A real browser on the release build, served under a sub-path.

import assert from "node:assert/strict";
import { lookup } from "mrmime";
import { chromium, firefox } from "playwright-core";
import { files, listen } from "../../build/static-server.js";
import { folderOnDisk } from "./scratch.js";

export const SUB_PATH = "/tools/iam/";

export const IS_FIREFOX = process.env.TEST_BROWSER === "firefox";

/** The site is at an address, so without names to look up Firefox reaches nothing else. */
const FIREFOX_PREFERENCES = {
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.connectivity-service.enabled": false,
};

export function launch() {
  const variable = IS_FIREFOX ? "FIREFOX" : "CHROMIUM";
  const executablePath = process.env[variable];
  assert.ok(executablePath, `Set ${variable} to the browser's path, or run this through the scripts.`);
  // This channel drives a stock Firefox. From 1.65 Playwright sends it a command that Firefox 153 does not know.
  if (IS_FIREFOX)
    return firefox.launch({ executablePath, channel: "moz-firefox", firefoxUserPrefs: FIREFOX_PREFERENCES });
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Serves dist/ under SUB_PATH. `pages` maps a path to a body, or to `{ body, csp, status }`, and comes first.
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
    response
      .writeHead(page.status ?? 200, { "Content-Type": lookup(pathname) ?? "application/octet-stream" })
      .end(page.body ?? page);
  }, 0);
  const close = () => server.close().closeAllConnections();
  return { origin, url: origin + SUB_PATH, pages, requests, close };
}

/** The parts of a widget that a person reads and uses. `root` is a page, a frame or one element. */
export function widgetIn(root) {
  const box = (name) => root.getByRole("textbox", { name, exact: true });
  const status = root.getByRole("status").first();
  const texts = (selector) => root.locator(selector).allInnerTexts();
  const frame = (name) => root.locator(".box").nth(name === "Before" ? 0 : 1);
  /** Pastes over all that a box holds. */
  async function write(name, text) {
    await box(name).press("ControlOrMeta+A");
    if (!text) return box(name).press("Delete");
    await box(name).evaluate((content, text) => {
      const event = new Event("paste", { bubbles: true, cancelable: true });
      content.dispatchEvent(Object.assign(event, { clipboardData: { getData: () => text } }));
    }, text);
  }
  async function beginPaste(before, after = "") {
    await write("Before", before);
    await write("After", after);
  }
  return {
    box,
    frame,
    write,
    /** The lines that a box has drawn, which for a short text are all of them. */
    text: async (name) => (await box(name).locator(".cm-line").allTextContents()).join("\n"),
    alert: (text) => root.getByRole("alert").getByText(text).waitFor(),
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
    beginPaste,
    /** Waits for the last answer: each one may move the page, and a click that is under way then misses. */
    async paste(before, after) {
      await beginPaste(before, after);
      await root.locator(".result.final").waitFor();
    },
    async dropFiles(name, files) {
      await box(name).evaluate((content, files) => {
        const dataTransfer = new DataTransfer();
        for (const [path, text] of Object.entries(files)) dataTransfer.items.add(new File([text], path));
        const event = new Event("drop", { bubbles: true, cancelable: true });
        content.dispatchEvent(Object.assign(event, { dataTransfer }));
      }, files);
    },
    /** Playwright cannot choose a folder in Firefox, so there the input is handed its files. */
    async openFolder(name, files, folder = "repo") {
      const input = frame(name).locator("input[webkitdirectory]");
      if (!IS_FIREFOX) return input.setInputFiles(folderOnDisk(files, folder));
      const entries = Object.entries(files).map(([path, text]) => [`${folder}/${path}`, [...Buffer.from(text)]]);
      await input.evaluate((input, entries) => {
        const file = ([value, bytes]) =>
          Object.defineProperty(new File([Uint8Array.from(bytes)], "file"), "webkitRelativePath", { value });
        Object.defineProperty(input, "files", { value: entries.map(file), configurable: true });
        input.dispatchEvent(new Event("change", { bubbles: true }));
      }, entries);
    },
  };
}

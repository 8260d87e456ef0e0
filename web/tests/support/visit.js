// One browser for a test file, and a fresh server and profile for each test.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { IS_FIREFOX, SUB_PATH, launch, serve, widgetIn } from "./browser.js";

const browser = await launch();
after(() => browser.close());

/** In the page. Playwright's own event would, in Firefox, also bring lines of the console about errors that were handled. */
function logFaults(isSite) {
  addEventListener("error", ({ message }) => console.log(`Fault: ${message}`));
  addEventListener("unhandledrejection", ({ reason }) => console.log(`Fault: ${reason}`));
  if (isSite)
    addEventListener("securitypolicyviolation", (event) => console.log(`Fault: ${event.violatedDirective}`), true);
}

export async function serveFor(test, pages) {
  const server = await serve(pages);
  test.after(server.close);
  return server;
}

/**
 * Opens `path`, or the site. Whatever the test checks, it fails on an uncaught error, on a request to another origin
 * than the page's and those `allowed`, and on anything that the site's Content-Security-Policy refuses.
 */
export async function visit(test, { path, pages, allowed = [], ...options } = {}) {
  const server = await serveFor(test, pages);
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  if (!IS_FIREFOX) await context.grantPermissions(["clipboard-write"]);
  context.setDefaultTimeout(Number(process.env.TEST_TIMEOUT_MS ?? 30_000));
  const faults = [];
  context.on("request", (request) => {
    if (![server.origin, ...allowed].includes(new URL(request.url()).origin)) faults.push(request.url());
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  page.on("console", (message) => message.text().startsWith("Fault: ") && faults.push(message.text()));
  await page.addInitScript(logFaults, !path?.startsWith("/"));
  await page.goto(new URL(path ?? "", server.url).href);
  return { server, context, page, widget: page.locator("policy-diff"), ...widgetIn(page) };
}

/** A host's page, for `pages`. */
export function hostPage(body, csp) {
  const head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Host</title>';
  return { body: head + body, csp };
}

export async function assertOnFirstScreen(page, locator) {
  const { y, height } = await locator.first().boundingBox();
  assert.ok(y + height <= page.viewportSize().height, `it ends ${y + height} pixels down`);
}

export const SCRIPT = `<script type="module" src="${SUB_PATH}policy-diff.js"></script>`;
export const quoted = (text) => `"${text.replaceAll('"', "&quot;")}"`;

export const host = (test, body, { csp, pages, ...options } = {}) =>
  visit(test, { path: "/host.html", pages: { "/host.html": hostPage(body, csp), ...pages }, ...options });

/** Retries until `read` gives what is expected. */
export async function eventually(read, expected) {
  for (let tries = 0; tries < 600 && !isDeepStrictEqual(await read(), expected); tries++) await setTimeout(50);
  assert.deepEqual(await read(), expected);
}

export const hasFocus = (locator) => eventually(() => locator.evaluate((element) => element.matches(":focus")), true);

/** Both sides, as a host reads them. */
export const sidesOf = (widget) => widget.evaluate(({ before, after }) => [before, after]);

export async function clipboard(page) {
  await page.evaluate(() =>
    document.body.appendChild(Object.assign(document.createElement("textarea"), { id: "pad" })).focus(),
  );
  await page.keyboard.press("ControlOrMeta+V");
  return page.locator("#pad").evaluate((pad) => (pad.remove(), pad.value));
}

/** The name and text of the file that `button` saves. Playwright sees no downloads in Firefox. */
export async function downloaded(page, button) {
  if (!IS_FIREFOX) {
    const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
    return [download.suggestedFilename(), await readFile(await download.path(), "utf8")];
  }
  await page.evaluate(() => {
    URL.createObjectURL = (blob) => ((window.blob = blob), "about:blank");
    HTMLAnchorElement.prototype.click = function () {
      window.savedAs = this.download;
    };
  });
  await button.click();
  return page.evaluate(async () => [window.savedAs, await window.blob.text()]);
}

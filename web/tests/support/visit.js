// One browser for a test file, and a fresh server and profile for each test.

import assert from "node:assert/strict";
import { after } from "node:test";
import { launch, serve, widgetIn } from "./browser.js";

const browser = await launch();
after(() => browser.close());

export async function serveFor(test, pages) {
  const server = await serve(pages);
  test.after(server.close);
  return server;
}

/**
 * Opens `path`, or the site. Whatever the test checks, it fails on an uncaught error or on a request to another origin
 * than the page's and those `allowed`.
 */
export async function visit(test, { path, pages, allowed = [], ...options } = {}) {
  const server = await serveFor(test, pages);
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const faults = [];
  context.on("weberror", (error) => faults.push(String(error.error())));
  context.on("request", (request) => {
    if (![server.origin, ...allowed].includes(new URL(request.url()).origin)) faults.push(request.url());
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await page.goto(new URL(path ?? "", server.url).href);
  return { server, context, page, ...widgetIn(page) };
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

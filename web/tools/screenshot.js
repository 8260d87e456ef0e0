// Retakes docs/screenshot.png from the release build. Run it through scripts/screenshot.

import { launch, serve, widgetIn } from "../tests/support/browser.js";

const [browser, server] = await Promise.all([launch(), serve()]);
const page = await browser.newPage({ viewport: { width: 1120, height: 600 }, deviceScaleFactor: 2 });
await page.goto(server.url);
const { button, says } = widgetIn(page);
await button("One real change in the noise").click();
await says("More access");
await page.mouse.move(0, 0);
await page.waitForFunction(() => document.querySelector("policy-diff").report?.wants.length === 0);
await page.screenshot({ path: "docs/screenshot.png", fullPage: true });
await browser.close();
server.close();

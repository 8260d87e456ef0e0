// <policy-diff> in other people's pages.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as esbuild from "esbuild";
import { SUB_PATH, widgetIn } from "./support/browser.js";
import { codeBlocks } from "./support/docs.js";
import { spinOnEndless, withWorkerFault } from "./support/faults.js";
import { READ, READ_AND_DELETE, latePlan } from "./support/inputs.js";
import { SCRIPT, clipboard, eventually, host, hostPage, quoted, serveFor, sidesOf, visit } from "./support/visit.js";

const WIDENED = `before=${quoted(READ)} after=${quoted(READ_AND_DELETE)}`;

test("properties set before the script loads win over attributes, and the event carries the report", async (t) => {
  const { page, says } = await host(t, `<policy-diff ${WIDENED}></policy-diff>`);
  const seen = await page.evaluate(
    async ([script, before, after]) => {
      const widget = Object.assign(document.querySelector("policy-diff"), { before, after });
      const event = new Promise((resolve) => document.addEventListener("policy-diff-report", resolve));
      await import(script);
      const { detail } = await event;
      return [detail.verdict, detail === widget.report, Reflect.set(widget, "report", 1), widget.shadowRoot.mode];
    },
    [`${SUB_PATH}policy-diff.js`, READ_AND_DELETE, READ],
  );
  assert.deepEqual(seen, ["narrowed", true, false, "open"]);
  await says("Less access");
});

test("attributes and properties stay live, and properties follow typing", async (t) => {
  const { page, says, button, write } = await host(t, `${SCRIPT}<policy-diff ${WIDENED}></policy-diff>`);
  const element = page.locator("policy-diff");
  await says("More access");
  assert.equal(await button("Share").count(), 0);
  await element.evaluate((widget, text) => widget.setAttribute("after", text), READ);
  await says("No real change");
  await element.evaluate((widget) => (widget.after = null));
  await says("Less access");
  await write("After", "typed");
  assert.equal(await element.evaluate((widget) => widget.after), "typed");
  await assert.rejects(
    element.evaluate((widget) => (widget.after = {})),
    /JSON.stringify/,
  );
});

test("a side may be files, which a swap keeps and typing edits", async (t) => {
  const { page, says, button, write } = await host(t, `${SCRIPT}<policy-diff></policy-diff>`);
  const element = page.locator("policy-diff");
  const [before, after] = [READ, READ_AND_DELETE].map((text) => ({ files: { "iam/app.json": text } }));
  await element.evaluate((widget, sides) => void Object.assign(widget, sides), { before, after });
  await says("More access");
  await button("Swap sides").click();
  await says("Less access");
  assert.deepEqual(await element.evaluate((widget) => widget.after), before);
  await write("After", "typed");
  assert.deepEqual(await element.evaluate((widget) => widget.after), { files: { "iam/app.json": "typed" } });
});

test("the source settles a plan until it is taken away", async (t) => {
  const { page, says } = await host(t, `${SCRIPT}<policy-diff readonly></policy-diff>`);
  const [element, { plan, source }] = [page.locator("policy-diff"), latePlan()];
  await element.evaluate((widget, given) => void Object.assign(widget, given), { before: plan, source });
  await says("More access");
  assert.deepEqual(await element.evaluate((widget) => widget.source), source);
  await element.evaluate((widget) => void (widget.source = null));
  await says("Not known until apply");
});

test("inputs come from URLs, and one that fails or is empty is an error, never an answer", async (t) => {
  const pages = { "/old.json": READ, "/new.json": READ_AND_DELETE, "/empty.json": "\n" };
  const tag = '<policy-diff readonly before-src="/old.json" after-src="/new.json"></policy-diff>';
  const { page, says } = await host(t, SCRIPT + tag, { pages });
  await says("More access");
  assert.equal(await page.getByRole("textbox").count(), 0);
  for (const [url, problem] of Object.entries({ "/missing.json": /404/, "/empty.json": /is empty/ })) {
    const [message, report] = await page.locator("policy-diff").evaluate(async (widget, url) => {
      widget.setAttribute("after-src", url);
      const { detail } = await new Promise((resolve) => widget.addEventListener("policy-diff-error", resolve));
      return [detail.message, widget.report];
    }, url);
    assert.match(message, problem);
    assert.equal(report, null);
    await says("Not compared");
  }
});

test("removing an attribute takes away only what it gave", async (t) => {
  const tag = `<policy-diff before-src="/old.json" after=${quoted(READ)}></policy-diff>`;
  const { widget, says, write } = await host(t, SCRIPT + tag, { pages: { "/old.json": READ } });
  const remove = () =>
    widget.evaluate((element) => ["before-src", "after"].forEach((name) => element.removeAttribute(name)));
  await says("No real change");
  await widget.evaluate((element) => (element.before = "set"));
  await write("After", "typed");
  await remove();
  assert.deepEqual(await sidesOf(widget), ["set", "typed"]);

  await widget.evaluate((element, text) => {
    element.setAttribute("before-src", "/old.json");
    element.setAttribute("after", text);
  }, READ);
  await says("No real change");
  await remove();
  assert.deepEqual(await sidesOf(widget), ["", ""]);
});

test("a property that is set straight after open() wins", async (t) => {
  const { widget, says } = await host(t, `${SCRIPT}<policy-diff ${WIDENED}></policy-diff>`);
  await says("More access");
  await widget.evaluate(
    (element, [opened, after]) => {
      element.open({ before: opened, after: opened });
      element.after = after;
    },
    [READ_AND_DELETE, READ],
  );
  await says("Less access");
  assert.deepEqual(await sidesOf(widget), [READ_AND_DELETE, READ]);
});

test("text that arrives late from a URL leaves Undo as it was", async (t) => {
  let arrive;
  const pages = { "/old.json": new Promise((resolve) => (arrive = resolve)) };
  const { write, button, says } = await host(t, `${SCRIPT}<policy-diff before-src="/old.json"></policy-diff>`, {
    pages,
  });
  await write("After", READ_AND_DELETE);
  await button("Clear").click();
  arrive(READ);
  await says("After is empty");
  await button("Undo").click();
  await says("More access");
});

test("a slow widget holds up no other", async (t) => {
  const slow = `<policy-diff readonly before=${quoted(READ)} after=${quoted(`// endless\n${READ}`)}></policy-diff>`;
  const quick = `<policy-diff readonly ${WIDENED}></policy-diff>`;
  const { page, widget } = await host(t, SCRIPT + slow + quick.repeat(5), { pages: withWorkerFault(spinOnEndless) });
  for (const index of [1, 5]) await widgetIn(widget.nth(index)).says("More access");
  await widgetIn(widget.first()).says("Comparing…");
  assert.ok(page.workers().length < 6);
});

const LAYOUTS = {
  "a flex row": (tag) => `<div style="display: flex"><nav>Menu</nav>${tag}</div>`,
  "a box in a flex row": (tag) => `<div style="display: flex"><nav>Menu</nav><div>${tag}</div></div>`,
  "a dialog": (tag) => `<dialog>${tag}</dialog><script>document.querySelector("dialog").showModal()</script>`,
};
for (const [name, around] of Object.entries(LAYOUTS)) {
  test(`it fills ${name}, and no more`, async (t) => {
    const { page, says } = await host(t, SCRIPT + around(`<policy-diff ${WIDENED}></policy-diff>`));
    await says("More access");
    for (const width of [1280, 400]) {
      await page.setViewportSize({ width, height: 800 });
      const box = await page.locator(".result").boundingBox();
      assert.ok(box.width > width * 0.7 && box.x + box.width <= width, `${box.width} of ${width}`);
    }
  });
}

test("in a dialog, Escape closes our panel first", async (t) => {
  const { page, button } = await host(t, SCRIPT + LAYOUTS["a dialog"](`<policy-diff ${WIDENED}></policy-diff>`));
  await button("Account and ids").click();
  for (const isOpen of [true, false]) {
    await page.keyboard.press("Escape");
    await eventually(() => page.locator("dialog").evaluate(({ open }) => open), isOpen);
    assert.equal(await page.locator(".settings").count(), 0);
  }
});

test("several on a page answer apart, with the script loaded twice", async (t) => {
  const again = SCRIPT.replace(".js", ".js?again");
  const same = `<policy-diff before=${quoted(READ)} after=${quoted(READ)}></policy-diff>`;
  const { page } = await host(t, `${SCRIPT}${again}<policy-diff ${WIDENED}></policy-diff>${same}`);
  const [first, second] = [0, 1].map((index) => widgetIn(page.locator("policy-diff").nth(index)));
  await first.says("More access");
  await second.says("No real change");
  await second.write("Before", READ_AND_DELETE);
  await second.says("Less access");
  await first.says("More access");
});

test("removed and added again, it keeps what was typed and still works", async (t) => {
  const { page, paste, says, write, text } = await host(t, `${SCRIPT}<policy-diff></policy-diff>`);
  await paste(READ, READ_AND_DELETE);
  await says("More access");
  const drawnWhileOut = await page.locator("policy-diff").evaluate(async (widget) => {
    widget.remove();
    await new Promise((resolve) => setTimeout(resolve, 50));
    const drawn = widget.shadowRoot.textContent;
    document.body.append(widget);
    return drawn;
  });
  assert.equal(drawnWhileOut, "");
  await says("More access");
  assert.equal(await text("Before"), READ);
  await write("After", READ);
  await says("No real change");
});

test("it works inside React", async (t) => {
  const contents = `
    import { StrictMode, useState } from "react";
    import { createRoot } from "react-dom/client";
    function Review() {
      const [after, setAfter] = useState(${JSON.stringify(READ_AND_DELETE)});
      const [verdict, setVerdict] = useState("none");
      return <>
        <button onClick={() => setAfter(${JSON.stringify(READ)})}>Revert</button>
        <p>React saw {verdict}</p>
        <policy-diff readonly before={${JSON.stringify(READ)}} after={after}
          onpolicy-diff-report={(event) => setVerdict(event.detail.verdict)} />
      </>;
    }
    createRoot(document.getElementById("app")).render(<StrictMode><Review /></StrictMode>);`;
  const stdin = { contents, loader: "jsx", resolveDir: "." };
  const { outputFiles } = await esbuild.build({ stdin, bundle: true, jsx: "automatic", write: false });
  const app = '<div id="app"></div><script type="module" src="/app.js"></script>';
  for (const body of [SCRIPT + app, app + SCRIPT]) {
    const { page, shows, button } = await host(t, body, { pages: { "/app.js": outputFiles[0].text } });
    await shows("React saw widened");
    assert.equal(await page.getByRole("textbox").count(), 0);
    await button("Revert").click();
    await shows("React saw equivalent");
  }
});

const [LEAST, WITH_WORKER] = codeBlocks("docs/embedding.md", "csp");
const POLICIES = {
  "the least that the docs ask for": [LEAST, 0],
  "the policy that allows a worker": [WITH_WORKER, 1],
  "Trusted Types": [`${WITH_WORKER}; require-trusted-types-for 'script'`, 0],
};
for (const [name, [csp, workers]] of Object.entries(POLICIES)) {
  test(`the docs' tag works from another origin, under ${name}`, async (t) => {
    const assets = await serveFor(t);
    const ours = (text) =>
      text.replaceAll("https://static.example.com", assets.origin).replace("/policy-diff/", SUB_PATH);
    const pages = { "/policies/current.json": READ, "/policies/proposed.json": READ.replace("GetObject", "Get*") };
    const [tag] = codeBlocks("docs/embedding.md", "html");
    const { page, says, button } = await host(t, ours(tag), { csp: ours(csp), pages, allowed: [assets.origin] });
    await says("More access");
    await button(/^Gains \d+ actions/).waitFor();
    assert.equal(await page.locator(".banner").evaluate((banner) => getComputedStyle(banner).display), "flex");
    assert.equal(page.workers().length, workers);
  });
}

test("the docs' script and theme work", async (t) => {
  const [[script], [theme]] = ["js", "css"].map((language) => codeBlocks("docs/embedding.md", language));
  const { page, says } = await host(
    t,
    `<style>${theme}</style><policy-diff></policy-diff><script>${script}</script>${SCRIPT}`,
  );
  await says("More access");
  assert.equal(await page.title(), "More access");
  const colours = await page.locator(".result").evaluate((result) => {
    const { color, backgroundColor } = getComputedStyle(result);
    return [color, backgroundColor];
  });
  assert.deepEqual(colours, ["rgb(43, 38, 32)", "rgb(255, 253, 248)"]);
});

test("it is light or dark as its host is, not as the system is", async (t) => {
  const { page } = await host(t, `${SCRIPT}<policy-diff></policy-diff>`, { colorScheme: "dark" });
  const background = () =>
    page
      .locator(".box")
      .first()
      .evaluate((box) => getComputedStyle(box).backgroundColor);
  assert.equal(await background(), "rgb(255, 255, 255)");
  await page.evaluate(() => (document.documentElement.style.colorScheme = "dark"));
  assert.equal(await background(), "rgb(22, 26, 33)");
});

test("it leaks no styles or keystrokes, and leaves the host's URL and storage alone", async (t) => {
  const style = "<style>body { text-transform: uppercase; letter-spacing: 5px } div { display: none }</style>";
  const { page, context, says, box, button } = await host(
    t,
    `${style}${SCRIPT}<p class="banner">Host</p><policy-diff ${WIDENED}></policy-diff>`,
  );
  await page.evaluate(() => {
    window.heard = [];
    for (const type of ["keydown", "keypress", "keyup", "input"])
      addEventListener(type, ({ key }) => window.heard.push(key));
  });
  const address = page.url();
  await box("After").pressSequentially("/g?");
  await page.keyboard.press("Escape");
  await button("Go to line").waitFor();
  await page.getByLabel("Examples").selectOption({ index: 1 });
  await says("More access");

  const traces = await page.evaluate(async () => ({
    heard: window.heard,
    hostDisplay: getComputedStyle(document.querySelector(".banner")).display,
    widgetCase: getComputedStyle(document.querySelector("policy-diff").shadowRoot.querySelector("h2")).textTransform,
    sheets: document.styleSheets.length + document.adoptedStyleSheets.length,
    stored: [localStorage, sessionStorage, await indexedDB.databases(), await caches.keys()].map(
      ({ length }) => length,
    ),
    serviceWorkers: (await navigator.serviceWorker.getRegistrations()).length,
  }));
  const untouched = { hostDisplay: "block", widgetCase: "none", sheets: 1, stored: [0, 0, 0, 0], serviceWorkers: 0 };
  assert.deepEqual(traces, { heard: ["Escape", "Escape"], ...untouched });
  assert.deepEqual([page.url(), await context.cookies()], [address, []]);
});

test("the iframe page answers its parent, and nobody else", async (t) => {
  const assets = await serveFor(t, { "/sibling.html": hostPage("") });
  const [script] = codeBlocks("docs/embedding.md", "js iframe");
  const pages = { "/host.js": script.replace("https://static.example.com/policy-diff/", assets.url) };
  const body = `<iframe name="sibling" src="${assets.origin}/sibling.html"></iframe><script type="module" src="/host.js"></script>`;
  const csp = `default-src 'self'; frame-src ${assets.origin}`;
  const { page } = await host(t, body, { csp, pages, allowed: [assets.origin] });
  const framed = widgetIn(page.frameLocator("[title='Policy change']"));
  await framed.says("More access");
  await page.locator("iframe[height]").waitFor();
  assert.ok((await page.getByTitle("Policy change").boundingBox()).width > 1200);
  await framed.button("Copy as Markdown").click();
  await framed.shows("on your clipboard");
  assert.match(await clipboard(page), /More access/);

  const sibling = page.frame("sibling");
  await sibling.evaluate((text) => {
    window.heard = 0;
    addEventListener("message", () => window.heard++);
    parent[1].postMessage({ type: "policy-diff-compare", before: text, after: text }, "*");
    return new Promise((resolve) => setTimeout(resolve, 500));
  }, READ);
  assert.equal(await page.title(), "More access");
  const reply = await page.evaluate((origin) => {
    window[1].postMessage({ type: "policy-diff-compare", id: 2, before: "{", after: "{" }, origin);
    return new Promise((resolve) => addEventListener("message", ({ data }) => data.error && resolve(data)));
  }, assets.origin);
  assert.deepEqual([reply.id, reply.error.side], [2, "before"]);
  assert.equal(await sibling.evaluate(() => window.heard), 0);
  assert.doesNotMatch(readFileSync("dist/embed.js", "utf8"), /"\*"/);
});

test("the iframe page answers with an error when a side is missing", async (t) => {
  const { page } = await host(t, `<iframe src="${SUB_PATH}embed.html"></iframe>`);
  const ask = (question) =>
    page.evaluate((question) => {
      window[0].postMessage({ type: "policy-diff-compare", ...question }, location.origin);
      return new Promise((resolve) => {
        addEventListener("message", ({ data }) => data.id === question.id && !("height" in data) && resolve(data));
      });
    }, question);
  const neither = { message: "Neither side holds a policy." };
  const cases = [
    ["", "", neither],
    [null, null, neither],
    [null, " \n", neither],
    [undefined, undefined, neither],
    [READ, "", { message: "After is empty.", side: "after" }],
    ["", READ, { message: "Before is empty.", side: "before" }],
  ];
  for (const [id, [before, after, error]] of cases.entries()) {
    assert.deepEqual(await ask({ id, before, after }), { id, type: "policy-diff-error", error });
  }
  assert.equal((await ask({ id: "new", before: null, after: READ })).report.verdict, "widened");
});

test("the example portal routes each request by its verdict", async (t) => {
  const { says, shows, button } = await visit(t, { path: "examples/portal/" });
  await says("More access");
  await shows("This needs a security review.");
  await button("Image registry").click();
  await says("No real change");
  await shows("Nobody gains access");
});

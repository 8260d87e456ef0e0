// Share links, Markdown and the JSON download.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateRawSync } from "node:zlib";
import {
  READ,
  READ_AND_DELETE,
  REPOSITORY,
  SECRET_PLAN,
  allow,
  latePlan,
  planJson,
  policy,
  trust,
} from "./support/inputs.js";
import { clipboard, downloaded, eventually, hasFocus, sidesOf, visit } from "./support/visit.js";

/** Links that people have saved must keep opening: never change this one. */
const VERSION_1_LINK =
  "#v1=Hco7CgMxDEXRvbwyuEunboowZSC1Go-QwUFYgz-kMN57wO09d-LS5FVBZZgFxNS1gjAZr5RUOoMYh5n_GIFxSM9edmxPOrW_r---AuOjzUcV3fpgLAREER-lg4CAu-Yi-Y7WQHOtPw";

test("a link is made only on request, warns, and opens the same comparison", async (t) => {
  const { page, paste, says, button, shows, server } = await visit(t);
  const [arn, id] = ["arn:aws:iam::111122223333:role/ci", "AROAEXAMPLE7CONTRACT2"];
  const inputs = {
    before: `// é 😀\n${trust(arn)}`,
    after: trust(id),
    account: "111122223333",
    principals: { [id]: arn },
  };
  await paste(inputs.before, inputs.after);
  await page.locator("policy-diff").evaluate((widget, inputs) => Object.assign(widget, inputs), inputs);
  await says("No real change");
  await button("Share").click();
  await shows("This link holds the text that you pasted.");
  await button("Copy link").click();
  await button("Copied").waitFor();
  assert.equal(page.url(), server.url);
  const link = new URL(await clipboard(page));
  assert.equal(link.href, server.url + link.hash);

  const other = await visit(t, { path: link.hash });
  await other.says("No real change");
  const opened = await other.page.locator("policy-diff").evaluate(({ before, after, account, principals }) => {
    return { before, after, account, principals };
  });
  assert.deepEqual(opened, inputs);
});

test("a version 1 link opens", async (t) => {
  const { says, text } = await visit(t, { path: VERSION_1_LINK });
  await says("More access");
  assert.equal(await text("After"), '{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}');
});

test("a link that is cut short, too large or from a later version says so, and takes the verdict away and not the text", async (t) => {
  const { page, paste, text, says, button, report } = await visit(t);
  await paste(READ, READ);
  const bomb = deflateRawSync(JSON.stringify({ before: " ".repeat(9 * 2 ** 20) })).toString("base64url");
  const links = {
    [VERSION_1_LINK.slice(0, -20)]: /damaged/,
    [`#v1=${bomb}`]: /limit of 8 MiB/,
    "#v3=abc": /format 3/,
    "#v1": /damaged/,
  };
  for (const [hash, message] of Object.entries(links)) {
    await says("No real change");
    await page.evaluate((hash) => (location.hash = hash), hash);
    await page.getByRole("alert").getByText(message).waitFor();
    assert.equal(await text("Before"), READ);
    await says("Not compared");
    assert.equal(await report.count(), 0);
    await button(/^Compare$/).click();
  }
});

test("a link opens as chat programs and mail pass it on", async (t) => {
  const { page, says, button } = await visit(t);
  const link = VERSION_1_LINK;
  for (const hash of [
    link.replace("=", "%3D"),
    link.replace("=", "%253d"),
    `${link}).`,
    `${link}_`,
    link.replace("Rvb", "R%0D%0Avb"),
  ]) {
    await page.evaluate((hash) => (location.hash = hash), hash);
    await says("More access");
    await button("Clear").click();
    await says("Paste two policies or one plan");
  }
});

test("a link leaves the address bar once its text is edited, and Undo takes back the opening of one", async (t) => {
  const { page, paste, says, button, server, widget } = await visit(t);
  await paste(READ, READ);
  await page.evaluate((hash) => (location.hash = hash), VERSION_1_LINK);
  await says("More access");
  await page.reload();
  await says("More access");
  const address = () => page.evaluate(() => location.href);
  assert.equal(await address(), server.url + VERSION_1_LINK);
  await paste(READ, READ);
  assert.equal(await address(), server.url);
  await page.evaluate((hash) => (location.hash = hash), VERSION_1_LINK);
  await says("More access");
  await button("Undo").click();
  assert.deepEqual([await sidesOf(widget), await address()], [[READ, READ], server.url]);
});

test("folders, and the source beside a plan, go into a link", async (t) => {
  const { plan, source } = latePlan();
  const folders = {
    before: { files: REPOSITORY[0] },
    after: { files: REPOSITORY[1], unread: { "a.zip": "1" } },
    source: null,
  };
  for (const [inputs, headline] of [
    [folders, "More and less access"],
    [{ before: plan, after: "", source }, "More access"],
  ]) {
    const { page, widget, button, shows } = await visit(t);
    await widget.evaluate((element, inputs) => void Object.assign(element, inputs), inputs);
    await button("Share").click();
    await shows("every file of the folders");
    const other = await visit(t, { path: new URL(await page.getByLabel("Share link").inputValue()).hash });
    await other.says(headline);
    assert.deepEqual(await other.widget.evaluate(({ before, after, source }) => ({ before, after, source })), inputs);
  }
});

test("a plan with secrets stops the link of a folder that it lies in, though no report reads it", async (t) => {
  const { openFolder, button, shows } = await visit(t);
  for (const [index, side] of ["Before", "After"].entries())
    await openFolder(side, { ...REPOSITORY[index], "out/plan.txt": SECRET_PLAN });
  await button("Share").click();
  await shows("out/plan.txt in Before holds values marked sensitive");
});

test("Escape closes the link, and returns to Share", async (t) => {
  const { page, paste, button } = await visit(t);
  await paste(READ, READ_AND_DELETE);
  await button("Share").click();
  await page.getByLabel("Share link").press("Escape");
  await eventually(() => page.locator(".notice").count(), 0);
  await hasFocus(button("Share"));
});

test("a plan's sensitive values reach no link, view, Markdown or download", async (t) => {
  const { page, paste, says, button, tab, shows, report } = await visit(t);
  const secret = { policy: policy(allow("s3:GetObject", "arn:aws:s3:::hunter2")) };
  await paste(planJson([["aws_iam_policy", "p", secret, { policy: READ }, { policy: true }]]));
  await says("More access");
  await button("Share").click();
  await shows("No link was made.");
  assert.equal(await page.getByLabel("Share link").count(), 0);
  for (const [view, notice] of [
    ["Semantic", "(sensitive)"],
    ["Normalised", "marked sensitive"],
    ["Raw text", "raw text is not drawn"],
  ]) {
    await tab(view).click();
    await report.getByText(notice).first().waitFor();
    assert.doesNotMatch(await report.innerHTML(), /hunter2/);
  }
  await button("Copy as Markdown").click();
  await shows("on your clipboard");
  assert.doesNotMatch(await clipboard(page), /hunter2/);
  assert.doesNotMatch((await downloaded(page, button("Download JSON")))[1], /hunter2/);
});

test("a secret in a resource that is not IAM also stops a link", async (t) => {
  const { paste, says, button, shows } = await visit(t);
  await paste(SECRET_PLAN);
  await says("More access");
  await button("Share").click();
  await shows("No link was made.");
});

test("nothing can be shared while the text has no report of its own", async (t) => {
  const { page, paste, says, button, box } = await visit(t);
  await paste(READ, READ_AND_DELETE);
  await says("More access");
  await button("Share").click();
  await page.getByLabel("Share link").waitFor();
  const atOnce = await box("After").evaluate(async (area) => {
    const event = new Event("paste", { bubbles: true, cancelable: true });
    area.dispatchEvent(Object.assign(event, { clipboardData: { getData: () => "{ a secret" } }));
    await new Promise((resolve) => setTimeout(resolve));
    const root = area.getRootNode();
    return [root.querySelectorAll(".exports :enabled, .notice").length, root.host.report];
  });
  assert.deepEqual(atOnce, [0, null]);
  await button("Go to line").waitFor();
  assert.equal(await button("Share").count(), 0);
});

test("the report can be copied as Markdown and downloaded as JSON", async (t) => {
  const { page, paste, says, button, shows } = await visit(t);
  await paste(READ, READ_AND_DELETE);
  await says("More access");
  await button("Copy as Markdown").click();
  await shows("on your clipboard");
  assert.match(await clipboard(page), /^#+ .*More access.*s3:DeleteObject/s);
  const [name, json] = await downloaded(page, button("Download JSON"));
  const { schema, verdict } = JSON.parse(json);
  assert.deepEqual([name, schema, verdict], ["policy-diff-report.json", 1, "widened"]);
});

test("a source that no box shows stays out of a link", async (t) => {
  const { page, widget, button } = await visit(t);
  const { plan, source } = latePlan();
  await widget.evaluate((element, inputs) => void Object.assign(element, inputs), {
    before: plan,
    source,
    readonly: true,
  });
  await button("Share").click();
  assert.match(await page.getByLabel("Share link").inputValue(), /#v1=/);
});

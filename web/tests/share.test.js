// Share links, Markdown and the JSON download.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { deflateRawSync } from "node:zlib";
import { READ, READ_AND_DELETE, allow, planJson, policy, trust } from "./support/inputs.js";
import { visit } from "./support/visit.js";

const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

/** Links that people have saved must keep opening: never change this one. */
const VERSION_1_LINK =
  "#v1=Hco7CgMxDEXRvbwyuEunboowZSC1Go-QwUFYgz-kMN57wO09d-LS5FVBZZgFxNS1gjAZr5RUOoMYh5n_GIFxSM9edmxPOrW_r---AuOjzUcV3fpgLAREER-lg4CAu-Yi-Y7WQHOtPw";

test("a link is made only on request, warns, and opens the same comparison", async (t) => {
  const { page, paste, says, button, shows, server } = await visit(t, CLIPBOARD);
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
  const { says, box } = await visit(t, { path: VERSION_1_LINK });
  await says("More access");
  assert.equal(await box("After").inputValue(), '{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}');
});

test("a link that is cut short, too large or from a later version says so, and the text is kept", async (t) => {
  const { page, paste, box } = await visit(t);
  await paste(READ, READ);
  const bomb = deflateRawSync(JSON.stringify({ before: " ".repeat(9 * 2 ** 20) })).toString("base64url");
  const links = { [VERSION_1_LINK.slice(0, -20)]: /damaged/, [`#v1=${bomb}`]: /limit of 8 MiB/, "#v2=abc": /format 2/ };
  for (const [hash, message] of Object.entries(links)) {
    await page.evaluate((hash) => (location.hash = hash), hash);
    await page.getByRole("alert").getByText(message).waitFor();
    assert.equal(await box("Before").inputValue(), READ);
  }
});

test("a plan's sensitive values reach no link, view, Markdown or download", async (t) => {
  const { page, paste, says, button, tab, shows, report } = await visit(t, CLIPBOARD);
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
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download JSON").click()]);
  assert.doesNotMatch(await readFile(await download.path(), "utf8"), /hunter2/);
});

test("a secret in a resource that is not IAM also stops a link", async (t) => {
  const { paste, says, button, shows } = await visit(t);
  const database = ["aws_db_instance", "main", { password: "old" }, { password: "hunter2" }, { password: true }];
  await paste(planJson([["aws_iam_policy", "p", { policy: READ }, { policy: READ_AND_DELETE }], database]));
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
    area.value = "{ a secret";
    area.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((resolve) => setTimeout(resolve));
    const root = area.getRootNode();
    return [root.querySelectorAll(".exports :enabled, .notice").length, root.host.report];
  });
  assert.deepEqual(atOnce, [0, null]);
  await button("Go to line 1").waitFor();
  assert.equal(await button("Share").count(), 0);
});

test("the report can be copied as Markdown and downloaded as JSON", async (t) => {
  const { page, paste, says, button, shows } = await visit(t, CLIPBOARD);
  await paste(READ, READ_AND_DELETE);
  await says("More access");
  await button("Copy as Markdown").click();
  await shows("on your clipboard");
  assert.match(await clipboard(page), /^#+ .*More access.*s3:DeleteObject/s);
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download JSON").click()]);
  const { schema, verdict } = JSON.parse(await readFile(await download.path(), "utf8"));
  assert.deepEqual([download.suggestedFilename(), schema, verdict], ["policy-diff-report.json", 1, "widened"]);
});

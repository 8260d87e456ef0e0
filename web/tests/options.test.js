// The account and the unique ids.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ROLE, UNIQUE_ID, trust } from "./support/inputs.js";
import { SCRIPT, eventually, hasFocus, host, quoted, visit } from "./support/visit.js";

const UNMAPPED = `before=${quoted(trust(ROLE))} after=${quoted(trust(UNIQUE_ID))}`;

test("a unique id is unknown until it is mapped", async (t) => {
  const { page, paste, says, button } = await visit(t);
  const [arn, id] = ["arn:aws:iam::111122223333:role/ci", "AROAEXAMPLE7CONTRACT2"];
  await paste(trust(arn), trust(id));
  await button("Map the ids").click();
  assert.equal(await page.locator("policy-diff").evaluate((widget) => widget.report.verdict), "unknown");
  await page.getByLabel(id).pressSequentially(arn, { delay: 20 });
  await says("No real change");
  await page.getByLabel("Own account").fill("111122223333");
  const options = await page.locator("policy-diff").evaluate(({ account, principals }) => ({ account, principals }));
  assert.deepEqual(options, { account: "111122223333", principals: { [id]: arn } });
});

test("an account is a finding until it is given as one's own, which may be written as the console does", async (t) => {
  const { page, paste, button } = await visit(t);
  await paste(trust("111122223333"), trust(["111122223333", "444455556666"]));
  const finding = page.locator(".finding", { hasText: "444455556666" });
  await finding.waitFor();
  await button("Account and ids").click();
  await page.getByLabel("Own account").fill("4444-5555-6666");
  await finding.waitFor({ state: "detached" });
});

test("a bad mapping or account marks its own field, and the report stays", async (t) => {
  const { page, paste, says, button, box, widget, shows } = await visit(t);
  await paste(trust(ROLE), trust(UNIQUE_ID));
  await button("Map the ids").click();
  for (const [label, why] of [
    [UNIQUE_ID, "write a whole ARN"],
    ["Own account", "has 12 digits"],
  ]) {
    await page.getByLabel(label).fill("1111-ci");
    await shows(why);
    assert.equal(await page.getByLabel(label).getAttribute("aria-invalid"), "true");
  }
  await eventually(() => widget.evaluate(({ report }) => report?.verdict), "unknown");
  await says("May be a different principal");
  assert.equal(await box("Before").getAttribute("aria-invalid"), "false");
  await button("Done").click();
  await shows(`The mapping of ${UNIQUE_ID} to "1111-ci" is not used`);
});

test("the panel closes on Escape, and the focus goes back to a button that opens it", async (t) => {
  const { page, paste, says, button } = await visit(t);
  await paste(trust(ROLE), trust(UNIQUE_ID));
  for (const name of ["Account and ids", "Map the ids"]) {
    await button(name).click();
    await page.getByLabel("Own account").press("Escape");
    await page.getByLabel("Own account").waitFor({ state: "detached" });
    await hasFocus(button(name));
  }
  await button("Map the ids").click();
  await page.getByLabel(UNIQUE_ID).fill(ROLE);
  await says("No real change");
  await button("Done").click();
  await hasFocus(button("Account and ids"));
});

test("a host's bad account raises the error event, and one with dashes does not", async (t) => {
  const listen =
    "<script>heard = []; addEventListener('policy-diff-error', ({ detail }) => heard.push(detail))</script>";
  const { page, widget, says, shows } = await host(
    t,
    `${listen}${SCRIPT}<policy-diff readonly ${UNMAPPED} account="1111-2222-3333"></policy-diff>`,
  );
  await says("May be a different principal");
  assert.deepEqual(await page.evaluate("heard"), []);
  await widget.evaluate((element) => (element.account = "123"));
  const message = 'The account "123" is not used: an account id has 12 digits.';
  await eventually(() => page.evaluate("heard"), [{ message }]);
  await shows(message);
});

test("the reader of a read-only widget cannot map an id, even with the panel already open", async (t) => {
  const { page, widget, button } = await host(t, `${SCRIPT}<policy-diff ${UNMAPPED}></policy-diff>`);
  await button("Map the ids").click();
  await page.getByLabel(UNIQUE_ID).waitFor();
  await widget.evaluate((element) => (element.readonly = true));
  await page.getByLabel(UNIQUE_ID).waitFor({ state: "detached" });
  assert.equal(await button(/Map the ids|Account and ids|^line/).count(), 0);
});

test("typing and Undo leave the host's account as the host wrote it", async (t) => {
  const { widget, box, says } = await host(t, `${SCRIPT}<policy-diff ${UNMAPPED}></policy-diff>`);
  await box("After").press("Space");
  await widget.evaluate(
    (element, principals) => {
      element.setAttribute("account", "1111-2222-3333");
      element.principals = principals;
    },
    { [UNIQUE_ID]: ROLE },
  );
  await box("After").press("ControlOrMeta+Z");
  await says("No real change");
  const accounts = await widget.evaluate((element) => [
    element.account,
    (element.removeAttribute("account"), element.account),
  ]);
  assert.deepEqual(accounts, ["1111-2222-3333", ""]);
});

test("a host that empties the widget on hearing of a bad account gets no report", async (t) => {
  const listen =
    "<script>addEventListener('policy-diff-error', ({ target }) => (target.before = target.after = ''))</script>";
  const { widget, says } = await host(t, `${listen}${SCRIPT}<policy-diff ${UNMAPPED} account="1"></policy-diff>`);
  await eventually(() => widget.evaluate(({ before }) => before), "");
  await says("Paste two policies or one plan");
  assert.equal(await widget.evaluate(({ report }) => report), null);
});

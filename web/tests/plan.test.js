// Many subjects at once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { READ, READ_AND_DELETE, allow, bigPlan, planJson, policy } from "./support/inputs.js";
import { assertOnFirstScreen, visit } from "./support/visit.js";

for (const [form, plan] of Object.entries(bigPlan())) {
  test(`the one real change of a big plan is on the first screen, from its ${form}`, async (t) => {
    const { page, paste, texts, button, shows } = await visit(t);
    await paste(plan);
    await shows("5 skipped as not IAM");
    assert.deepEqual(await texts(".subject-line code"), ["aws_iam_policy.service_27"]);
    await assertOnFirstScreen(page, page.locator(".changed", { hasText: "iam:PassRole" }));
    assert.match(await page.locator(".count-line").innerText(), /40 resources.*39 no real change/s);

    await button("39 resources with no real change").click();
    await button("aws_iam_policy.service_39").waitFor();
    assert.equal(await page.locator(".subject").count(), 40);
    assert.equal(await page.locator(".subject-body").count(), 1);
  });
}

test("the filter matches names and changed values, in a plan pasted under After", async (t) => {
  const { page, paste, texts, shows, button } = await visit(t);
  await paste("", bigPlan().json);
  const filter = page.getByRole("searchbox", { name: "Filter" });
  await filter.fill("SERVICE_15");
  await button("aws_iam_policy.service_15").waitFor();
  assert.deepEqual(await texts(".subject-line code"), ["aws_iam_policy.service_15"]);
  await filter.fill("passrole");
  await button("aws_iam_policy.service_27").waitFor();
  await filter.fill("no such thing");
  await shows("Nothing matches this filter.");
});

test("text that holds no policy is never called safe", async (t) => {
  const { page, paste, status } = await visit(t);
  await paste("Dear team, please approve.");
  await status.getByText(/^Before, line 1/).waitFor();
  assert.match(await status.innerText(), /policy.*plan/is);
  assert.equal(await page.locator("policy-diff").evaluate((widget) => widget.report), null);
});

test("a closed row shows its worst finding, and the filter searches findings", async (t) => {
  const { page, paste, texts, button, status } = await visit(t);
  const update = (name, after) => ["aws_iam_policy", name, { policy: READ }, { policy: after }];
  await paste(planJson([update("mild", READ_AND_DELETE), update("bold", policy(allow("*")))]));
  await button("aws_iam_policy.bold").click();
  const title = await page
    .locator("policy-diff")
    .evaluate(({ report }) => report.subjects[0].parts[0].findings[0].title);
  assert.ok((await button("aws_iam_policy.bold").innerText()).includes(`Critical ${title}`));
  assert.match(await status.innerText(), /1 Critical/);
  for (const wanted of ["critical", title]) {
    await page.getByRole("searchbox").fill(wanted);
    assert.deepEqual(await texts(".subject-line code"), ["aws_iam_policy.bold"]);
  }
});

test("drift that the plan undoes is counted apart", async (t) => {
  const { page, paste, status, shows } = await visit(t);
  const changes = (from, to) => JSON.parse(planJson([["aws_iam_policy", "p", { policy: from }, { policy: to }]]));
  const plan = { ...changes(READ_AND_DELETE, READ), resource_drift: changes(READ, READ_AND_DELETE).resource_changes };
  await paste(JSON.stringify(plan));
  await shows("Planned changes");
  assert.match(await status.innerText(), /1 real change, 1 change outside Terraform/);
  assert.match(
    await page.locator(".count-line").innerText(),
    /^1 resource\s+1 less access\s+1 changed outside Terraform$/,
  );
});

test("the view and the filter outlast a mistake and a new report", async (t) => {
  const { page, paste, write, button, tab, says } = await visit(t);
  await paste(bigPlan().json);
  await page.getByRole("searchbox").fill("service_15");
  await tab("Normalised").click();
  await write("Before", "{");
  await button("Go to line 1").waitFor();
  await write("Before", bigPlan(41).json);
  await says("More access");
  assert.equal(await tab("Normalised").getAttribute("aria-selected"), "true");
  assert.equal(await page.getByRole("searchbox").inputValue(), "service_15");
});

test("a long setting leaves a row's name on one line, and is shown in full", async (t) => {
  const { page, paste, button } = await visit(t);
  const flag = "attach_the_policy_of_the_gateway_controller".repeat(4);
  const resource = (name, text) => `resource "aws_iam_policy" "${name}" {
    count  = var.${flag} ? 1 : 0
    policy = ${JSON.stringify(text)}
  }\n`;
  const source = (text) => `variable "${flag}" { type = bool }\n${resource("one", text)}${resource("two", text)}`;
  await paste(source(READ), source(READ_AND_DELETE));
  const row = button("aws_iam_policy.one");
  assert.match(await row.innerText(), /More access\s+when var\.attach_the_policy/);
  for (const width of [1280, 720, 360]) {
    await page.setViewportSize({ width, height: 800 });
    const { height } = await row.locator("code").boundingBox();
    assert.ok(height < 24, `the name is ${height} pixels high in a window of ${width}`);
    assert.equal(await row.evaluate((line) => line.scrollWidth - line.clientWidth), 0);
  }
});

test("where a whole report would be too large, a repeated part names the one that has its statements", async (t) => {
  const { page, paste, button, shows } = await visit(t);
  const values = (index, name) => ({ role: `r${index}`, policy_arn: `arn:aws:iam::aws:policy/${name}` });
  const attachment = (_, at) => [
    "aws_iam_role_policy_attachment",
    `a${at}`,
    values(at, "AWSDenyAll"),
    values(at, "ReadOnlyAccess"),
  ];
  await paste(planJson(Array.from({ length: 200 }, attachment)));
  await page.waitForFunction(() => document.querySelector("policy-diff").report?.wants.length === 0);
  await page.getByRole("searchbox", { name: "Filter" }).fill("a199");
  await button("aws_iam_role_policy_attachment.a199").waitFor();
  await shows("Its statements are shown under aws_iam_role_policy_attachment.a0");
});

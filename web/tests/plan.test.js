// Many subjects at once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bigPlan } from "./support/inputs.js";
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

// Paste two policies, and read the answer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { READ, READ_AND_DELETE, allow, example, policy, trust } from "./support/inputs.js";
import { assertOnFirstScreen, visit } from "./support/visit.js";

const NOISY = [example("one-real-change/before.json"), example("one-real-change/after.json")];

test("one new bucket in a shuffled policy is the one change, on the first screen", async (t) => {
  const { page, paste, says, changes, status, button, texts, shows } = await visit(t);
  await paste(...NOISY);
  await says("More access");
  assert.match(await status.innerText(), /1 real change/);
  assert.deepEqual(await changes(), ["+ arn:aws:s3:::acme-payroll/*"]);
  await assertOnFirstScreen(page, page.locator(".changed"));
  assert.deepEqual(await texts(".read-as"), ["read as policy JSON", "read as policy JSON"]);

  assert.equal(await page.locator(".statement").count(), 1);
  await button("2 unchanged statements").click();
  await shows("logs:PutLogEvents");
  assert.equal(await page.locator(".statement").count(), 3);

  await button("Show hidden differences").click();
  for (const reason of ["Order of statements", "Order in a list", "Sid is only a label"]) await shows(reason);
  assert.equal(await button("Show hidden differences").count(), 0);
  await button("Hide these differences").click();
  assert.equal(await page.locator(".reasons").count(), 0);
});

test("swapping the sides mirrors the answer", async (t) => {
  const { paste, says, button, changes, text } = await visit(t);
  await paste(READ, READ_AND_DELETE);
  await says("More access");
  await button("Swap sides").click();
  await says("Less access");
  assert.deepEqual(await changes(), ["− s3:DeleteObject"]);
  assert.equal(await text("Before"), READ_AND_DELETE);
});

test("the answer follows typing, and the caret stays where it was", async (t) => {
  const { page, paste, says, box, text } = await visit(t);
  await paste(READ, READ);
  await says("No real change");
  for (const key of ["ControlOrMeta+Home", ...Array(5).fill("ArrowDown"), "End", "ArrowLeft", "ArrowLeft"]) {
    await box("After").press(key);
  }
  await page.keyboard.type("Acl", { delay: 150 });
  await says("More and less access");
  assert.equal(await text("After"), READ.replace("GetObject", "GetObjectAcl"));
});

test("the characters that differ in near-identical values are marked", async (t) => {
  const { paste, says, texts } = await visit(t);
  await paste(trust("arn:aws:iam::123456789012:root"), trust("arn:aws:iam::123456798012:root"));
  await says("More and less access");
  assert.match((await texts(".changed mark")).join(""), /^[89]{2,4}$/);
});

test("a removed Deny is drawn as a warning, in words too", async (t) => {
  const { page, paste, says, texts } = await visit(t);
  const deny = (Action) => ({ Effect: "Deny", Action, Resource: "*" });
  await paste(
    policy(allow("s3:*"), deny(["s3:DeleteBucket", "s3:PutBucketAcl"])),
    policy(allow("s3:*"), deny("s3:DeleteBucket")),
  );
  await says("More access");
  assert.deepEqual(await texts(".changed.gives .sign"), ["−"]);
  assert.match(await page.locator(".changed").innerText(), /gives access/);
});

test("Normalised shows the real change alone, and Raw text every line", async (t) => {
  const { page, paste, says, tab, texts } = await visit(t);
  await paste(...NOISY);
  await says("More access");
  await tab("Normalised").click();
  await page.locator(".lines").waitFor();
  assert.deepEqual(
    (await texts(".lines .changed .value")).map((line) => line.trim()),
    ['"arn:aws:s3:::acme-payroll/*",'],
  );
  await page.keyboard.press("ArrowRight");
  await page.getByRole("tabpanel", { name: "Raw text" }).locator(".lines").waitFor();
  assert.ok((await page.locator(".lines .changed").count()) > 20);
});

test("Normalised does not mark a line that only gains a comma", async (t) => {
  const { page, paste, says, tab, texts } = await visit(t);
  await paste(policy(allow(["s3:A", "s3:B"])), policy(allow(["s3:A", "s3:B", "s3:C"])));
  await says("More access");
  await tab("Normalised").click();
  await page.locator(".lines").waitFor();
  assert.match((await texts(".lines .changed .value")).join(), /^ +"s3:C"$/i);
});

test("at phone width an unchanged value is drawn once", async (t) => {
  const { paste, says, tab, report } = await visit(t, { viewport: { width: 360, height: 800 } });
  const statement = (Sid, ...actions) =>
    policy({ Sid, ...allow(actions, "arn:aws:s3:::kept"), Condition: { Bool: { "aws:Kept": "true" } } });
  await paste(
    statement("Old", "S3:getobject", "s3:ListBucket"),
    statement("New", "s3:GetObject", "s3:ListBucket", "s3:PutObject"),
  );
  await says("More access");
  for (const view of ["Semantic", "Normalised", "Raw text"]) {
    await tab(view).click();
    const drawn = await report.locator(".diff").first().innerText();
    const once = [/:::kept/g, ...(view === "Raw text" ? [] : [/GetObject/gi, /ListBucket/gi])];
    assert.deepEqual(
      once.map((value) => drawn.match(value)?.length),
      once.map(() => 1),
      view,
    );
  }
});

test("each built-in example gives its answer", async (t) => {
  const { page, button, says } = await visit(t);
  await button("One real change in the noise").click();
  await says("More access");
  const expected = {
    "Shuffled principals": "No real change",
    "A harmless-looking wildcard": "More access",
    "One value against a list": "No real change",
    "A recreated inline policy": "More access",
    "Whitespace only": "No real change",
    "A removed boundary": "More access",
    "Two digits swapped": "More and less access",
    "A tighter rewrite": "Less access",
    "A new path to an administrator": "More access",
  };
  for (const [label, headline] of Object.entries(expected)) {
    await page.getByLabel("Examples").selectOption({ label });
    await says(headline);
  }
  assert.equal(await page.getByLabel("Examples").locator("option:enabled").count(), Object.keys(expected).length + 1);
});

test("a wildcard is spelled out as real actions, with findings and warnings", async (t) => {
  const { page, paste, button, shows, texts } = await visit(t);
  await paste(policy(allow("s3:PutObject")), policy(allow(["s3:Put*", "iam:CreatePolicyVersion", "s3:GetObjcet"])));
  await shows(/did you mean.*s3:GetObject/i);
  assert.match((await texts(".finding")).join(), /iam:CreatePolicyVersion/);
  assert.equal(await page.locator(".action-group").count(), 0);
  await button(/^Gains \d+ actions/).click();
  const writes = page.locator(".action-group", { hasText: "s3 write" });
  assert.equal(await writes.locator("code").count(), 8);
  await writes.getByRole("button", { name: /Show \d+ more actions/ }).click();
  await writes.getByText("PutLifecycleConfiguration").waitFor();
});

test("a long list shows just its changes, and the rest on request", async (t) => {
  const { paste, says, changes, button, shows, texts } = await visit(t);
  const actions = Array.from({ length: 3000 }, (_, index) => `example:Action${index}`);
  await paste(policy(allow(actions)), policy(allow(actions.toSpliced(500, 0, "s3:DeleteBucket").toSpliced(2000, 1))));
  await says("More and less access");
  assert.deepEqual((await changes()).sort(), ["+ s3:DeleteBucket", "− example:Action1999"]);
  assert.deepEqual(await texts(".cell:not(.changed) .value"), ["Allow", "Allow", "*", "*"]);
  await button("Show 200 of 2,999 unchanged values").click();
  await shows("example:Action199");
  await button("Show 200 of 2,799 more unchanged values").waitFor();
});

test("policy text is only ever drawn as text", async (t) => {
  const { page, paste, says, tab, report } = await visit(t);
  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  await paste(READ, policy({ Sid: markup, ...allow("s3:GetObject", `arn:aws:s3:::${markup}`) }));
  await says("Less access");
  for (const view of ["Semantic", "Normalised", "Raw text"]) {
    await tab(view).click();
    await report.getByText(markup).first().waitFor();
    assert.equal(await page.locator("policy-diff").locator("img, b").count(), 0);
  }
});

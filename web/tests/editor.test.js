// The editors, and the way from the report to the text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { IS_FIREFOX } from "./support/browser.js";
import { READ, READ_AND_DELETE, allow, bigPlan, planJson, policy, terraform } from "./support/inputs.js";
import { SCRIPT, eventually, hasFocus, host, sidesOf, visit } from "./support/visit.js";

const EDITED = [
  terraform("app", "s3:GetObject", "s3:PutObject"),
  terraform("app", "s3:GetObject", "iam:AttachRolePolicy"),
];

/** The text of what is outlined, if it can be seen in its box. */
const outlined = (frame) =>
  frame.evaluate((frame) => {
    const mark = frame.querySelector(".marked.current");
    const [own, box] = [mark, frame.querySelector(".cm-scroller")].map((node) => node?.getBoundingClientRect());
    return own && own.top >= box.top && own.bottom <= box.bottom ? mark.textContent : null;
  });

test("a box has line numbers, colours and search", async (t) => {
  const { page, paste, frame, box } = await visit(t);
  await paste(READ, READ);
  const before = frame("Before");
  assert.equal(await before.locator(".cm-lineNumbers .cm-gutterElement").last().innerText(), "10");
  assert.deepEqual(await before.locator(".token-string").allInnerTexts(), [
    '"2012-10-17"',
    '"Allow"',
    '"s3:GetObject"',
    '"*"',
  ]);
  await box("Before").press("ControlOrMeta+F");
  await page.keyboard.type("getobject");
  await page.keyboard.press("Enter");
  assert.equal(await before.locator(".cm-searchMatch-selected").innerText(), "GetObject");
  await page.keyboard.press("Escape");
  await hasFocus(box("Before"));
  await page.keyboard.type("PutObject");
  await before.getByText('"s3:PutObject"').waitFor();
});

test("changes and findings are marked in the text, and cosmetic differences are not", async (t) => {
  const { paste, says, frame } = await visit(t);
  await paste(EDITED[0].replace("s3:GetObject", "S3:GETOBJECT"), EDITED[1]);
  await says("More and less access");
  await eventually(() => frame("Before").locator(".marked.removed").allInnerTexts(), ['"s3:PutObject"']);
  await eventually(() => frame("After").locator(".marked.added").allInnerTexts(), ['"iam:AttachRolePolicy"']);
  assert.match(
    await frame("After").locator(".cm-line.found").getAttribute("data-note"),
    /^(Critical|High): .*AttachRolePolicy/,
  );
});

test("a mark is in its place after a byte order mark, CRLF and wide characters, which an edit keeps", async (t) => {
  const { widget, says, frame, box } = await visit(t);
  const text = (...actions) =>
    `\uFEFF{"Id": "😀",\r\n"Statement": {"Sid": "😀😀", ${JSON.stringify(allow(actions)).slice(1)}}`;
  const sides = { before: text("s3:A"), after: text("s3:A", "s3:B") };
  await widget.evaluate((element, sides) => void Object.assign(element, sides), sides);
  await says("More access");
  assert.equal(await frame("After").locator(".marked.added").innerText(), '"s3:B"');
  await box("After").press("ControlOrMeta+End");
  await box("After").press("Space");
  assert.deepEqual(await sidesOf(widget), [sides.before, `${sides.after} `]);
});

test("a row leads to its line, and Escape leads back", async (t) => {
  const { page, paste, frame, box } = await visit(t);
  await paste(...EDITED);
  for (const [side, action] of [
    ["After", "iam:AttachRolePolicy"],
    ["Before", "s3:PutObject"],
  ]) {
    const link = page.locator(".changed", { hasText: action }).getByRole("button", { name: "line 69" });
    await link.press("Enter");
    await hasFocus(box(side));
    await eventually(() => outlined(frame(side)), `"${action}"`);
    await page.keyboard.press("Escape");
    await hasFocus(link);
  }
});

test("next and previous change work by button and by key, and a letter typed in a box is only text", async (t) => {
  const { page, paste, frame, box, button, shows, widget } = await visit(t);
  await paste(...EDITED);
  const [first, second] = [
    [1, "Before", '"s3:PutObject"'],
    [2, "After", '"iam:AttachRolePolicy"'],
  ];
  const isAt = async ([number, side, value]) => {
    await shows(`Change ${number} of 2`);
    await eventually(() => outlined(frame(side)), value);
  };
  await isAt(first);
  await button("Next change").click();
  await isAt(second);
  await page.keyboard.press("n");
  await isAt(first);
  await button("Previous change").click();
  await isAt(second);
  await box("After").press("Alt+ArrowUp");
  await isAt(first);
  await box("After").press("n");
  assert.equal((await sidesOf(widget))[1].length, EDITED[1].length + 1);
});

test("a plan under After is marked there, even on its one long line", async (t) => {
  const { paste, says, frame } = await visit(t);
  await paste("", bigPlan(300).json);
  await says("More access");
  await eventually(async () => /iam:PassRole/.test(await outlined(frame("After"))), true);
});

test("Apply makes a remedy's edits, and Undo takes them back", async (t) => {
  const { paste, says, button, widget, status, frame } = await visit(t);
  const statement = { Effect: "Allow", Action: "sts:AssumeRole" };
  const written = policy({ ...statement, Principal: { AWS: ["111122223333", "444455556666"] } });
  const source = `${"# A line\n".repeat(200)}resource "aws_iam_role" "app" {\n  name = "app"\n  assume_role_policy = jsonencode(${written})\n}\n`;
  const returned = written.replace(/\d{12}/g, "arn:aws:iam::$&:root");
  const live = JSON.stringify({
    Role: {
      RoleName: "app",
      Arn: "arn:aws:iam::111122223333:role/app",
      AssumeRolePolicyDocument: JSON.parse(returned),
    },
  });
  await paste(source, live);
  await says("No real change");
  await button("Apply").click();
  await status.getByText("No differences").waitFor();
  assert.deepEqual(await sidesOf(widget), [source.replace(written, returned), live]);
  await eventually(() => outlined(frame("Before")), '"arn:aws:iam::111122223333:root"');
  await widget.page().keyboard.press("ControlOrMeta+Z");
  assert.deepEqual(await sidesOf(widget), [source, live]);
});

test("a text of megabytes is compared in full and edited, with only a screenful drawn", async (t) => {
  const { page, paste, says, box, widget } = await visit(t);
  const big = `${"// A comment that fills a line of the text\n".repeat(150_000)}${READ_AND_DELETE}`;
  await paste(READ, big);
  await says("More access");
  await box("After").press("ControlOrMeta+End");
  await page.keyboard.type(" // more");
  assert.ok((await box("After").locator(".cm-line").count()) < 500);
  assert.ok((await sidesOf(widget))[1] === `${big} // more`);
});

test(
  "many lines from dictation go in at once, and as they are",
  { skip: IS_FIREFOX && "Playwright has no such input there" },
  async (t) => {
    const { box, widget } = await visit(t);
    for (const text of [bigPlan(300).text, READ, planJson([])]) {
      await box("Before").fill(text);
      assert.ok((await sidesOf(widget))[0] === text);
    }
  },
);

test("a widget far down a page shows its change without scrolling the page", async (t) => {
  const { page, widget, says, frame } = await host(
    t,
    `${SCRIPT}<div style="height: 3000px"></div><policy-diff></policy-diff>`,
  );
  await widget.evaluate((element, [before, after]) => void Object.assign(element, { before, after }), EDITED);
  await says("More and less access");
  await eventually(() => outlined(frame("Before")), '"s3:PutObject"');
  assert.equal(await page.evaluate(() => scrollY), 0);
});

// What version 0.1.0 promised to programs, host pages and saved links. Add to these tests; never change them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as api from "../../target/npm/index.js";
import { SUB_PATH } from "./support/browser.js";
import { READ, READ_AND_DELETE, example } from "./support/inputs.js";
import { hostPage, visit } from "./support/visit.js";

const [ID, ARN] = ["AROAEXAMPLE7CONTRACT2", "arn:aws:iam::111122223333:role/ci"];
const trust = (AWS) => JSON.stringify({ Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS } });
const MISSPELT = '{ "Effect": "Allow", "Action": "*", "Resource": "*",\n  "Conditon": {} }';

/** Made by version 0.1.0, with every field that a link can hold. */
const FULL_LINK =
  "#v1=rY8xisMwFESvEqY2GMtF4HciuNvEwRvIFr9RhAwCRQqSjAtj2GOkS51z7IX2CAuGQIpAmm1nhjczE06mD9GAUJarn_vq93b9Zj8xmr43OjOIIZ0LI6NgSJ1t8IuYciKZ0nA2XXBmcffRem0vyjFoYsjj55JU0ZMaE1l1JqqqqhJCiLqua4rBmVJbxjyjgOqziSD8a7nsWtl8ye3-o1lv2t2hk5uDeBRqHQafQXhehQKXByuBptcI0PtfmOc_";

await api.init();

test("the package keeps its entries and its exports", () => {
  const { name, type, exports } = JSON.parse(readFileSync("target/npm/package.json", "utf8"));
  assert.deepEqual([name, type], ["policy-diff", "module"]);
  assert.deepEqual(
    [".", "./element", "./policy-diff.js"].map((entry) => exports[entry].default),
    ["./index.js", "./policy-diff.js", "./policy-diff.js"],
  );
  assert.equal(exports["./package.json"], "./package.json");
  for (const name of ["init", "compare", "evaluate", "normalize", "InputError"]) {
    assert.equal(typeof api[name], "function", name);
  }
});

test("compare answers at once, for two sides, a null side or a plan alone", () => {
  const calls = [[READ, READ_AND_DELETE], [READ, null], [null, READ], [example("whitespace-only/plan.txt")]];
  assert.deepEqual(
    calls.map((sides) => api.compare(...sides).verdict),
    ["widened", "narrowed", "widened", "equivalent"],
  );
  assert.equal(api.compare(READ, READ).schema, 1);
});

test("each option has its effect", async () => {
  const verdict = (...args) => api.compare(...args).verdict;
  assert.equal(verdict(trust(ARN), trust(ID)), "unknown");
  assert.equal(verdict(trust(ARN), trust(ID), { principals: { [ID]: ARN } }), "equivalent");

  const sides = [trust("111122223333"), trust(["111122223333", ARN])];
  assert.equal(verdict(...sides, { account: "111122223333" }), "widened");
  assert.equal(verdict(...sides, { account: "444455556666" }), "equivalent");

  const rows = (views) => api.compare(READ, READ_AND_DELETE, { views, account: null }).subjects[0].parts[0].normalised;
  assert.deepEqual([rows(false).length, rows(true).length > 0], [0, true]);

  await api.init({ data: true });
  assert.equal(verdict("arn:aws:iam::aws:policy/AdministratorAccess", READ), "narrowed");
});

test("evaluate and normalize keep their arguments and their results", () => {
  const [subject] = api.compare(trust(ID), null).subjects;
  const request = { action: "sts:AssumeRole", resource: "*", principal: { type: "AWS", id: ARN }, context: {} };
  const question = { subject: subject.id, part: subject.parts[0].name, request };
  const { before, after } = api.evaluate(trust(ID), null, question, { principals: { [ID]: ARN } });
  assert.deepEqual(
    [before.level, before.statement, after.level, after.statement],
    ["allow", "Allow statement 1", "none", null],
  );
  assert.equal(JSON.parse(api.normalize(READ)).Statement[0].Effect, "Allow");
});

test("bad input is an InputError with its place, and a bad argument a TypeError", () => {
  const place = { name: "InputError", line: 2, column: 3, message: /Conditon/, suggestion: /Condition/ };
  assert.throws(() => api.compare(READ, MISSPELT), { ...place, side: "after" });
  assert.throws(() => api.normalize(MISSPELT), { ...place, side: "before" });
  assert.throws(() => api.compare(READ, READ, { account: "1" }), api.InputError);
  assert.throws(() => api.compare(READ, READ, { acount: "1" }), TypeError);
  assert.throws(() => api.compare(1, READ), TypeError);
});

const host = (t, attributes) => {
  const body = `<script type="module" src="${SUB_PATH}policy-diff.js"></script><policy-diff ${attributes}></policy-diff>`;
  return visit(t, { path: "/host.html", pages: { "/host.html": hostPage(body), "/arn.json": trust(ARN) } });
};

const properties = (page) =>
  page.locator("policy-diff").evaluate(({ before, after, account, principals, readonly, report }) => {
    return { before, after, account, principals, readonly, verdict: report?.verdict ?? report };
  });

test("the element starts empty, with two boxes, and its script exports its class", async (t) => {
  const { page, box } = await host(t, "");
  await Promise.all([box("Before").waitFor(), box("After").waitFor()]);
  const empty = { before: "", after: "", account: "", principals: {}, readonly: false, verdict: null };
  assert.deepEqual(await properties(page), empty);
  const isItsClass = async (script) => (await import(script)).PolicyDiffElement === customElements.get("policy-diff");
  assert.ok(await page.evaluate(isItsClass, `${SUB_PATH}policy-diff.js`));
});

test("the element's attributes reach its properties", async (t) => {
  const attributes = `before-src="/arn.json" after='${trust(ID)}' account="111122223333" share-url="${SUB_PATH}" readonly`;
  const { page, says, button } = await host(t, attributes);
  await says("May be a different principal");
  await button("Share").waitFor();
  const inputs = { before: trust(ARN), after: trust(ID), account: "111122223333", principals: {}, readonly: true };
  assert.deepEqual(await properties(page), { ...inputs, verdict: "unknown" });
});

test("setting the element's properties brings a report or an error, as an event that bubbles", async (t) => {
  const { page, box } = await host(t, "");
  await box("Before").waitFor();
  const next = (type, values) =>
    page.locator("policy-diff").evaluate(
      async (widget, [type, values]) => {
        const event = new Promise((resolve) => document.addEventListener(type, resolve));
        Object.assign(widget, values);
        const { detail, composed } = await event;
        return { composed, ...detail };
      },
      [type, values],
    );
  const inputs = { before: trust(ARN), after: trust(ID), account: "111122223333", principals: { [ID]: ARN } };
  const report = await next("policy-diff-report", { ...inputs, readonly: true });
  assert.deepEqual([report.composed, report.schema, report.verdict], [true, 1, "equivalent"]);
  assert.equal(await box("Before").count(), 0);

  const error = await next("policy-diff-error", { after: MISSPELT });
  assert.deepEqual([error.composed, error.side, error.line, error.column], [true, "after", 2, 3]);
  assert.match(`${error.message} ${error.suggestion}`, /Conditon.*Condition/);
});

test("a version 1 link opens whole", async (t) => {
  const { page, says } = await visit(t, { path: FULL_LINK });
  await says("No real change");
  assert.deepEqual(await properties(page), {
    before: `// é 😀\n${trust(ARN)}`,
    after: trust(ID),
    account: "111122223333",
    principals: { [ID]: ARN },
    readonly: false,
    verdict: "equivalent",
  });
});

// Compiled by package.test.js against the installed package.

import { InputError, compare, init, type Files, type Report, type Verdict } from "policy-diff";
import "policy-diff/element";

await init({ data: true });
try {
  const report: Report = compare("{}", null, { account: "111122223333" });
  const verdict: Verdict = report.verdict;
  const values: string[] = report.subjects.flatMap(({ parts }) =>
    parts.flatMap(({ changes }) => changes.map((change) => change.value)),
  );
  console.log(verdict, values);
  // @ts-expect-error There is no such verdict.
  console.log(verdict === "safe");
  compare({ files: { "main.tf": "" } } satisfies Files, null);
  compare("{}", undefined, { source: { files: { "main.tf": "" } } });
  // @ts-expect-error A file is text.
  compare({ files: { "a.json": {} } }, null);
  // @ts-expect-error A side is text.
  compare({}, "{}");
  // @ts-expect-error There is no such option.
  compare("{}", "{}", { acount: "" });
} catch (error) {
  if (error instanceof InputError) console.log(error.side satisfies "before" | "after", error.line + error.column);
}

const widget = document.createElement("policy-diff");
widget.before = null;
widget.after = "{}";
widget.after = { files: { "a.json": "{}" } };
widget.source = { files: { "main.tf": "" } };
widget.addEventListener("policy-diff-report", ({ detail }) => console.log(detail.verdict satisfies Verdict));
document.body.append(widget satisfies HTMLElement);
// @ts-expect-error The report is read-only.
widget.report = null;
// @ts-expect-error A side is text.
widget.after = {};

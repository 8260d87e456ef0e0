// Marks of sensitive values in text that no comparison has read.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setsSensitiveVariable, showsSecret } from "../js/secret-marks.js";
import { SECRET_PLAN, bigPlan } from "./support/inputs.js";

const variable = (name, ...settings) => `variable "${name}" {\n${settings.map((line) => `  ${line}\n`).join("")}}\n`;
const parameters = (Key) => ({ Parameters: { Plain: { Default: "a" }, Key, Other: { Default: "b" } } });
const yaml = (...settings) =>
  `Parameters:\n  Plain:\n    Default: a\n  Key:\n${settings.map((line) => `    ${line}\n`).join("")}  Other:\n    Default: b\n`;

test("a mark counts with a value of its own, and not with its neighbour's", () => {
  const pairs = [
    [SECRET_PLAN, bigPlan().json],
    ['{"sensitive_attributes": [[{"type": "get_attr"}]]}', '{"sensitive_attributes": [], "create": true}'],
    [yaml("Default: x", "NoEcho: true"), yaml("NoEcho: true")],
    [yaml("NoEcho: 'true'", "Default: x"), yaml("NoEcho: true", "Default: ''")],
    ...[0, 2].map((indent) =>
      [{ NoEcho: true, Default: "x" }, { NoEcho: true }].map((key) => JSON.stringify(parameters(key), null, indent)),
    ),
    ['default = "x"', "default = null"].map(
      (setting) => variable("a", 'default = "a"') + variable("b", "sensitive = true", setting),
    ),
  ];
  for (const pair of pairs.flatMap((pair) => [pair, pair.map((text) => text.replaceAll("\n", "\r\n"))])) {
    assert.deepEqual(pair.map(showsSecret), [true, false], pair[0].slice(0, 200));
  }
});

test("a file of values counts if it sets a sensitive variable", () => {
  const files = { "db/variables.tf": variable("name") + variable("pw", "sensitive = true") };
  const sets = (values) => setsSensitiveVariable(values, files);
  assert.deepEqual(['pw = "x"', '{"pw": "x"}', 'name = "pw"', 'old_pw = "x"'].map(sets), [true, true, false, false]);
});

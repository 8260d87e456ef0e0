// The npm package, as its tarball installs in an empty project.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { files, listen } from "../build/static-server.js";
import { join as joinStreams } from "../js/wasm-streams.js";
import { codeBlocks } from "./support/docs.js";
import { asScript, trapOn999Bytes } from "./support/faults.js";
import { READ, READ_AND_DELETE, example, latePlan } from "./support/inputs.js";
import { scratchFolder } from "./support/scratch.js";
import { hostPage, visit } from "./support/visit.js";

const project = scratchFolder();
const run = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: "utf8" }).trim();
const write = (name, text) => writeFileSync(join(project, name), text);

write("package.json", '{ "type": "module" }');
run("npm", "install", "--offline", "--silent", `./${run("npm", "pack", "--silent", resolve("target/npm"))}`);

/** Runs `main` in the project, on the package and the arguments given, and returns its result. */
function inProject(main, args = [], prelude = "") {
  const call = `(${main})(await import("policy-diff"), ...${JSON.stringify(args)})`;
  write("main.js", `${prelude}console.log(JSON.stringify(await ${call}));`);
  return JSON.parse(run(process.execPath, "main.js"));
}

test("the docs' examples print what their comments say", () => {
  for (const script of codeBlocks("docs/javascript.md", "js")) {
    write("example.js", script);
    const promised = [...script.matchAll(/console\.log.*\/\/ (.*)/g)].map((match) => match[1]);
    assert.deepEqual(run(process.execPath, "example.js").split("\n"), promised);
  }
});

test("one input may hold both sides, and data loads on request", () => {
  const main = async ({ init, compare, normalize }, plan, narrow, wide) => {
    await init();
    const wanted = compare(narrow, wide).wants;
    await init({ data: true });
    const { wants, subjects } = compare(narrow, wide);
    const services = subjects[0].parts[0].actions.gained.map((group) => group.service);
    return [
      compare(plan).verdict,
      wanted,
      wants,
      [...new Set(services)],
      normalize(normalize(wide)) === normalize(wide),
    ];
  };
  const inputs = ["recreated-inline-policy/plan.txt", "wildcard/before.json", "wildcard/after.json"].map(example);
  assert.deepEqual(inProject(main, inputs), ["widened", ["actions"], [], ["s3"], true]);
});

test("a side may be files, of which a broken one is unknown", () => {
  const main = async ({ init, compare, evaluate }, read, wider) => {
    await init();
    const before = { files: { "./iam/app.json": read, "net/main.tf": "" } };
    const after = { files: { "iam\\app.json": wider, "net/main.tf": "resource {" } };
    const { subjects } = compare(before, after);
    const [{ id, parts }] = subjects;
    const question = { subject: id, part: parts[0].name, request: parts[0].examples[0].request };
    const thrown = (files) => {
      try {
        return compare({ files }, null);
      } catch (error) {
        return error.name;
      }
    };
    return [
      subjects.map((subject) => `${subject.id} ${subject.verdict}`),
      parts[0].changes[0].location.file,
      evaluate(before, after, question).after.level,
      compare(before, null).verdict,
      [{ "../a.tf": "" }, { "a.tf": 1 }, { a: "", "./a": "" }, new Map(), []].map(thrown),
    ];
  };
  assert.deepEqual(inProject(main, [READ, READ_AND_DELETE]), [
    ["policy widened", "net/main.tf unknown"],
    "iam/app.json",
    "allow",
    "narrowed",
    Array(5).fill("TypeError"),
  ]);
});

test("the source settles a plan that is given alone", () => {
  const main = async ({ init, compare, evaluate }, { plan, source }) => {
    await init();
    const [{ id, verdict, parts }] = compare(plan, undefined, { source }).subjects;
    const question = { subject: id, part: parts[0].name, request: parts[0].examples[0].request };
    const thrown = ([after, source]) => {
      try {
        return compare(plan, after, { source });
      } catch (error) {
        return error.name;
      }
    };
    return [
      compare(plan, undefined, { source: null }).verdict,
      verdict,
      parts[0].changes[0].location.file,
      evaluate(plan, undefined, question, { source }).after.level,
      thrown([null, source]),
      thrown([undefined, "main.tf"]),
      thrown([undefined, { files: {} }]),
    ];
  };
  const expected = ["unknown", "widened", "main.tf", "allow", "TypeError", "TypeError", "InputError"];
  assert.deepEqual(inProject(main, [latePlan()]), expected);
});

test("an argument of the wrong shape is refused by its name, and a file may hold any character", () => {
  const main = async ({ init, compare, evaluate }, text) => {
    await init();
    const outcome = (call) => {
      try {
        return call();
      } catch (error) {
        return String(error);
      }
    };
    const request = { action: "s3:GetObject", resource: "*", context: { one: "a", many: ["b"] } };
    const ask = (changes) =>
      evaluate(text, text, { subject: "policy", part: "policy", request: { ...request, ...changes } });
    const odd = String.fromCodePoint(...Array(0xa1).keys(), 0x2028, 0xfeff, 0x1f600);
    return [
      () => compare(text, text, { account: null, principals: {}, views: true }).verdict,
      () => compare({ files: { "a.json": text, "b.txt": odd } }, { files: { "a.json": text } }).verdict,
      () => Object.keys(ask({ principal: null })).join(),
      () => compare(text, text, "views"),
      () => compare(text, text, { account: 123456789012 }),
      () => compare(text, text, { views: "yes" }),
      () => compare(text, text, { principals: { AIDA: 1 } }),
      () => evaluate(text, text),
      () => ask({ context: { many: [1] } }),
      () => ask({ principal: { type: "User", id: "a" } }),
    ].map(outcome);
  };
  const expected = [
    /^equivalent$/,
    /^equivalent$/,
    /^before,after$/,
    ...["options", "account", "views", "AIDA", "subject", "many", "User"].map((name) =>
      RegExp(`^TypeError: .*\`${name}\``),
    ),
  ];
  inProject(main, [READ]).forEach((message, index) => assert.match(message, expected[index]));
});

test("with compact, a repeated part names the first", () => {
  const main = async ({ init, compare }, before, after) => {
    await init();
    const sides = [before, after].map((text) => ({ files: { "a.json": text, "b.json": text } }));
    const second = (compact) => compare(...sides, { compact }).subjects[1].parts[0];
    return [true, false, "auto"].map(second).map((part) => [part.sameAs?.subject, "statements" in part]);
  };
  const whole = [null, true];
  assert.deepEqual(inProject(main, [READ, READ_AND_DELETE]), [["a.json", false], whole, whole]);
});

test("a folder of too much text is refused by the limit's name", () => {
  const main = async ({ init, compare }) => {
    await init();
    const text = " ".repeat(2 ** 26);
    try {
      return compare({ files: {} }, { files: { a: text, b: text, c: text } });
    } catch ({ name, side, message }) {
      return [name, side, message];
    }
  };
  assert.deepEqual(inProject(main), ["InputError", "after", "The files are over the limit of 128 MiB of text."]);
});

test("each misuse has its own error", () => {
  const main = async ({ init, compare }, text) => {
    const thrown = (...args) => {
      try {
        return compare(...args);
      } catch (error) {
        return String(error);
      }
    };
    const early = thrown(text, text);
    await init();
    return [early, thrown(text, ""), thrown(JSON.parse(text), text), thrown(text, text, { acount: "1" })];
  };
  const expected = [/await init\(\)/, /^InputError: .*empty/, /^TypeError: .*JSON.stringify/, /^TypeError: .*acount/];
  inProject(main, [READ]).forEach((message, index) => assert.match(message, expected[index]));
});

test("after a trap, the next call runs on a fresh engine that has its data", () => {
  const main = async ({ init, compare }, before, after) => {
    await init({ data: true });
    try {
      return compare(before, after.padEnd(999));
    } catch (error) {
      const { verdict, wants } = compare(before, after);
      return [error.message.split(":")[0], verdict, wants];
    }
  };
  const result = inProject(main, [READ, READ.replace("GetObject", "Get*")], asScript(trapOn999Bytes));
  assert.deepEqual(result, ["The engine stopped on this input and was restarted", "widened", []]);
});

test("the package and the site have the same engine", () => {
  const packaged = readFileSync(join(project, "node_modules/policy-diff/policy-diff-engine.wasm"));
  const hosted = execFileSync("xz", ["--decompress", "--stdout", "dist/policy-diff-engine.wasm.xz"], {
    maxBuffer: Infinity,
  });
  assert.ok(packaged.equals(Buffer.from(joinStreams(new Uint8Array(hosted).buffer))));
});

test("every file that a bundler would follow is in the package", () => {
  const installed = (name) => join(project, "node_modules/policy-diff", name);
  const code = ["index.js", "policy-diff.js"].map((name) => readFileSync(installed(name), "utf8")).join("");
  const names = [...code.matchAll(/new URL\("(.*?)", import\.meta\.url\)/g)].map((match) => match[1]);
  assert.ok(names.includes("./policy-diff-engine.wasm"));
  for (const name of names) assert.ok(existsSync(installed(name)), name);
});

test("a TypeScript consumer compiles, and its mistakes do not", () => {
  write("consumer.ts", readFileSync("web/tests/support/consumer.ts"));
  const options = "--noEmit --strict --module nodenext --target es2022 --skipLibCheck false consumer.ts".split(" ");
  const { stdout, status } = spawnSync(resolve("node_modules/.bin/tsc"), options, { cwd: project, encoding: "utf8" });
  assert.deepEqual([stdout, status], ["", 0]);
});

test("the API and the element run in a browser", async (t) => {
  const script = `
    import { compare, init } from "./node_modules/policy-diff/index.js";
    import "./node_modules/policy-diff/policy-diff.js";
    const [before, after] = ${JSON.stringify([READ, READ_AND_DELETE])};
    await init({ data: true });
    document.title = compare(before, after).verdict;
    document.body.append(Object.assign(document.createElement("policy-diff"), { before, after }));`;
  write("index.html", hostPage(`<body><script type="module">${script}</script>`).body);
  const { server, origin } = await listen(files({ "/": project }), 0);
  t.after(() => server.close().closeAllConnections());
  const { page, says } = await visit(t, { path: origin, allowed: [origin] });
  await says("More access");
  assert.equal(await page.title(), "widened");
});

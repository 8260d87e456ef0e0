// Pairs of policies that are large, or hard to decide.

import { MIB, allow, answered, answeredOrLimited, filled, limited, numbered, policy } from "./stress-case.js";
import { shuffled, times, widening, word } from "./stress-case.js";

/** @typedef {import("./stress-case.js").Case} Case */
/** @typedef {import("./stress-case.js").Random} Random */

/**
 * The four verdicts, from items of which none covers another.
 * @template T
 * @param {string} name
 * @param {number} count
 * @param {(index: number, random: Random) => T} item
 * @param {(items: T[]) => object[]} statements
 * @returns {Case[]}
 */
function everyVerdict(name, count, item, statements) {
  const lacking = { equivalent: [], widened: [0], narrowed: [undefined, 0], mixed: [0, 1] };
  return Object.entries(lacking).map(([verdict, places]) =>
    answered(`${name}-${verdict}`, verdict, (random) => {
      const items = shuffled(
        random,
        times(count, (index) => item(index, random)),
      );
      const without = (/** @type {number} */ side) => items.filter((_, place) => place !== places[side]);
      return [0, 1].map((side) => policy(statements(shuffled(random, without(side)))));
    }),
  );
}

/** @type {(index: number, random: Random) => string} */
const action = (index, random) => `service${index % 300}:Get${word(random, 8)}${index}`;
/** @param {string} path */
const object = (path) => `arn:aws:s3:::${path}`;
/** @param {string[]} paths */
const reading = (paths) => policy([allow("s3:GetObject", paths.map(object))]);

/**
 * Allows a request if a pigeon has no hole or two share one, which with too few holes is every request.
 * @param {number} pigeons
 * @param {number} holes
 */
function pigeonhole(pigeons, holes) {
  const key = (/** @type {number} */ pigeon) => `aws:PrincipalTag/pigeon${pigeon}`;
  const names = times(holes, (hole) => `hole${hole}`);
  const when = (/** @type {object} */ condition) => allow("s3:GetObject", "*", condition);
  const homeless = times(pigeons, (pigeon) => when({ StringNotEquals: { [key(pigeon)]: names } }));
  const sharing = times(pigeons, (one) =>
    times(one, (other) => names.map((hole) => when({ StringEquals: { [key(one)]: hole, [key(other)]: hole } }))),
  );
  return [policy([...homeless, ...sharing.flat(2)]), policy([allow("s3:GetObject")])];
}

/** @type {(count: number, action: string) => string} */
const switched = (count, action) =>
  policy([
    ...times(count, (index) =>
      allow("s3:ListBucket", "*", { Bool: { [`a:left${index}`]: "true", [`a:right${index}`]: "true" } }),
    ),
    allow(action, "*", { StringEquals: Object.fromEntries(times(count, (index) => [`a:key${index}`, "yes"])) }),
  ]);

/** @type {Case[]} */
export const POLICIES = [
  ...everyVerdict("actions", 50_000, action, (actions) => [allow(actions)]),
  ...everyVerdict(
    "statements",
    3000,
    (index, random) => allow(action(index, random), object(`team-${index}/*`), { Bool: { [`a:b${index % 7}`]: true } }),
    (statements) => statements,
  ),
  ...everyVerdict(
    "principals",
    6000,
    (index, random) => `arn:aws:iam::${100_000_000_000 + index}:role/${word(random, 6)}`,
    (AWS) => [{ ...allow("s3:GetObject", object("shared/*")), Principal: { AWS } }],
  ),
  ...everyVerdict(
    "addresses",
    4000,
    (index) => `10.${index >> 7}.${2 * (index & 127)}.0/24`,
    (ranges) => [allow("s3:GetObject", "*", { IpAddress: { "aws:SourceIp": ranges } })],
  ),
  // Any two overlap, and a path with one number matches only its own.
  ...everyVerdict(
    "wildcards",
    400,
    (index, random) => object(`*${word(random, 2)}*-${index}-*${word(random, 2)}*`),
    (resources) => [allow("s3:GetObject", resources)],
  ),
  answered("one-statement-against-its-grid", "equivalent", (random) => {
    const [actions, resources] = [times(60, (index) => action(index, random)), times(60, (n) => object(`b${n}/*`))];
    const cells = actions.flatMap((one) => resources.map((resource) => allow(one, resource)));
    return [policy([allow(actions, resources)]), policy(shuffled(random, cells))];
  }),
  answeredOrLimited("wildcards-that-others-cover", "equivalent", (random) => {
    const parts = times(300, () => [word(random, 3), word(random, 3)]);
    const wide = parts.map((two) => `b/*${two.join("*")}*`);
    return [reading(wide), reading([...wide, ...parts.map((two) => `b/*${two.join(`?${word(random, 2)}*`)}`)])];
  }),
  // A deterministic automaton for either has a state for each set of the last places.
  answeredOrLimited("wildcards-far-from-the-end", "equivalent", () => [
    reading([`b/*a${"?".repeat(30)}*`]),
    reading([`b/*a${"?".repeat(30)}`, `b/*a${"?".repeat(31)}*`]),
  ]),
  answered("pigeonhole-5", "equivalent", () => pigeonhole(5, 4)),
  answered("pigeonhole-with-room", "widened", () => pigeonhole(12, 12)),
  answeredOrLimited("pigeonhole-9", "equivalent", () => pigeonhole(9, 8)),
  answeredOrLimited("pigeonhole-14", "equivalent", () => pigeonhole(14, 13)),
  answered(
    "conditions-40",
    "widened",
    widening((action) => switched(40, action)),
  ),
  answered("statements-30000", "widened", () =>
    [29_999, 30_000].map((count) => policy(times(count, (index) => allow(`s3:Get${index}`, object(`b${index}`))))),
  ),
  answered("actions-240000", "widened", () =>
    [239_999, 240_000].map((count) => policy([allow(times(count, (index) => `s3:G${index}`))])),
  ),
  answered("actions-all-new", "mixed", () =>
    ["Get", "Put"].map((verb) => policy([allow(times(30_000, (index) => `s3:${verb}${index}`))])),
  ),
  answeredOrLimited("pattern-of-4-mib", "widened", () =>
    ["", "*"].map((end) => reading([filled("abc/", 4 * MIB) + end])),
  ),
  ...Object.entries({
    json: "[".repeat(100_000),
    yaml: `Statement:\n${"- ".repeat(100_000)}`,
    hcl: `policy = ${"jsonencode(".repeat(100_000)}`,
    string: JSON.stringify('{"a":'.repeat(100_000)),
  }).map(([form, text]) => limited(`nesting-${form}`, () => [text, text])),
  limited("yaml-aliases", () =>
    times(2, () => `a0: &a0 x\n${numbered(50, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`)}`),
  ),
  limited(
    "oversize",
    widening((action) => policy([allow(action)]) + " ".repeat(128 * MIB)),
  ),
];

// What a stress case is, and the pieces that the generators share.

/** @typedef {string | Record<string, string>} Side A file's text, or a folder's texts by path. */
/** @typedef {(below: number) => number} Random */
/**
 * `verdict-or-limit` also takes `unknown` or a refusal, if it names a limit. `limit` takes only such a refusal, and
 * `error` takes any.
 * @typedef {"verdict" | "verdict-or-limit" | "limit" | "error"} Expectation
 */
/**
 * @typedef {object} Case
 * @property {string} name
 * @property {string | null} verdict The right one, which follows from how the sides are made.
 * @property {Expectation} expect
 * @property {(random: Random) => Side[]} sides Two, or one that holds both.
 */

export const MIB = 2 ** 20;
/** Just inside the size limit. */
export const FULL = 127 * MIB;

/** @param {Expectation} expect */
const expecting =
  (expect) =>
  /** @type {(name: string, verdict: string | null, sides: Case["sides"]) => Case} */
  (name, verdict, sides) => ({ name, verdict, expect, sides });

export const answered = expecting("verdict");
export const answeredOrLimited = expecting("verdict-or-limit");
/** @type {(name: string, sides: Case["sides"]) => Case} */
export const limited = (name, sides) => expecting("limit")(name, null, sides);
/** @type {(name: string, sides: Case["sides"]) => Case} */
export const refused = (name, sides) => expecting("error")(name, null, sides);

/**
 * A linear congruential generator, of which only the high bits are used.
 * @param {number} seed
 * @returns {Random}
 */
export function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/**
 * @template T
 * @param {number} count
 * @param {(index: number) => T} make
 */
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** @type {(count: number, line: (index: number) => string) => string} */
export const numbered = (count, line) => times(count, line).join("");

/** @type {(piece: string, bytes?: number) => string} */
export const filled = (piece, bytes = FULL) => piece.repeat(Math.floor(bytes / piece.length));

/**
 * @template T
 * @param {Random} random
 * @param {T[]} items
 */
export const shuffled = (random, items) =>
  items
    .map((item) => ({ item, place: random(2 ** 30) }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);

/** @type {(random: Random, length: number) => string} */
export const word = (random, length) => numbered(length, () => String.fromCharCode(97 + random(26)));

/** @type {(Action: unknown, Resource?: unknown, Condition?: unknown) => object} */
export const allow = (Action, Resource = "*", Condition) => ({ Effect: "Allow", Action, Resource, Condition });

/** @param {object[]} Statement */
export const policy = (Statement) => JSON.stringify({ Version: "2012-10-17", Statement });

/**
 * Two sides, of which the second has a wider action.
 * @param {(action: string) => Side} side
 */
export const widening = (side) => () => ["s3:GetObject", "s3:*"].map(side);

// All of a widget's inputs as one plain value, for a link or a host's storage.

/** @import { Content, Files, Input } from "./sides.js" */
import { isBlank } from "./contents.js";
import { firstSecret } from "./secrets.js";
import { checked, checkedSource } from "./sides.js";

/**
 * @typedef {object} Snapshot
 * @property {Input} [before]
 * @property {Input} [after]
 * @property {Files | null} [source]
 * @property {string} [account]
 * @property {Record<string, string>} [principals]
 * @property {string} [forbid]
 * @property {string[]} [withheld] Names what was left out, because it may hold values marked sensitive.
 */

/**
 * @typedef {object} Inputs
 * @property {Content | null} before
 * @property {Content | null} after
 * @property {Content | null} source
 * @property {string} account
 * @property {Record<string, string>} principals
 * @property {string} forbid
 */

/**
 * @param {Inputs} inputs
 * @param {boolean} hasBoxes
 * @returns {Snapshot}
 */
export function snapshotOf({ before, after, source, account, principals, forbid }, hasBoxes) {
  /** @type {string[]} */
  const withheld = [];
  const copy = (/** @type {Content | null} */ content, /** @type {string} */ name) => {
    const secret = isBlank(content) ? undefined : firstSecret(content, name);
    if (secret) withheld.push(secret);
    return secret ? undefined : checked(content, name);
  };
  const sides = { before: copy(before, "Before"), after: copy(after, "After") };
  // The source is left out unless a box shows it, so that nobody shares it unawares.
  const shown = hasBoxes && isBlank(before) !== isBlank(after) ? copy(source, "the source") : null;
  const rest = { account, principals: { ...principals }, ...(forbid && { forbid }), withheld };
  // With its plan withheld no box would show the source, so it is kept as an ordinary side.
  if (shown && withheld.length > 0) return { [isBlank(before) ? "before" : "after"]: shown, ...rest };
  return { ...sides, source: /** @type {Files | null} */ (shown), ...rest };
}

/**
 * @param {Snapshot} snapshot
 * @returns {Inputs}
 */
export function inputsOf({ before = "", after = "", source, account, principals, forbid }) {
  const sides = { before: checked(before, "before"), after: checked(after, "after"), source: checkedSource(source) };
  return {
    ...sides,
    account: String(account ?? ""),
    principals: checkedPrincipals(principals),
    forbid: checkedForbid(forbid),
  };
}

/** @param {Record<string, string> | null | undefined} principals */
export function checkedPrincipals(principals) {
  if (Object.values(principals ?? {}).some((arn) => typeof arn !== "string")) {
    throw new TypeError("principals maps each unique id to an ARN.");
  }
  return { ...principals };
}

/** @param {string | null | undefined} text */
export function checkedForbid(text) {
  if (typeof (text ?? "") !== "string") throw new TypeError("forbid is the text of a policy.");
  return text ?? "";
}

// Share links. docs/site.md has their format.

/** @import { Snapshot } from "./snapshot.js" */
import { deflate, fromJson, inflate, toJson } from "./packing.js";

/** Link versions. Version 1 holds only two texts, and is written when that is enough, since every site opens it. */
const [TEXTS, FOLDERS] = [1, 2];
const MAX_INFLATED_MIB = 8;
const MAX_INFLATED_BYTES = MAX_INFLATED_MIB * 2 ** 20;
/** Firefox opens no address longer than 1 MiB. */
const MAX_LINK_CHARACTERS = 1_000_000;

export const DAMAGED = "This link is damaged. It may have been cut short on its way to you.";

/**
 * @param {string} site
 * @param {Snapshot} snapshot
 */
export async function makeLink(site, { withheld = [], source, ...rest }) {
  if (withheld.length > 0) {
    throw new Error(
      `No link was made. A link holds the text itself, and ${withheld[0]} holds values marked sensitive. ` +
        "Copy as Markdown instead: it masks them.",
    );
  }
  const [before, after] = [rest.before, rest.after].map((side) => Object(side).text ?? side);
  const hasFolder = [before, after, source].some((side) => Object(side).files);
  // A site that reads only version 1 would silently drop the forbid rules.
  const version = hasFolder || rest.forbid ? FOLDERS : TEXTS;
  const json = toJson(version === TEXTS ? { ...rest, before, after } : { ...rest, source });
  const advice = hasFolder ? "Open a smaller folder, or copy" : "Copy";
  const tooLarge = new Error(`This input is too large for a link. ${advice} the report as Markdown instead.`);
  if (new Blob([json]).size > MAX_INFLATED_BYTES) throw tooLarge;
  const link = new URL(site, document.baseURI);
  link.hash = `v${version}=${await deflate(json)}`;
  if (link.href.length > MAX_LINK_CHARACTERS) throw tooLarge;
  return link.href;
}

/**
 * Chat programs and mail escape the `=`, wrap the line, and take in the punctuation that follows.
 * @param {string} fragment
 */
function parts(fragment) {
  const plain = fragment.replace(/%(?:25)*([\da-f]{2})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
  const [, version, payload = ""] = /^#v(\d+)(?:$|=([\w\s-]*))/.exec(plain) ?? [];
  return version ? { version: Number(version), payload } : undefined;
}

/** @param {string} fragment */
export const isLink = (fragment) => parts(fragment) !== undefined;

/**
 * @param {string} fragment
 * @returns {Promise<Snapshot>}
 */
export async function readLink(fragment) {
  const { version, payload = "" } = parts(fragment) ?? {};
  if (version !== TEXTS && version !== FOLDERS) {
    throw new Error(`This link is in format ${version}, and this copy of policy-diff reads formats 1 and 2.`);
  }
  try {
    const json = await inflate(payload, MAX_INFLATED_BYTES).catch(() => {
      // The underscore that ends Markdown's italics is also a digit of base64url.
      return inflate(payload.replace(/_$/, ""), MAX_INFLATED_BYTES);
    });
    if (json !== undefined) return fromJson(json);
  } catch (cause) {
    throw new Error(DAMAGED, { cause });
  }
  throw new Error(`This link holds more than the limit of ${MAX_INFLATED_MIB} MiB of text, so it was not opened.`);
}

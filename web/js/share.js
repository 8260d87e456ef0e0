// Share links. The fragment is `#v1=` and the base64url of the raw deflate of the inputs as JSON.

/**
 * @typedef {object} Shared
 * @property {string | null} before
 * @property {string | null} after
 * @property {string} account
 * @property {Record<string, string>} principals
 */

const VERSION = "1";
const MAX_INFLATED_MIB = 8;
const MAX_INFLATED_BYTES = MAX_INFLATED_MIB * 2 ** 20;
/** Firefox opens no address longer than 1 MiB. */
const MAX_LINK_CHARACTERS = 1_000_000;

/**
 * @param {string} site
 * @param {Shared} shared
 */
export async function makeLink(site, shared) {
  const json = new Blob([JSON.stringify(shared)]);
  const tooLarge = new Error("This input is too large for a link. Copy the report as Markdown instead.");
  if (json.size > MAX_INFLATED_BYTES) throw tooLarge;
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate-raw"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join(""));
  const link = new URL(site, document.baseURI);
  link.hash = `v${VERSION}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  if (link.href.length > MAX_LINK_CHARACTERS) throw tooLarge;
  return link.href;
}

/**
 * @param {string} fragment
 * @returns {Promise<Shared | undefined>} Nothing if the fragment is not a share link's.
 */
export async function readLink(fragment) {
  const [, version, payload = ""] = /^#v(\d+)=(.*)$/.exec(fragment) ?? [];
  if (!version) return undefined;
  if (version !== VERSION) {
    throw new Error(`This link is in format ${version}, and this copy of policy-diff reads format ${VERSION}.`);
  }
  let size = 0;
  const capped = new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_INFLATED_BYTES) throw new RangeError();
      controller.enqueue(chunk);
    },
  });
  try {
    const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]).stream();
    return await new Response(bytes.pipeThrough(new DecompressionStream("deflate-raw")).pipeThrough(capped)).json();
  } catch (cause) {
    const problem =
      size > MAX_INFLATED_BYTES
        ? `This link holds more than the limit of ${MAX_INFLATED_MIB} MiB of text, so it was not opened.`
        : "This link is damaged. It may have been cut short on its way to you.";
    throw new Error(problem, { cause });
  }
}

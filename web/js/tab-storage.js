// Keeps the site's inputs over a reload. `sessionStorage` belongs to one tab, and ends with it.

/** @import { Snapshot } from "./snapshot.js" */
import { deflate, fromJson, inflate, toJson } from "./packing.js";

/** Several copies of the site may share an origin. */
const KEY = `policy-diff ${new URL(".", location.href).pathname}`;

/** Longer text would take seconds to deflate, and would probably still not fit. */
const MOST_DEFLATED = 64 * 2 ** 20;

/** Set while what is stored is older than the inputs. */
const BEHIND = `${KEY} behind`;

/** @type {{ json: string, fits: Promise<boolean> } | undefined} */
let latest;

/**
 * A snapshot that fits without deflating is stored synchronously, so this can be called as the page closes.
 * @param {Snapshot} snapshot
 * @returns {Promise<boolean>} False if the browser has no room for it.
 */
export function keep(snapshot) {
  const json = toJson(snapshot);
  if (json !== latest?.json) latest = { json, fits: store(KEY, json) ? Promise.resolve(true) : storeDeflated(json) };
  return latest.fits;
}

/** @param {string} json */
async function storeDeflated(json) {
  store(BEHIND, "1");
  const deflated = await (json.length <= MOST_DEFLATED && deflate(json));
  if (json !== latest?.json || (deflated && store(KEY, `=${deflated}`))) return true;
  // Clear the older snapshot, so that a reload does not bring it back.
  store(KEY, "{}");
  return false;
}

/**
 * @param {string} key
 * @param {string} value
 */
function store(key, value) {
  try {
    sessionStorage.setItem(key, value);
    if (key === KEY) sessionStorage.removeItem(BEHIND);
    return true;
  } catch {
    return false;
  }
}

/** @returns {Promise<{ snapshot: Snapshot, isBehind: boolean } | undefined>} */
export async function kept() {
  const [value, isBehind] = [sessionStorage.getItem(KEY), sessionStorage.getItem(BEHIND) !== null];
  const json = value?.startsWith("=") ? await inflate(value.slice(1), Infinity) : value;
  return json || isBehind ? { snapshot: fromJson(json || "{}"), isBehind } : undefined;
}

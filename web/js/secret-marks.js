// Finds marks of sensitive values without parsing, so also in text that is damaged, or that no comparison reads.

/** How far a declaration is taken to reach on each side of its mark. */
const REACH = 2000;

const IS_SENSITIVE = /\bNoEcho["']?\s*:\s*["']?true|\bsensitive\s*=\s*true/gi;
const HAS_DEFAULT = /\b[Dd]efault["']?\s*[:=](?![ \t]*(?:null|""|''|\[\]|\{\}))/;

/** @type {WeakMap<object, string[]>} By folder. */
const sensitiveNames = new WeakMap();

/** @param {string} text */
export function showsSecret(text) {
  return (
    hasMarks(text) ||
    Array.from(text.matchAll(IS_SENSITIVE)).some(({ index }) => HAS_DEFAULT.test(declarationAt(text, index)))
  );
}

/**
 * @param {string} values The text of a .tfvars file.
 * @param {Record<string, string>} files
 */
export function setsSensitiveVariable(values, files) {
  const names = sensitiveNames.get(files) ?? Object.entries(files).flatMap(sensitiveVariables);
  sensitiveNames.set(files, names);
  return names.some((name) => values.includes(name) && new RegExp(`(?<![\\w-])${name}"?\\s*[=:]`).test(values));
}

/** @param {[string, string]} file */
function sensitiveVariables([path, text]) {
  const blocks = /\.(tf|tofu)$/.test(path) && text.includes("sensitive") ? text.split(/^(?=\w)/m) : [];
  return blocks
    .filter((block) => block.search(IS_SENSITIVE) >= 0)
    .flatMap((block) => /^variable\s+"?([\w-]+)/.exec(block)?.[1] ?? []);
}

/**
 * The settings of the parameter or variable that a mark is in: within its braces on one line, or else indented as it is.
 * @param {string} text
 * @param {number} at
 */
function declarationAt(text, at) {
  const [above, below] = [text.slice(Math.max(0, at - REACH), at).split("\n"), text.slice(at, at + REACH).split("\n")];
  const [start = "", end = ""] = [above.pop(), below.shift()];
  if (start.includes("{")) return start.slice(start.lastIndexOf("{")) + end.split("}")[0];
  const depth = (start + end).search(/\S/);
  const inside = (/** @type {string[]} */ lines) => {
    const outside = lines.findIndex((line) => /\S/.test(line) && line.search(/\S/) < depth);
    return outside < 0 ? lines : lines.slice(0, outside);
  };
  return [...inside(above.reverse()), start + end, ...inside(below)].join("\n");
}

/**
 * Whether the JSON of a plan or a state marks something. It needs no parsing, so it works on one that is cut, damaged or
 * escaped inside a string.
 * @param {string} text
 */
function hasMarks(text) {
  const keys = /"(?:(?:before_|after_)?sensitive|sensitive_values|sensitive_attributes)\\*"\s*:/g;
  const tokens = /"[^"]*"|[{}[\]]|true|false|null/g;
  while (keys.test(text)) {
    tokens.lastIndex = keys.lastIndex;
    let depth = 0;
    do {
      const [token] = tokens.exec(text) ?? [];
      if (token === undefined) return false;
      if (token === "true" || token.startsWith('"get_attr')) return true;
      depth += Number("{[".includes(token)) - Number("}]".includes(token));
    } while (depth > 0);
    keys.lastIndex = tokens.lastIndex;
  }
  return false;
}

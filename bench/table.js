// Prints results as a Markdown table, ready for docs/performance.md.

/**
 * @param {string[]} heading
 * @param {(string | number)[][]} rows
 */
export function printTable(heading, rows) {
  const lines = [heading, heading.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`${lines.join("\n")}\n`);
}

/**
 * @param {number[]} values
 * @param {number} share From 0 to 1.
 */
export function quantile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.round(share * (sorted.length - 1))] ?? NaN;
}

// The type of the package's main entry: the headless API, and the report's types.

export * from "./index.js";
export type * from "./generated/report.js";

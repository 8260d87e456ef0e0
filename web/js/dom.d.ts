// Tells TypeScript about the tag and its events. It is also the type of the package's `element` entry.

import type { ProblemEvent, ReportEvent } from "./element.js";
import { PolicyDiffElement } from "./element.js";

export { PolicyDiffElement, type ProblemEvent, type ReportEvent };

declare global {
  interface HTMLElementTagNameMap {
    "policy-diff": PolicyDiffElement;
  }
  interface GlobalEventHandlersEventMap {
    "policy-diff-report": ReportEvent;
    "policy-diff-error": ProblemEvent;
    "policy-diff-change": CustomEvent<null>;
  }
}

// A function's name, with a mark for its kind.

import { element, span } from "perch/dom.js";
import { frameColor } from "perch/theme.js";

/** @import { Frame } from "perch/types.js" */

/** @param {string} color */
export function swatch(color) {
  const made = span("swatch");
  made.style.background = color;
  return made;
}

/** @param {Frame} frame */
export function frameLabel({ name, kind }) {
  const label = element("span", { className: "name", title: name });
  label.append(swatch(frameColor({ name: "", kind })), name);
  if (kind === "inlined") label.append(span("muted", " (inlined)"));
  return label;
}

/** @param {Frame} frame */
export function frameOrigin({ binary, kind }) {
  const note = { user: "", kernel: "kernel", inlined: "inlined", jit: "JIT", wait: "off the CPU" };
  return [binary, note[kind]].filter(Boolean).join(" · ");
}

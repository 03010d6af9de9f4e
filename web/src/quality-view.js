// How far the profile can be trusted.

import { byId, element, meter, span } from "perch/dom.js";
import { formatCount, formatShare } from "perch/format.js";
import { assessSelection } from "perch/quality.js";

/** @import { Store } from "perch/store.js" */
/** @typedef {[count: number, what: string, advice?: string | null]} Line */

/**
 * @param {string} title
 * @param {number} whole
 * @param {Line[]} lines
 */
function section(title, whole, lines) {
  const rows = lines
    .filter(([count]) => count)
    .map(([count, what, advice]) =>
      element(
        "div",
        { className: "finding" },
        meter(formatShare(count, whole), count / whole),
        span("number", formatCount(count)),
        span("", what, span("muted", advice ? `: ${advice}` : "")),
      ),
    );
  return element("section", { hidden: !rows.length }, element("h3", {}, title), ...rows);
}

/** @param {Store} store */
export function drawQuality({ profile, state }) {
  const { quality, warnings = [], unlisted = [] } = profile;
  if (!quality) return;
  const isPart = state.threads.size > 0 || state.range !== null;
  const { samples, stacks, frames } = isPart ? assessSelection(profile, quality, state) : quality;
  const notes = [...warnings, ...unlisted];
  byId("quality-box").replaceChildren(
    element("p", { className: "muted", hidden: !isPart }, "In the whole recording:"),
    ...notes.map((note) => element("p", { className: "warning" }, note)),
    element("p", { hidden: notes.length > 0 }, "Nothing of note is lost, cut short or unnamed."),
    element("p", { className: "muted", hidden: !isPart }, "In the selection:"),
    section("Samples", samples.recorded + samples.lost, [
      [samples.recorded, "recorded"],
      [samples.lost, "lost", samples.advice],
    ]),
    section("Stacks", stacks.total, [
      [stacks.complete, "complete"],
      [stacks.unchecked, "as recorded, with no fault seen"],
      ...stacks.cut.map(({ count, advice }) => /** @type {Line} */ ([count, "cut short", advice])),
    ]),
    section(isPart ? "Frames of stacks, without recorded branches" : "Frames", frames.total, [
      [frames.total - frames.unnamed, "named"],
      ...frames.binaries.map(
        ({ unnamed, dso, advice }) => /** @type {Line} */ ([unnamed, `unnamed in ${dso}`, advice]),
      ),
    ]),
  );
}

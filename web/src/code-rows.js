// How the rows of source and assembly look.

import { sumOf } from "perch/counters.js";
import { element, link, meter, span } from "perch/dom.js";
import { formatCount, formatShare } from "perch/format.js";

/** @import { Counters } from "perch/counters.js" */
/** @import { CodeRow, SourceRow } from "perch/listing.js" */
/** @typedef {{ weight: number, sum: number, peak: number }} Heat */

/** @param {Heat} heat */
function heatCell({ weight, sum, peak }) {
  return meter(weight ? formatShare(weight, sum) : "", weight / (peak || 1));
}

/**
 * @param {SourceRow} row
 * @param {Heat} heat
 */
export function sourceRow(row, heat) {
  if ("line" in row) {
    const text = row.text === null ? span("muted", "(source not found)") : span("text", row.text);
    return element("div", {}, heatCell(heat), span("number muted", String(row.line)), text);
  }
  if (!row.isFirst) return element("div", { className: "gap muted" }, "⋯");
  const name = row.file.slice(row.file.lastIndexOf("/") + 1);
  return element("div", { className: "file", title: row.file }, name, span("name muted", row.file));
}

/**
 * @param {CodeRow} row
 * @param {Heat} heat
 * @param {{ counters: Counters, executions: Float64Array, taken: Float64Array }} counts
 * @param {(() => void) | null} follow
 */
export function assemblyRow({ instruction, position, went }, heat, counts, follow) {
  const { inlined } = instruction;
  const count = went ? sumOf(counts.counters, went.counters) : counts.executions[position];
  const text = span("text");
  if (went) {
    const all = sumOf(counts.counters, went.allCounters);
    const name = went.symbol === "[unknown]" ? went.to : went.symbol;
    text.append(
      span("muted", `  ↳ ${formatShare(count, all)} `),
      follow ? link(name, follow) : name,
    );
  } else {
    const [, mnemonic = "", operands = ""] = /^(\S*)\s*(.*)$/.exec(instruction.text) ?? [];
    text.append(span(instruction.kind ? "branch" : "", `${mnemonic.padEnd(7)} `));
    text.append(follow ? link(operands, follow) : operands);
    if (count && "taken" in instruction)
      text.append(span("muted", `  ${formatShare(counts.taken[position], count)} taken`));
  }
  return element(
    "div",
    { title: inlined ? `inlined from ${inlined.join(", in ")}` : "" },
    heatCell(heat),
    span("executions number", count ? formatCount(count) : ""),
    span("address muted", went ? "" : instruction.address.slice(2)),
    text,
  );
}

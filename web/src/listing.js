// A function's listing as rows to show, and the way from a branch target to its listing.

import { readJson } from "perch/blocks.js";

/** @import { Profile } from "perch/profile.js" */
/** @import { BranchTarget, Instruction, Listing, SourceLine } from "perch/types.js" */

/**
 * An instruction, or one of the places that the indirect branch above went to.
 * @typedef {{ instruction: Instruction, position: number, spot: number, line: number, went?: Went }} CodeRow
 */
/** @typedef {BranchTarget & { counters: number[], allCounters: number[] }} Went */
/** @typedef {{ file: string, isFirst: boolean } | SourceLine} SourceRow a heading, a gap or a line */
/** @typedef {Awaited<ReturnType<typeof loadListing>>} LoadedListing */

const MOST_TARGETS = 8;
/** Unpacking this many instructions takes long enough to be felt after a click. */
const LARGE_LISTING = 3000;
const PAUSE_MS = 50;

/**
 * @param {SourceLine[]} lines by file and number
 * @param {string | null} firstFile
 */
function listSourceRows(lines, firstFile) {
  /** @type {SourceRow[]} */
  const rows = [];
  lines.sort((a, b) => +(b.file === firstFile) - +(a.file === firstFile));
  lines.forEach((line, i) => {
    const isFirst = line.file !== lines[i - 1]?.file;
    const followsGap = line.text !== null && line.line > lines[i - 1]?.line + 1;
    if (isFirst || followsGap) rows.push({ file: line.file, isFirst });
    rows.push(line);
  });
  return rows;
}

/**
 * @param {Profile} profile
 * @param {number} index
 */
async function loadListing(profile, index) {
  const [code, source, { runs, targets }] = /** @type {Listing} */ (
    await readJson(`listing-${index}`)
  );
  const ownFile = code.instructions.find(({ file, inlined }) => file && !inlined)?.file ?? null;
  const sourceRows = listSourceRows(source, ownFile);
  const lineRows = new Map(
    sourceRows.map((row, i) => ["line" in row && `${row.line} ${row.file}`, i]),
  );
  /** @type {CodeRow[]} */
  const rows = [];
  /** @type {Map<string | null | undefined, number>} */
  const rowAt = new Map();
  let targetCount = 0;
  code.instructions.forEach((instruction, position) => {
    const line = lineRows.get(`${instruction.line} ${instruction.file}`) ?? -1;
    rowAt.set(instruction.address, rows.length);
    rows.push({ instruction, position, line, spot: profile.listings[index].firstSpot + position });
    if (!instruction.targets) return;
    const own = targets.slice(targetCount, (targetCount += instruction.targets.length));
    const allCounters = own.flat();
    instruction.targets.slice(0, MOST_TARGETS).forEach((target, i) => {
      const went = { ...target, counters: own[i], allCounters };
      rows.push({ instruction, position, line, spot: 0, went });
    });
  });
  const jumps = rows.flatMap(({ instruction: { kind, target } }, from) => {
    const to = kind === "jump" ? rowAt.get(target) : undefined;
    return to === undefined ? [] : [{ from, to }];
  });
  const hasExecutions = code.instructions.some(({ executions }) => executions !== undefined);
  return { index, rows, sourceRows, rowAt, jumps, runs, hasExecutions };
}

/**
 * Gives a function that loads a listing. The large ones are loaded ahead, with pauses for input.
 * @param {Profile} profile
 */
export function startListings(profile) {
  /** @type {Promise<LoadedListing>[]} */
  const loaded = [];
  const load = (/** @type {number} */ index) => (loaded[index] ??= loadListing(profile, index));
  const large = profile.listings.flatMap(({ count }, i) => (count >= LARGE_LISTING ? [i] : []));
  const loadAhead = async () => {
    for (const index of large) {
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      await load(index);
    }
  };
  loadAhead();
  return load;
}

/**
 * Binaries overlap in their addresses, so the name has to fit too, or else the binary.
 * @param {Profile} profile
 * @param {string | null} address
 * @param {string | null} symbol such as "main" or "main+0x1c"
 * @param {string} [from] the binary that a direct branch is in
 */
export function findCode({ listings }, address, symbol, from) {
  if (!address) return null;
  const wanted = symbol?.replace(/\+0x[0-9a-f]+$/, "");
  const listing = listings.findIndex(
    ({ name, binary, first, last }) =>
      (name === wanted || binary === from) &&
      BigInt(address) >= BigInt(first) &&
      BigInt(address) <= BigInt(last),
  );
  return listing < 0 ? null : { listing, address };
}

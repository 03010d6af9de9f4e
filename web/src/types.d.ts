// What src/output/html/ writes into the page. docs/web-report.md describes the container.

export interface Frame {
  name: string;
  binary: string;
  kind: "user" | "kernel" | "inlined" | "jit" | "wait";
  isInlined?: true;
  /** It stands for all of its binary's code that has no symbol. */
  isNameless?: true;
  /** The listing that holds its code, if the page has one. */
  listing?: number;
}

export interface Thread {
  name: string;
  pid: number;
  tid: number;
  /** Nanoseconds on a processor, by the context switches; 0 without them. */
  running: number;
}

/** One thread's samples of one event, or its waits. Series follow each other in the columns. */
export interface Series {
  thread: number;
  /** An index of `events`; absent for waits, whose weight is their length in nanoseconds. */
  event?: number;
  count: number;
}

/** Its instructions are the spots from `firstSpot` on. Spot 0 is all code that is not listed. */
export interface ListingSummary {
  name: string;
  binary: string;
  first: string;
  last: string;
  firstSpot: number;
  count: number;
}

export interface BranchTarget {
  to: string;
  symbol: string;
  count: number;
}

export interface BranchSite {
  from: string;
  symbol: string;
  dso: string;
  count: number;
  targets: BranchTarget[];
}

export interface Instruction {
  address: string;
  text: string;
  kind: string | null;
  target: string | null;
  target_symbol: string | null;
  file: string | null;
  line: number | null;
  inlined?: string[];
  executions?: number;
  taken?: number;
  targets?: BranchTarget[];
}

export interface SourceLine {
  file: string;
  line: number;
  text: string | null;
}

/** Execution ran straight through these instructions, and perhaps left the last by its branch. */
export type Run = [counter: number, first: number, last: number, isTaken: boolean];

export type Listing = [
  code: { instructions: Instruction[] },
  source: SourceLine[],
  /** `targets` has the counters of each target of each instruction, in their order. */
  counters: { runs: Run[]; targets: number[][] },
];

/** A cell is one thread in one slice of time, with its share of each counter. */
export interface Cells {
  count: number;
  shareCount: number;
  counterCount: number;
  /** In nanoseconds. The first slice starts `lead` before the timeline. */
  sliceLength: number;
  lead: number;
}

export interface Quality {
  samples: { recorded: number; lost: number; advice: string | null };
  stacks: {
    total: number;
    complete: number;
    unchecked: number;
    cut: { count: number; reason: string; advice: string }[];
  };
  frames: {
    total: number;
    unnamed: number;
    binaries: { dso: string; unnamed: number; advice: string | null }[];
  };
}

export interface Summary {
  title: string;
  facts: string[];
  /** There are two events: the baseline, and the profile that is compared with it. */
  isComparison: boolean;
  events: { name: string; isTime: boolean }[];
  /** The event whose samples tell where running time went; absent without context switches. */
  wallEvent?: number;
  /** Both in nanoseconds. Times count in ticks. The duration is 0 if samples have no time. */
  duration: number;
  tick: number;
  frames: Frame[];
  nodeCount: number;
  threads: Thread[];
  series: Series[];
  listings?: ListingSummary[];
  /** Why some code is not listed. */
  unlisted?: string[];
  /** Executions come from a trace, so code without any never ran. */
  isExact?: boolean;
  branches?: BranchSite[];
  /** The counters of each target of each of `branches`, in their order. */
  branchCounters?: number[][];
  cells?: Cells;
  quality?: Quality;
  /** The binaries of `quality`, named as in frames. */
  qualityBinaries?: string[];
  /** The reasons that the samples' column of stack ends refers to. One past them is no stack. */
  stackEnds?: string[];
  warnings?: string[];
}

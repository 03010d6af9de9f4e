// The timeline: a row for each thread. Choosing threads or a stretch of time filters every view.

import { activityChart, listTracks } from "perch/activity.js";
import { byId, element, onKeys, span } from "perch/dom.js";
import { formatShare, formatTime, formatWeight } from "perch/format.js";
import { RowList } from "perch/row-list.js";

/** @import { Store } from "perch/store.js" */
/** @import { TimeRange } from "perch/weights.js" */

const KEY_STEPS = 40;
const LEAST_DRAG = 3;
const TICK_SPACING = 110;

export class Timeline {
  #axis = byId("axis");

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.metric = store.state.metric;
    this.tracks = listTracks(this.metric);
    this.list = new RowList(byId("threads"), {
      makeRow: (index) => this.#makeRow(index),
      onOpen: (index) => this.#choose(index, false),
    });
    const clear = () => store.update({ threads: new Set(), range: null });
    byId("clear").onclick = clear;
    byId("tracks").onpointerdown = (event) => this.#drag(event);
    onKeys(this.list.box, {
      " ": () => this.#choose(this.list.cursor, true),
      ArrowLeft: () => this.#nudge(-1, -1),
      ArrowRight: () => this.#nudge(1, 1),
      "Shift+ArrowLeft": () => this.#nudge(0, -1),
      "Shift+ArrowRight": () => this.#nudge(0, 1),
      Escape: clear,
    });
  }

  /**
   * @param {number} index
   * @param {boolean} keepsOthers
   */
  #choose(index, keepsOthers) {
    const thread = this.tracks[index]?.thread ?? null;
    const before = this.store.state.threads;
    const threads = new Set(keepsOthers && thread !== null ? before : []);
    const wasChosen = thread !== null && before.has(thread) && (keepsOthers || before.size === 1);
    if (thread !== null) threads[wasChosen ? "delete" : "add"](thread);
    this.list.cursor = index;
    this.store.update({ threads });
  }

  /**
   * Moves the ends of the range by whole steps. Without a range, it starts one.
   * @param {number} fromSteps
   * @param {number} toSteps
   */
  #nudge(fromSteps, toSteps) {
    const { duration } = this.store.profile;
    const { range } = this.store.state;
    const step = duration / KEY_STEPS;
    const from = range ? Math.max(0, range.from + fromSteps * step) : 0;
    const to = range ? Math.min(duration, range.to + toSteps * step) : step;
    if (to - from > step / 2) this.store.update({ range: { from, to } });
  }

  /** @param {PointerEvent} start */
  #drag(start) {
    const { left, right, width } = this.#axis.getBoundingClientRect();
    const { duration } = this.store.profile;
    if (start.button || start.clientX < left || start.clientX > right || !duration) return;
    /** @param {PointerEvent} end */
    const rangeTo = (end) => {
      if (Math.abs(end.clientX - start.clientX) < LEAST_DRAG) return null;
      const times = [start, end].map(
        ({ clientX }) => duration * Math.max(0, Math.min(1, (clientX - left) / width)),
      );
      return { from: Math.min(...times), to: Math.max(...times) };
    };
    const tracks = byId("tracks");
    tracks.setPointerCapture(start.pointerId);
    tracks.onpointermove = (event) => this.#drawRange(rangeTo(event));
    tracks.onpointerup = (event) => {
      tracks.onpointermove = tracks.onpointerup = null;
      this.store.update({ range: rangeTo(event) });
    };
  }

  /** @param {number} index */
  #makeRow(index) {
    const { profile, state } = this.store;
    const track = this.tracks[index];
    const thread = track.thread === null ? null : profile.threads[track.thread];
    const isLeftOut =
      track.thread !== null && state.threads.size && !state.threads.has(track.thread);
    const label = span(
      "thread",
      span("name", thread?.name ?? `All ${this.tracks.length - 1} threads`),
      span("muted", thread && thread.tid >= 0 ? String(thread.tid) : ""),
      span("share", formatShare(track.sum, this.tracks[0].sum)),
    );
    label.title = thread ? `${thread.name}: thread ${thread.tid} of process ${thread.pid}` : "";
    const row = element("div", { className: isLeftOut ? "left-out" : "" }, label);
    if (profile.duration)
      row.append(activityChart(profile, this.metric, track, this.#axis.clientWidth));
    row.onclick = (event) => this.#choose(index, event.ctrlKey || event.metaKey || event.shiftKey);
    return row;
  }

  #drawAxis() {
    const { duration } = this.store.profile;
    const least = (duration * TICK_SPACING) / Math.max(TICK_SPACING, this.#axis.clientWidth);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    this.#axis.replaceChildren();
    for (let time = 0; time + least / 2 < duration; time += step) {
      const tick = span("tick", formatTime(time));
      tick.style.left = `${(100 * time) / duration}%`;
      this.#axis.append(tick);
    }
  }

  /** @param {TimeRange | null} range */
  #drawRange(range) {
    const mark = byId("range");
    mark.hidden = !range;
    if (!range) return;
    const scale = this.#axis.clientWidth / this.store.profile.duration;
    mark.style.left = `${this.#axis.offsetLeft + range.from * scale}px`;
    mark.style.width = `${(range.to - range.from) * scale}px`;
  }

  draw() {
    const { state, weights } = this.store;
    const { threads, range, metric } = state;
    if (this.metric !== metric) this.tracks = listTracks((this.metric = metric));
    this.list.resize(this.tracks.length);
    this.#drawAxis();
    this.#drawRange(range);
    const notes = [
      `${formatWeight(weights.sum, metric)} ${metric.isTime ? "of " : ""}${metric.name}`,
    ];
    if (threads.size) notes.push(`in ${threads.size} thread${threads.size > 1 ? "s" : ""}`);
    if (range) notes.push(`from ${formatTime(range.from, 4)} to ${formatTime(range.to, 4)}`);
    byId("selection").textContent = notes.join(" ");
    byId("clear").hidden = !threads.size && !range;
  }
}

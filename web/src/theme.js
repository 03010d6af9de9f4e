// Light and dark, and the colours of what is drawn on canvases.

/** @import { Frame } from "perch/types.js" */

const HUES = { user: 32, kernel: 208, inlined: 168, jit: 282, wait: 220 };
const SLOWER_HUE = 6;
const FASTER_HUE = 215;

const isDark = () => document.documentElement.dataset.theme === "dark";

/**
 * Follows the system's choice, and gives a function that switches to the other theme.
 * @param {() => void} onChange
 */
export function startTheme(onChange) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  /** @param {boolean} dark */
  const apply = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    onChange();
  };
  system.addEventListener("change", () => apply(system.matches));
  apply(system.matches);
  return () => apply(!isDark());
}

/** @param {string} name of a custom property in style.css */
export function themeColor(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * The kind gives the hue. The name shifts it a little, which tells neighbours apart.
 * @param {Pick<Frame, "name" | "kind">} frame
 */
export function frameColor({ name, kind }) {
  let hash = 0;
  for (let i = 0; i < Math.min(name.length, 40); i++) hash = (hash * 31 + name.charCodeAt(i)) % 997;
  const shift = name ? hash / 997 - 0.5 : 0;
  const hue = HUES[kind] + shift * (kind === "user" ? 28 : 14);
  const saturation = kind === "wait" ? 10 : isDark() ? 52 : kind === "user" ? 92 : 62;
  return `hsl(${hue} ${saturation}% ${(isDark() ? 33 : 75) + shift * (isDark() ? -5 : 4)}%)`;
}

/**
 * Red for a share that grew and blue for one that shrank, strongest for a doubling or more.
 * @param {{ before: number, after: number }} shares
 */
export function changeColor({ before, after }) {
  const strength = Math.min(1, (2 * Math.abs(after - before)) / (Math.max(before, after) || 1));
  const lightness = isDark() ? 24 + 18 * strength : 90 - 22 * strength;
  const saturation = (isDark() ? 65 : 90) * Math.sqrt(strength);
  return `hsl(${after > before ? SLOWER_HUE : FASTER_HUE} ${saturation}% ${lightness}%)`;
}

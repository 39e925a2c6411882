import { format } from "d3";
import type { Overview, Story } from "./api";

const threeDigits = format(".3~s");
const signed = (write: (value: number) => string) => (value: number) => (value > 0 ? "+" : "") + write(value);

const threeFigures = format(".3~r");
const tenths = format(".1%");
const hundredths = format(".2f");

export const count = format(",d");
export const compact = (value: number) =>
  Math.abs(value) < 1000 ? threeFigures(value) : threeDigits(value).replace("G", "B");
export const signedCount = signed(count);
export const signedCompact = signed(compact);
export const percent = (share: number) => (share > 0 && share < 0.0005 ? "<0.1%" : tenths(share));
export const wholePercent = format(".0%");
export const weightText = format(".2p");
export const times = (ratio: number) => `${hundredths(ratio)}×`;
export const orMissing = (value: number | null | undefined, write: (value: number) => string) =>
  value == null ? "no data" : write(value);

/** Titles, categories and themes are stored with underscores. */
export const spaced = (name: string) => name.replaceAll("_", " ");
export const storyName = ({ title }: Pick<Story, "title">) => (title ? spaced(title) : "A broad shift");
/** A flag without its reason, such as "likely bot, or a rename". */
export const verdictOf = (flag: string) => flag.replace(/:.*/s, "");

export function credit({ synthetic, project }: Overview): string {
  const real = `Data: Wikimedia pageviews of ${project} (CC0); titles and categories by its editors (CC BY-SA).`;
  return `${synthetic ? "Synthetic data: these numbers are made up." : real} Made with wiki-attention.`;
}

import { lab } from "d3";
import palette from "../../src/wiki_attention/publish/palette.json";

/** Shared with the printed charts. Dark and light bands alternate, which colour blindness spares. */
const { bands: BANDS, lines: LINES, other: OTHER } = palette;

export const isDark = () => document.documentElement.dataset.scheme === "dark";

function withLightness(colour: string, change: (lightness: number) => number): string {
  const { l, a, b } = lab(colour);
  return lab(change(l), a, b).formatHex();
}

/** Past the palette's end its colours come round again, a little darker each time. */
export function bandColour(index: number, name: string): string {
  const colour = name === "Other" ? OTHER : (BANDS[index % BANDS.length] as string);
  const round = name === "Other" ? 0 : Math.floor(index / BANDS.length) % 3;
  return withLightness(colour, (l) => l - 6 * round - (isDark() && l > 60 ? 7 : 0));
}

/** The same hue, strong enough to be a thin line on the page. */
export const strong = (colour: string) =>
  withLightness(colour, (l) => (isDark() ? Math.max(l, 66) : Math.min(l, 48)));
/** The same hue, near the page's own colour. */
export function pale(colour: string, steps = 0): string {
  const { a, b } = lab(colour);
  const chroma = 0.45 + 0.2 * steps;
  return lab(isDark() ? 30 + 12 * steps : 85 - 12 * steps, a * chroma, b * chroma).formatHex();
}
export const lineColour = (index: number) =>
  withLightness(LINES[index % LINES.length] as string, (l) => (isDark() ? l + 10 : l));
export const inkOn = (colour: string) => (lab(colour).l > 54 ? "#15171a" : "#ffffff");

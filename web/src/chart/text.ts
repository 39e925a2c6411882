/** SVG text neither wraps nor clips, so it is measured before it is placed. */
import type { BaseType, Selection } from "d3";

export const FONT_FAMILY = '"Source Sans 3 Variable", system-ui, sans-serif';
const ruler = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
let rulerFont = "";

export function textWidth(text: string, size = 13, weight = 400): number {
  const font = `${weight} ${size}px ${FONT_FAMILY}`;
  // Setting a font costs more than measuring with it.
  if (font !== rulerFont) ruler.font = font;
  rulerFont = font;
  return ruler.measureText(text).width;
}

export function shorten(text: string, room: number, size = 13, weight = 400): string {
  const width = textWidth(text, size, weight);
  if (width <= room) return text;
  const letters = [...text];
  const cut = (length: number) => `${letters.slice(0, length).join("").trimEnd()}…`;
  let length = Math.ceil((letters.length * room) / width);
  while (length > 0 && textWidth(cut(length), size, weight) > room) length--;
  return cut(Math.max(0, length));
}

export function wrap(text: string, room: number, size: number, weight: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length && textWidth(joined, size, weight) <= room) lines[lines.length - 1] = joined;
    else lines.push(shorten(word, room, size, weight));
  }
  return lines;
}

/** Text whose middle, not its baseline, is at `y`. */
export function label<Parent extends BaseType>(
  parent: Selection<Parent, unknown, null, undefined>,
  text: string,
  x: number,
  y: number,
  className = "",
) {
  return parent
    .append("text")
    .attr("class", className)
    .attr("x", x)
    .attr("y", y)
    .attr("dy", "0.34em")
    .text(text);
}

/** Moves ascending positions the least that keeps them `gap` apart and within the bounds. */
export function spread(wanted: number[], gap: number, low: number, high: number): number[] {
  const clusters: { sum: number; size: number; first: number }[] = [];
  for (const position of wanted) {
    let [sum, size] = [position, 1];
    const first = () => Math.max(low, Math.min(high - (size - 1) * gap, sum / size - ((size - 1) * gap) / 2));
    for (let last = clusters.at(-1); last && last.first + last.size * gap > first(); last = clusters.at(-1)) {
      [sum, size] = [sum + last.sum, size + last.size];
      clusters.pop();
    }
    clusters.push({ sum, size, first: first() });
  }
  return clusters.flatMap(({ first, size }) => Array.from({ length: size }, (_, i) => first + i * gap));
}

import type { Canvas } from "../ui/panel";
import { rectangle } from "./frame";
import { label, shorten, textWidth } from "./text";

/** Names the colours above a chart, with marks of that thickness. Returns the height that it took. */
export function drawKey(
  { svg, width }: Canvas,
  entries: { name: string; colour: string }[],
  thickness: number,
): number {
  let [x, y] = [0, 8];
  for (const { name, colour } of entries) {
    const text = shorten(name, width - 20, 12.5, 600);
    const length = textWidth(text, 12.5, 600) + 18;
    if (x + length > width) [x, y] = [0, y + 18];
    const entry = svg.append("g").attr("class", "key");
    const mark = { left: x, right: x + 14, top: y - thickness / 2, bottom: y + thickness / 2 };
    rectangle(entry, "", mark).attr("fill", colour);
    label(entry, text, x + 18, y);
    x += length + 14;
  }
  return y + 18;
}

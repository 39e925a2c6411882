/** What is written onto a time chart: known breaks, gaps and the selected day. */
import type { Day, Span } from "../api";
import type { App } from "../app";
import { contains, overlaps, spanText } from "../calendar";
import type { Svg } from "../ui/dom";
import { AXIS_HEIGHT, edges, type Frame, rectangle, segment } from "./frame";
import { label, textWidth } from "./text";

const BREAKS_HEIGHT = 18;

/** Marks, under the time axis, where the way of counting changed. */
export function drawBreaks({ overview }: App, svg: Svg, frame: Frame): void {
  const y = frame.bottom + AXIS_HEIGHT + 8;
  const breaks = overview.breaks.filter((known) => overlaps(known, frame.span));
  let written = 0;
  breaks.forEach((known, index) => {
    const [left, right] = edges(frame, known);
    const next = breaks[index + 1];
    const room = (next ? edges(frame, next)[0] - 8 : frame.right) - left - 5;
    const mark = svg.append("g").attr("class", "break");
    mark.append("title").text(`${spanText(known)}: ${known.note}`);
    rectangle(mark, "", {
      left,
      right: Math.max(right, left + 2),
      top: frame.bottom + 1,
      bottom: frame.bottom + 4,
    });
    segment(mark, "", left + 0.5, y - 5, left + 0.5, y + 6);
    const width = textWidth(known.label, 11.5);
    const x = width <= room ? left + 5 : left - 4 - width;
    if (x >= written) label(mark, known.label, x, y);
    written = Math.max(left, x + width) + 4;
  });
}

export const breaksHeight = ({ overview }: App, span: Span) =>
  overview.breaks.some((known) => overlaps(known, span)) ? BREAKS_HEIGHT : 0;

export const breakNotes = ({ overview }: App, span: Span) =>
  overview.breaks.filter((known) => overlaps(known, span)).map(({ note }) => note);

export function drawGaps({ overview }: App, svg: Svg, frame: Frame): void {
  for (const gap of overview.gaps.filter((span) => overlaps(span, frame.span))) {
    const [left, right] = edges(frame, gap);
    rectangle(svg, "gap", { ...frame, left, right: Math.max(right, left + 1) });
    const [x, y] = [(left + right) / 2, (frame.top + frame.bottom) / 2];
    const turn = right - left < 56 ? `rotate(-90,${x},${y})` : null;
    if (right - left > 16) label(svg, "No data", x, y, "muted middle").attr("transform", turn);
  }
}

export function drawSelectedDay(svg: Svg, frame: Frame, day: Day): void {
  if (!contains(frame.span, day)) return;
  const marker = svg.append("g").attr("class", "selected-day screen-only");
  segment(marker, "", frame.x(day), frame.top, frame.x(day), frame.bottom);
  marker.append("path").attr("d", `M${frame.x(day)},${frame.bottom - 1}l5,8h-10z`);
}

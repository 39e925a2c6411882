/** The plotting area of a chart whose x is time, and its axes. */
import { type ScaleLinear, scaleLinear, utcDay, utcFormat, utcMonday, utcMonth, utcYear } from "d3";
import type { Day, Span } from "../api";
import { clampDay, toDate, toDay } from "../calendar";
import type { Group, Svg } from "../ui/dom";
import { label, textWidth } from "./text";

export const AXIS_HEIGHT = 26;
export const AXIS_WIDTH = 40;
/** Below this width a chart takes its phone layout. */
export const NARROW = 560;

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export interface Frame extends Box {
  span: Span;
  /** A day is one unit wide, and this gives its middle. */
  x: ScaleLinear<number, number>;
  dayAt: (x: number) => Day;
}

export function timeFrame(span: Span, box: Box): Frame {
  const x = scaleLinear([span.start - 0.5, span.end + 0.5], [box.left, box.right]);
  return { ...box, span, x, dayAt: (at) => clampDay(span, Math.round(x.invert(at))) };
}

/** Where a span begins and ends on the screen, cut to the frame. */
export function edges({ x, span }: Frame, { start, end }: Span): [number, number] {
  return [x(Math.max(start, span.start) - 0.5), x(Math.min(end, span.end) + 0.5)];
}

export function segment(
  parent: Svg | Group,
  className: string,
  x1: number,
  y1: number,
  x2: number,
  y2: number,
) {
  const line = (parent as Group).append("line").attr("class", className);
  return line.attr("x1", x1).attr("y1", y1).attr("x2", x2).attr("y2", y2);
}

export function rectangle(parent: Svg | Group, className: string, { left, right, top, bottom }: Box) {
  const rect = (parent as Group).append("rect").attr("class", className).attr("x", left).attr("y", top);
  return rect.attr("width", Math.max(0, right - left)).attr("height", Math.max(0, bottom - top));
}

const TICK_STEPS = [
  { days: 1, interval: utcDay },
  { days: 7, interval: utcMonday },
  { days: 14, interval: utcMonday.every(2) },
  ...[1, 3, 6].map((months) => ({ days: months * 30, interval: utcMonth.every(months) })),
  ...[1, 2, 5, 10].map((years) => ({ days: years * 365, interval: utcYear.every(years) })),
];

function timeTicks({ span, x }: Frame): { day: Day; text: string }[] {
  const dayWidth = x(1) - x(0);
  const step = TICK_STEPS.find(({ days }) => days * dayWidth >= (days < 365 ? 62 : 44));
  const dates = step?.interval?.range(toDate(span.start), toDate(span.end + 1)) ?? [];
  return dates.map((date, index) => {
    const newYear = date.getUTCFullYear() !== dates[index - 1]?.getUTCFullYear();
    const days = step?.days ?? 1;
    const pattern =
      days >= 90 && date.getUTCMonth() === 0 ? "%Y" : `${days < 30 ? "%-d " : ""}%b${newYear ? " %Y" : ""}`;
    return { day: toDay(date), text: utcFormat(pattern)(date) };
  });
}

export function drawTimeAxis(svg: Svg, frame: Frame): void {
  const axis = svg.append("g").attr("class", "axis");
  const width = Number(svg.attr("width"));
  segment(axis, "rule", frame.left, frame.bottom, frame.right, frame.bottom);
  for (const { day, text } of timeTicks(frame)) {
    const at = frame.x(day);
    const half = textWidth(text, 12) / 2;
    segment(axis, "rule", at, frame.bottom, at, frame.bottom + 5);
    label(axis, text, Math.max(half, Math.min(at, width - half)), frame.bottom + 15, "middle");
  }
}

export function drawValueAxis(
  svg: Svg,
  box: Box,
  ticks: number[],
  y: (value: number) => number,
  write: (value: number) => string,
): void {
  const axis = svg.append("g").attr("class", "axis");
  for (const tick of ticks) {
    segment(axis, tick === 0 ? "rule" : "grid", box.left, y(tick), box.right, y(tick));
    label(axis, write(tick), box.left - 6, y(tick), "end");
  }
}

/** What is written onto a time chart: known breaks, gaps and the selected day. */
import { sum } from "d3";
import type { Day, Span } from "../api";
import type { App } from "../app";
import { lengthOf, overlaps, spanText, within } from "../calendar";
import { count } from "../format";
import type { Group, Svg } from "../ui/dom";
import { AXIS_HEIGHT, edges, type Frame, rectangle, segment } from "./frame";
import { label, textWidth } from "./text";

const BREAKS_HEIGHT = 18;
const NARROWEST_GAP = 2;
const NARROWEST_NAMED_GAP = 16;
/** More gaps than this would crowd out the names of the breaks. */
const MOST_GAPS_MARKED = 5;

const gapsIn = ({ overview }: App, span: Span) => overview.gaps.filter((gap) => overlaps(gap, span));
const breaksIn = ({ overview }: App, span: Span) => overview.breaks.filter((known) => overlaps(known, span));

/** Marks, under the time axis, where the way of counting changed, and the gaps that are too narrow for a name. */
export function drawBreaks(app: App, svg: Svg, frame: Frame): void {
  const y = frame.bottom + AXIS_HEIGHT + 8;
  const gaps = gapsIn(app, frame.span)
    .filter((gap) => edges(frame, gap)[1] - edges(frame, gap)[0] <= NARROWEST_NAMED_GAP)
    .map((gap) => ({ ...gap, label: "No data", note: "Missing or incomplete at the source." }));
  const counting = breaksIn(app, frame.span);
  const breaks = [...counting, ...(gaps.length <= MOST_GAPS_MARKED ? gaps : [])].sort(
    (a, b) => a.start - b.start,
  );
  let written = 0;
  breaks.forEach((known, index) => {
    const [left, right] = edges(frame, known);
    const next = breaks[index + 1];
    const room = (next ? edges(frame, next)[0] - 8 : frame.right) - left - 5;
    const mark = svg.append("g").attr("class", counting.includes(known) ? "break" : "break missing");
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

export const breaksHeight = (app: App, span: Span) =>
  breaksIn(app, span).length || gapsIn(app, span).length ? BREAKS_HEIGHT : 0;

export const breakNotes = (app: App, span: Span) => breaksIn(app, span).map(({ note }) => note);

/** Shades days that have no values, and names the cause where there is room. */
export function drawBlank(svg: Svg, frame: Frame, span: Span, className: string, cause: string): void {
  const [from, to] = edges(frame, span);
  const [x, y, width] = [(from + to) / 2, (frame.top + frame.bottom) / 2, Math.max(to - from, NARROWEST_GAP)];
  rectangle(svg, className, { ...frame, left: x - width / 2, right: x + width / 2 });
  const turn = width < textWidth(cause) + 12 ? `rotate(-90,${x},${y})` : null;
  if (width > NARROWEST_NAMED_GAP) label(svg, cause, x, y, "muted middle").attr("transform", turn);
}

export function drawGaps(app: App, svg: Svg, frame: Frame): void {
  for (const gap of gapsIn(app, frame.span)) drawBlank(svg, frame, gap, "gap", "No data");
}

/** Where the gaps lie on the screen. */
export const gapEdges = (app: App, frame: Frame) => gapsIn(app, frame.span).map((gap) => edges(frame, gap));

/** What a saved picture says of its gaps and breaks, since it has no tooltip. */
export function timeNotes(app: App, span: Span): string[] {
  const days = sum(gapsIn(app, span), (gap) => lengthOf(within(gap, span) as Span));
  return [
    ...(days ? [`No data for ${count(days)} of ${count(lengthOf(span))} days.`] : []),
    ...breaksIn(app, span).map((known) => `${known.label}, ${spanText(known)}: ${known.note}`),
  ];
}

export function markDay(layer: Group, frame: Frame, day: Day): void {
  const marker = layer.append("g").attr("class", "selected-day");
  segment(marker, "", frame.x(day), frame.top, frame.x(day), frame.bottom);
  marker.append("path").attr("d", `M${frame.x(day)},${frame.bottom - 1}l5,8h-10z`);
}

/** Sets the range of dates that every view covers: by year, by two date fields, or by a brush. */
import {
  area,
  type BrushBehavior,
  brushX,
  type D3BrushEvent,
  max,
  range,
  scaleLinear,
  select,
  sum,
} from "d3";
import type { Day, Span } from "../api";
import type { App } from "../app";
import { clampDay, sameSpan, shortDate, within, yearOf, yearSpan } from "../calendar";
import { edges, type Frame, rectangle, timeFrame } from "../chart/frame";
import { SLIP } from "../chart/pointer";
import { type Period, periodsOf } from "../periods";
import { dateField } from "../ui/controls";
import { type Group, h, type Svg, watchWidth } from "../ui/dom";

const HEIGHT = 34;
const HANDLE = 10;
const KEY_STEPS: Record<string, number> = { ArrowLeft: -7, ArrowRight: 7, PageDown: -365, PageUp: 365 };

function drawTotals({ overview }: App, svg: Svg, frame: Frame): void {
  const periods = periodsOf(overview, overview);
  const y = scaleLinear([0, max(periods, ({ views }) => sum(views)) || 1], [HEIGHT, 2]);
  const shape = area<Period>(
    ({ start, end }) => frame.x((start + end) / 2),
    HEIGHT,
    ({ views }) => y(sum(views)),
  ).defined(({ completeDays }) => completeDays > 0);
  rectangle(svg, "track", frame);
  svg.append("path").attr("class", "totals").attr("d", shape.digits(1)(periods));
}

function makeBrush(app: App, frame: Frame): BrushBehavior<unknown> {
  // A handle that passes over the selected day and comes back leaves it where it was.
  let day: Day;
  let startedEmpty = false;
  const dayAt = (x: number) => clampDay(frame.span, Math.round(frame.x.invert(x) + 0.5));
  return brushX<unknown>()
    .extent([
      [frame.left, 0],
      [frame.right, HEIGHT],
    ])
    .handleSize(HANDLE)
    .on("start", ({ selection }: D3BrushEvent<unknown>) => {
      day = app.state.day;
      startedEmpty = selection?.[0] === selection?.[1];
    })
    .on("brush end", ({ type, selection, sourceEvent }: D3BrushEvent<unknown>) => {
      if (!sourceEvent) return;
      const [from, to] = (selection as [number, number] | null) ?? [0, 0];
      const isClick = !selection || (startedEmpty && to - from < SLIP);
      if (isClick && type !== "end") return;
      const [left, right] = isClick ? [frame.left, frame.right] : [from, to];
      const start = dayAt(left);
      const range = { start, end: Math.max(start, dayAt(right - (frame.x(1) - frame.x(0)))) };
      if (type === "end") app.setRange(range, app.state.theme, day);
      else app.preview({ range, zoom: null, day });
    });
}

/** The brush's two handles double as sliders for the keyboard. */
function describeHandles(app: App, layer: Group): void {
  for (const [side, end, name] of [
    ["w", "start", "First day"],
    ["e", "end", "Last day"],
  ] as const) {
    const day = app.state.range[end];
    layer
      .select(`.handle--${side}`)
      .attr("rx", 3)
      .attr("tabindex", 0)
      .attr("role", "slider")
      .attr("aria-label", name)
      .attr("aria-valuemin", app.overview.start)
      .attr("aria-valuemax", app.overview.end)
      .attr("aria-valuenow", day)
      .attr("aria-valuetext", shortDate(day))
      .on("keydown", (event: KeyboardEvent) => {
        const step = KEY_STEPS[event.key];
        if (!step) return;
        event.preventDefault();
        const range = { ...app.state.range, [end]: clampDay(app.overview, day + step) };
        if (range.start <= range.end) app.nudge({ range, zoom: null });
      });
  }
}

function drawBrush(app: App, strip: HTMLElement): void {
  const svg = select(strip)
    .append("svg")
    .attr("height", HEIGHT)
    .attr("role", "group")
    .attr("aria-label", "Range of dates");
  let follow = () => {};
  const draw = () => {
    const frame = timeFrame(app.overview, {
      left: HANDLE / 2,
      right: width() - HANDLE / 2,
      top: 0,
      bottom: HEIGHT,
    });
    svg.attr("width", width()).selectChildren().remove();
    drawTotals(app, svg, frame);
    const brush = makeBrush(app, frame);
    const layer = svg.append("g").call(brush);
    let dragging = false;
    brush.on("start.drag end.drag", ({ type, sourceEvent }) => {
      if (!sourceEvent) return;
      dragging = type === "start";
      if (!dragging) follow();
    });
    follow = () => {
      if (!dragging) layer.call(brush.move, edges(frame, app.state.range));
      // A selection of everything cannot be moved, so a drag across it draws a new one.
      layer
        .select(".selection")
        .attr("pointer-events", sameSpan(app.state.range, app.overview) ? "none" : null);
      describeHandles(app, layer);
    };
    follow();
  };
  const width = watchWidth(strip, draw);
  draw();
  app.watch(
    ({ range }) => range,
    () => follow(),
  );
}

function yearPicker(app: App): HTMLElement {
  const { start, end } = app.overview;
  const years = range(yearOf(start), yearOf(end) + 1);
  const spans = [{ start, end }, ...years.map((year) => within(yearSpan(year), app.overview) as Span)];
  const options = ["All dates", ...years].map((name) => h("option", {}, String(name)));
  const picker = h(
    "select",
    { ariaLabel: "Year" },
    ...options,
    h("option", { hidden: true, disabled: true }, "Custom"),
  );
  picker.onchange = () =>
    app.setRange(spans[picker.selectedIndex] as Span, app.state.events === "theme" ? app.state.theme : null);
  app.watch(
    ({ range }) => range,
    () => {
      const index = spans.findIndex((span) => sameSpan(span, app.state.range));
      picker.selectedIndex = index < 0 ? spans.length : index;
    },
  );
  return picker;
}

function dateFields(app: App): HTMLElement {
  const { overview } = app;
  const choose = (side: keyof Span) => (day: Day) => {
    const other = side === "start" ? "end" : "start";
    const wanted = { ...app.state.range, [side]: day };
    // A date past the other end frees that end, so the two can be typed in either order.
    if (wanted.start > wanted.end) wanted[other] = overview[other];
    app.setRange(wanted, app.state.theme);
  };
  const from = dateField(app, "From", () => app.state.range.start, choose("start"));
  const to = dateField(app, "To", () => app.state.range.end, choose("end"));
  return h("div", "dates", yearPicker(app), from, "–", to);
}

export function rangePicker(app: App, before: HTMLElement): void {
  const strip = h("div", "strip");
  before.before(h("div", "range", strip, dateFields(app)));
  drawBrush(app, strip);
}

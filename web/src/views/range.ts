/** The strip under the overview, whose brush sets the range of dates. */
import { area, type BrushBehavior, brushX, type D3BrushEvent, max, scaleLinear, select } from "d3";
import type { Span } from "../api";
import type { App } from "../app";
import { clampDay, lengthOf, shortDate } from "../calendar";
import { edges, type Frame, timeFrame } from "../chart/frame";
import { button, type Group, h, onWidthChange, type Svg } from "../ui/dom";

const HEIGHT = 34;
const HANDLE = 10;
const LEAST_DAYS = 14;
const KEY_STEPS: Record<string, number> = { ArrowLeft: -7, ArrowRight: 7, PageDown: -365, PageUp: 365 };

function drawTotals({ overview }: App, svg: Svg, frame: Frame): void {
  const { periods, totals } = overview;
  const y = scaleLinear([0, max(totals, (total) => total) || 1], [HEIGHT, 2]);
  const shape = area<Span>(
    ({ start, end }) => frame.x((start + end) / 2),
    HEIGHT,
    (_, i) => y(totals[i] ?? 0),
  );
  svg
    .append("rect")
    .attr("class", "gap")
    .attr("x", frame.left)
    .attr("width", frame.right - frame.left)
    .attr("height", HEIGHT);
  svg
    .append("path")
    .attr("class", "totals")
    .attr("d", shape.defined((_, i) => totals[i] !== null)(periods));
}

function longEnough(app: App, { start, end }: Span): Span {
  const last = clampDay(app.overview, Math.max(end, start + LEAST_DAYS - 1));
  return { start: clampDay(app.overview, Math.min(start, last - LEAST_DAYS + 1)), end: last };
}

function makeBrush(app: App, frame: Frame): BrushBehavior<unknown> {
  return brushX<unknown>()
    .extent([
      [frame.left, 0],
      [frame.right, HEIGHT],
    ])
    .handleSize(HANDLE)
    .on("brush end", ({ type, selection, sourceEvent }: D3BrushEvent<unknown>) => {
      if (!sourceEvent) return;
      const [left, right] = (selection as [number, number] | null) ?? [frame.left, frame.right];
      const range = longEnough(app, { start: frame.dayAt(left + 0.01), end: frame.dayAt(right - 0.01) });
      if (type === "end") app.set({ range, zoom: null });
      else app.preview({ range });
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
        if (lengthOf(range) >= LEAST_DAYS) app.nudge({ range, zoom: null });
      });
  }
}

export function rangeBrush(app: App, before: HTMLElement): void {
  const { start, end } = app.overview;
  const strip = h("div");
  const reset = button("All dates", () => app.set({ range: { start, end }, zoom: null }));
  before.before(h("div", "range", strip, reset));
  const svg = select(strip)
    .append("svg")
    .attr("height", HEIGHT)
    .attr("role", "group")
    .attr("aria-label", "Range of dates");
  let follow = () => {};
  const draw = () => {
    const frame = timeFrame(app.overview, {
      left: HANDLE / 2,
      right: strip.clientWidth - HANDLE / 2,
      top: 0,
      bottom: HEIGHT,
    });
    svg.attr("width", strip.clientWidth).selectChildren().remove();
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
      describeHandles(app, layer);
      reset.disabled = lengthOf(app.state.range) === lengthOf(app.overview);
    };
    follow();
  };
  draw();
  onWidthChange(strip, draw);
  app.watch(
    ({ range }) => range,
    () => follow(),
  );
}

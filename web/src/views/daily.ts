/** View 3: one theme day by day, as it was, beside its baseline, or as the difference. */
import { extent, scaleLinear } from "d3";
import { api, type Day, type Span, type ThemeSeries } from "../api";
import type { App } from "../app";
import { daysOf, isoDate, longDate, spanText } from "../calendar";
import { breakNotes, breaksHeight, drawBreaks, drawGaps, drawSelectedDay } from "../chart/annotations";
import { drawEvents, FLAGS_HEIGHT } from "../chart/flags";
import { AXIS_HEIGHT, AXIS_WIDTH, drawTimeAxis, drawValueAxis, type Frame, timeFrame } from "../chart/frame";
import { dragToZoom, type Target, trackPointer } from "../chart/pointer";
import { seriesPen } from "../chart/series";
import { strong } from "../colours";
import { compact, count, orMissing, signedCompact, signedCount, spaced, times } from "../format";
import { choice, dayKeys, ZOOM_HINT, zoomButtons } from "../ui/controls";
import { byId } from "../ui/dom";
import type { Table } from "../ui/download";
import { type Canvas, type Drawn, Panel } from "../ui/panel";

const PLOT_HEIGHT = 180;
const SUBTITLES = {
  raw: "Views per day",
  baseline: "Views, and normal in grey",
  residual: "Views above or below normal",
};

const shownSpan = ({ state }: App): Span => state.zoom ?? state.range;

function target(app: App, frame: Frame, series: ThemeSeries, day: Day): Target {
  const row = (label: string, column: keyof ThemeSeries, write: (value: number) => string) => ({
    label,
    value: orMissing(app.valueOn(series[column], day), write),
  });
  const rows = [
    { ...row("Views", "views", count), stressed: true },
    row("Normal level", "baseline", count),
    row("Difference", "excess", signedCount),
    row("Ratio", "ratio", times),
  ];
  return {
    at: { x: frame.x(day) },
    tip: { heading: longDate(day), rows, notes: breakNotes(app, { start: day, end: day }) },
    choose: () => app.set(app.moveTo(day)),
  };
}

function table(app: App, series: ThemeSeries): Table {
  const columns = ["views", "baseline", "excess", "ratio"] as const;
  const row = (day: Day) => [isoDate(day), ...columns.map((column) => app.valueOn(series[column], day))];
  return [["date", ...columns], ...daysOf(shownSpan(app)).map(row)];
}

function drawSeries(app: App, pen: ReturnType<typeof seriesPen>, series: ThemeSeries): void {
  const colour = strong(app.colour());
  if (app.state.mode === "residual") {
    pen.bars(series.excess, (value) => value > 0).attr("stroke", colour);
    pen.bars(series.excess, (value) => value < 0).attr("class", "below");
    return;
  }
  if (app.state.mode === "raw") pen.fill(series.views).attr("fill", colour);
  else pen.fill(series.baseline).classed("baseline", true);
  pen.line(series.views, "").attr("stroke", colour);
  if (app.state.mode === "baseline") pen.line(series.baseline, "baseline");
}

function draw(app: App, { svg, width }: Canvas, series: ThemeSeries): Drawn {
  const { mode, theme, day } = app.state;
  const span = shownSpan(app);
  const values = mode === "residual" ? series.excess : series.views;
  const plotted = mode === "baseline" ? [values, series.baseline] : [values];
  const [low, high] = extent(
    plotted.flatMap((column) => daysOf(span).map((one) => app.valueOn(column, one) ?? undefined)),
    (value) => value,
  );
  if (low === undefined) return { empty: "There are no values for these dates." };
  const episodes = app.overview.events.filter((episode) => episode.theme === theme);
  const top = FLAGS_HEIGHT;
  const frame = timeFrame(span, { left: AXIS_WIDTH, right: width, top, bottom: top + PLOT_HEIGHT });
  const y = scaleLinear([Math.min(0, low), Math.max(1, high ?? 0)], [frame.bottom, frame.top]);
  const pen = seriesPen(app, svg, frame, y);
  drawGaps(app, svg, frame);
  drawValueAxis(
    svg,
    frame,
    y.ticks(4).filter(Number.isInteger),
    y,
    mode === "residual" ? signedCompact : compact,
  );
  drawSeries(app, pen, series);
  drawTimeAxis(svg, frame);
  drawBreaks(app, svg, frame);
  drawSelectedDay(svg, frame, day);
  const layer = trackPointer(svg, frame, (x) => target(app, frame, series, pen.dayNear([values], x)));
  dragToZoom(layer, frame, (zoom) => app.set({ zoom }));
  drawEvents(app, svg, frame, episodes, (episode) => y(app.valueOn(values, episode.day) ?? 0));
  pen.dot(values, day, strong(app.colour()));
  return {
    height: frame.bottom + AXIS_HEIGHT + breaksHeight(app, app.overview),
    table: () => table(app, series),
  };
}

export function dailyView(app: App): void {
  new Panel(app, byId("daily"), {
    depends: ({ theme, day, mode }) => [theme, day, mode, shownSpan(app)],
    heading: () => ({
      title: "Day by day",
      subject: spaced(app.theme.name),
      subtitle: `${SUBTITLES[app.state.mode]}, ${spanText(shownSpan(app))}`,
    }),
    controls: [
      choice(app, "mode", "Mode", { raw: "Raw", baseline: "Baseline", residual: "Residual" }),
      zoomButtons(app, "zoom"),
    ],
    hint: `Pick a day to explain it.${ZOOM_HINT}`,
    keys: dayKeys(app),
    load: () => api.series(app.state.theme),
    draw: (canvas, series) => draw(app, canvas, series),
  });
}

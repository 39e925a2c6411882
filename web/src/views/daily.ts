/** One theme day by day: as it was, beside its baseline, or as the difference. */
import { extent, max, scaleLinear } from "d3";
import { api, type Day, type Residuals, type Story, type Values } from "../api";
import type { App } from "../app";
import { daysOf, isoDate, longDate } from "../calendar";
import { breakNotes, breaksHeight, drawBreaks, drawGaps, markDay, timeNotes } from "../chart/annotations";
import { drawStories, FLAGS_HEIGHT } from "../chart/flags";
import { AXIS_HEIGHT, AXIS_WIDTH, drawTimeAxis, drawValueAxis, type Frame, timeFrame } from "../chart/frame";
import { dragToZoom, type Target, trackPointer } from "../chart/pointer";
import { seriesPen } from "../chart/series";
import { strong } from "../colours";
import { compact, count, orMissing, signedCompact, signedCount, times } from "../format";
import { zoomedSpan } from "../state";
import { choice, dayKeys, ZOOM_HINT, zoomButtons } from "../ui/controls";
import { byId, type Group } from "../ui/dom";
import type { Table } from "../ui/download";
import { type Canvas, type Drawn, Panel } from "../ui/panel";

const PLOT_HEIGHT = 180;
const DOT_REACH = 4;
const LEAST_SHARE_OF_SPIKE = 0.5;
const SUBTITLES = {
  raw: "Views per day",
  baseline: "Views, and normal in grey",
  residual: "Views above or below normal",
};

type ThemeSeries = Residuals & { views: Values; stories: Story[] };
type Column = Exclude<keyof ThemeSeries, "stories">;

function target(app: App, frame: Frame, series: ThemeSeries, day: Day): Target {
  const row = (label: string, column: Column, write: (value: number) => string) => ({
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
  const row = (day: Day) => [
    isoDate(day),
    app.theme.name,
    ...columns.map((column) => app.valueOn(series[column], day)),
  ];
  return [["date", "theme", ...columns], ...daysOf(zoomedSpan(app.state)).map(row)];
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

/** Keeps the stories that make the spike on which their name would stand. */
function ownersOfSpikes(app: App, frame: Frame, { stories, excess }: ThemeSeries): Story[] {
  return stories.filter(({ peak, themes, heights }) => {
    const near = daysOf({
      start: frame.dayAt(frame.x(peak) - DOT_REACH),
      end: frame.dayAt(frame.x(peak) + DOT_REACH),
    });
    const spike = max(near, (day) => app.valueOn(excess, day)) ?? 0;
    return (heights[themes.indexOf(app.state.theme)] ?? 0) >= LEAST_SHARE_OF_SPIKE * spike;
  });
}

function draw(app: App, canvas: Canvas, series: ThemeSeries): Drawn {
  const { svg, width, isSaved } = canvas;
  const { mode, theme } = app.state;
  const span = zoomedSpan(app.state);
  const values = mode === "residual" ? series.excess : series.views;
  const plotted = mode === "baseline" ? [values, series.baseline] : [values];
  const [low, high] = extent(
    plotted.flatMap((column) => daysOf(span).map((one) => app.valueOn(column, one) ?? undefined)),
    (value) => value,
  );
  if (low === undefined) return { empty: app.lackOf(span, true) ?? "These days have no normal level." };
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
  const layer = trackPointer(svg, frame, (atX, atY, reach) =>
    target(app, frame, series, pen.dayNear([values], atX, atY, reach)),
  );
  dragToZoom(layer, frame, (zoom) => app.set({ zoom }));
  const markStories = drawStories(
    app,
    canvas,
    frame,
    ownersOfSpikes(app, frame, series),
    ({ peak }) => y(app.valueOn(values, peak) ?? 0),
    theme,
  );
  const mark = (marks: Group) => {
    markDay(marks, frame, app.state.day);
    pen.dot(marks, values, app.state.day, strong(app.colour()));
    markStories();
    return undefined;
  };
  return {
    height: frame.bottom + AXIS_HEIGHT + breaksHeight(app, isSaved ? span : app.overview),
    mark,
    notes: timeNotes(app, span),
    table: () => table(app, series),
  };
}

async function load(app: App): Promise<ThemeSeries> {
  const [{ views }, { theme }] = [app.theme, app.state];
  const [residuals, { stories }] = await Promise.all([
    api.residuals(theme),
    app.stories(zoomedSpan(app.state), theme),
  ]);
  return { ...residuals, views, stories };
}

export function dailyView(app: App): void {
  new Panel(app, byId("daily"), {
    depends: (state) => [state.theme, state.mode, zoomedSpan(state)],
    heading: () => ({
      title: "Day by day",
      subject: app.themeName(),
      subtitle: SUBTITLES[app.state.mode],
      span: zoomedSpan(app.state),
    }),
    controls: [
      choice(app, "mode", "Mode", { raw: "Raw", baseline: "Baseline", residual: "Residual" }),
      zoomButtons(app),
    ],
    hint: `Pick a day to explain it.${ZOOM_HINT}`,
    keys: dayKeys(app),
    load: () => load(app),
    draw: (canvas, series) => draw(app, canvas, series),
  });
}

/** View 1: every theme's share of each week, as a streamgraph. */
import { area, bisector, cumsum, curveLinear, curveMonotoneX, max, mean, scaleLinear } from "d3";
import type { Day, Overview } from "../api";
import type { App } from "../app";
import { isoDate, lengthOf, overlaps, spanText } from "../calendar";
import { breakNotes, breaksHeight, drawBreaks, drawGaps, drawSelectedDay } from "../chart/annotations";
import { roomInside, type Slice } from "../chart/bands";
import { drawEvents, FLAGS_HEIGHT } from "../chart/flags";
import {
  AXIS_HEIGHT,
  AXIS_WIDTH,
  drawTimeAxis,
  drawValueAxis,
  edges,
  type Frame,
  NARROW,
  rectangle,
  timeFrame,
} from "../chart/frame";
import { type Target, trackPointer } from "../chart/pointer";
import { label, shorten, spread, textWidth } from "../chart/text";
import { inkOn } from "../colours";
import { compact, orMissing, percent, spaced, wholePercent } from "../format";
import { choice } from "../ui/controls";
import { byId, type Group, type Svg } from "../ui/dom";
import type { Table } from "../ui/download";
import { type Canvas, type Drawn, Panel } from "../ui/panel";
import { rangeBrush } from "./range";

const NAME_HEIGHT = 15;
const LONGEST_LEADER = 70;
/** With more periods than this, curves cannot be told from straight lines, which are quicker to draw. */
const MOST_SMOOTHED = 300;
const MOST_TIP_ROWS = 14;

type Period = Overview["periods"][0] & { index: number };

interface Band {
  theme: number;
  name: string;
  slices: (Slice | null)[];
  /** Where the name fits inside the band. */
  room: ReturnType<typeof roomInside>;
}

const periodIndex = ({ periods }: Overview, day: Day) =>
  bisector((p: Overview["periods"][0]) => p.end).left(periods, day);

function shownPeriods({ overview, state }: App): Period[] {
  return overview.periods
    .map((period, index) => ({ ...period, index }))
    .filter((p) => overlaps(p, state.range));
}

/** Each period stands at its middle; the first and last of a run also reach out to their edges. */
function stations(periods: Period[], frame: Frame): ({ at: number; index: number } | null)[] {
  return periods.flatMap((period, i) => {
    if (!period.completeDays) return [null];
    const [left, right] = edges(frame, period);
    const [opens, closes] = [!periods[i - 1]?.completeDays, !periods[i + 1]?.completeDays];
    const places = [...(opens ? [left] : []), (left + right) / 2, ...(closes ? [right] : [])];
    return places.map((at): { at: number; index: number } | null => ({ at, index: period.index }));
  });
}

/** Stacks the themes in the theme file's order, from the top down. */
function layOut(app: App, periods: Period[], frame: Frame) {
  const { themes } = app.overview;
  const { scale } = app.state;
  const tops = app.overview.periods.map((_, index) =>
    cumsum(themes.map((one) => one[scale][index]).reverse()),
  );
  const fromBelow = (theme: number, index: number) => tops[index]?.[themes.length - 1 - theme] ?? 0;
  const highest = scale === "share" ? 1 : max(periods, ({ index }) => fromBelow(0, index)) || 1;
  const y = scaleLinear([0, highest], [frame.bottom, frame.top]);
  const places = stations(periods, frame);
  const bands = themes.flatMap((one, theme): Band[] => {
    if (!periods.some(({ index }) => one.share[index])) return [];
    const slices = places.map(
      (p) => p && { at: p.at, low: y(fromBelow(theme, p.index)), high: y(fromBelow(theme + 1, p.index)) },
    );
    const name = spaced(one.name);
    return [{ theme, name, slices, room: roomInside(slices, textWidth(name, 13, 600) + 8, NAME_HEIGHT - 2) }];
  });
  return { frame, y, bands, outside: bands.filter(({ room }) => !room) };
}

/** On a wide screen, names that fit no band get a margin on the right. */
function fit(app: App, periods: Period[], width: number) {
  const narrow = width < NARROW;
  const top = app.overview.events.length ? FLAGS_HEIGHT : 10;
  const height = narrow ? 300 : Math.max(420, app.overview.themes.length * (NAME_HEIGHT + 1));
  const within = (right: number) =>
    layOut(app, periods, timeFrame(app.state.range, { left: AXIS_WIDTH, right, top, bottom: top + height }));
  const full = within(width);
  if (narrow || !full.outside.length) return full;
  const longest = max(full.outside, ({ name }) => textWidth(name, 12.5, 600)) ?? 0;
  return within(width - Math.min(longest + 36, width * 0.27));
}

let lastFit: { key: string; layout: ReturnType<typeof fit> } | undefined;

/** Picking a theme or a day redraws the chart but moves nothing in it. */
function rememberedFit(app: App, periods: Period[], width: number) {
  const key = JSON.stringify([app.state.range, app.state.scale, width]);
  if (lastFit?.key !== key) lastFit = { key, layout: fit(app, periods, width) };
  return lastFit.layout;
}

function drawBands(app: App, svg: Svg, bands: Band[]): void {
  const shape = area<Slice | null>()
    .defined((slice) => slice !== null)
    .x((slice) => slice?.at ?? 0)
    .y0((slice) => slice?.high ?? 0)
    .y1((slice) => slice?.low ?? 0)
    .curve((bands[0]?.slices.length ?? 0) > MOST_SMOOTHED ? curveLinear : curveMonotoneX)
    .digits(1);
  const group = svg.append("g");
  for (const { theme, slices } of bands) {
    const band = group
      .append("path")
      .attr("class", "band")
      .attr("d", shape(slices))
      .attr("fill", app.colour(theme));
    band.classed("selected", theme === app.state.theme);
  }
  group.select(".selected").raise();
}

function nameInside(app: App, svg: Svg, { theme, name, slices, room }: Band): void {
  if (!room) return;
  const large = roomInside(slices, textWidth(name, 17, 600) + 12, 40);
  const { at, across } = large ?? room;
  label(svg, name, at, across, "band-name middle")
    .attr("font-size", large ? 17 : 13)
    .attr("fill", inkOn(app.colour(theme)))
    .attr("stroke", app.colour(theme));
}

function keyEntry(app: App, svg: Svg, { theme, name }: Band, x: number, y: number, room: number): Group {
  const entry = svg
    .append("g")
    .attr("class", "key")
    .classed("selected", theme === app.state.theme);
  entry
    .on("click", () => app.set({ theme, seed: null }))
    .append("title")
    .text(name);
  rectangle(entry, "", { left: x, right: x + 9, top: y - 4.5, bottom: y + 4.5 }).attr(
    "fill",
    app.colour(theme),
  );
  label(entry, shorten(name, room - 13, 12.5, 600), x + 13, y);
  return entry;
}

function namesBeside(app: App, { svg, width }: Canvas, frame: Frame, bands: Band[]): void {
  const lastSlices = ({ slices }: Band) => slices.filter((slice) => slice !== null).slice(-2);
  const ends = bands.map((band) => mean(lastSlices(band), ({ low, high }) => (low + high) / 2) ?? 0);
  const rows = spread(ends, NAME_HEIGHT, frame.top, frame.bottom);
  // Long leaders merge into one bundle. The names' order and colours then say more without them.
  const led = rows.every((y, i) => Math.abs(y - (ends[i] as number)) < LONGEST_LEADER);
  bands.forEach((band, i) => {
    const [x, y] = [frame.right + 22, rows[i] as number];
    const entry = keyEntry(app, svg, band, x, y, width - x);
    const leader = `M${frame.right + 1},${ends[i]}h4L${x - 6},${y}h4`;
    if (led) entry.append("path").attr("class", "pole").attr("d", leader);
  });
}

/** Returns the height that the names took. */
function namesBelow(app: App, { svg, width }: Canvas, top: number, bands: Band[]): number {
  const [column, rowHeight] = [width / 2, 24];
  bands.forEach((band, i) => {
    keyEntry(app, svg, band, (i % 2) * column, top + (Math.floor(i / 2) + 0.6) * rowHeight, column - 4);
  });
  return Math.ceil(bands.length / 2) * rowHeight + 6;
}

function sliceAt({ slices }: Band, x: number): Slice | undefined {
  const known = slices.filter((slice) => slice !== null);
  return known[bisector((slice: Slice) => slice.at).center(known, x)];
}

function busiestDay({ overview }: App, theme: number, index: number): Day {
  return (overview.periods[index]?.start ?? 0) + (overview.themes[theme]?.busiest[index] ?? 0);
}

function target(app: App, frame: Frame, bands: Band[], x: number, y: number): Target | null {
  const index = periodIndex(app.overview, frame.dayAt(x));
  const period = app.overview.periods[index];
  const at = mean(period ? edges(frame, period) : []) ?? x;
  const under = bands.find((band) => (sliceAt(band, at)?.high ?? 0) >= y) ?? bands.at(-1);
  if (!period || !under) return null;
  const first = Math.max(0, Math.min(bands.indexOf(under) - MOST_TIP_ROWS / 2, bands.length - MOST_TIP_ROWS));
  const { scale } = app.state;
  const rows = bands.slice(first, first + MOST_TIP_ROWS).map(({ theme, name }) => ({
    label: name,
    value: orMissing(app.overview.themes[theme]?.[scale][index], scale === "share" ? percent : compact),
    colour: app.colour(theme),
    stressed: theme === under.theme,
  }));
  const whole = period.completeDays === (app.overview.step === "week" ? 7 : 1);
  const notes = [...(whole ? [] : [`Days with data: ${period.completeDays}.`]), ...breakNotes(app, period)];
  return {
    at: { x: at },
    tip: { heading: spanText(period), rows: period.completeDays ? rows : [], notes },
    choose: () => app.set(app.moveTo(busiestDay(app, under.theme, index), under.theme)),
  };
}

function table({ overview, state }: App, periods: Period[]): Table {
  return [
    ["start", "end", "complete_days", ...overview.themes.map(({ name }) => name)],
    ...periods.map(({ start, end, completeDays, index }) => [
      ...[isoDate(start), isoDate(end), completeDays],
      ...overview.themes.map((theme) => theme[state.scale][index] ?? null),
    ]),
  ];
}

function draw(app: App, canvas: Canvas): Drawn {
  const { svg, width } = canvas;
  const periods = shownPeriods(app);
  const { frame, y, bands, outside } = rememberedFit(app, periods, width);
  const [topBand] = bands;
  if (!topBand) return { empty: "No views are stored for these dates." };
  const share = app.state.scale === "share";
  drawValueAxis(svg, frame, share ? [0, 0.25, 0.5, 0.75, 1] : y.ticks(5), y, share ? wholePercent : compact);
  drawGaps(app, svg, frame);
  drawBands(app, svg, bands);
  drawTimeAxis(svg, frame);
  drawBreaks(app, svg, frame);
  drawSelectedDay(svg, frame, app.state.day);
  trackPointer(svg, frame, (atX, atY) => target(app, frame, bands, atX, atY));
  drawEvents(
    app,
    svg,
    frame,
    app.overview.events,
    ({ day }) => sliceAt(topBand, frame.x(day))?.low ?? frame.top,
  );
  for (const band of bands) nameInside(app, svg, band);
  let height = frame.bottom + AXIS_HEIGHT + breaksHeight(app, app.overview);
  if (width < NARROW) height += namesBelow(app, canvas, height, outside);
  else namesBeside(app, canvas, frame, outside);
  return { height, table: () => table(app, periods) };
}

function move(app: App, right: number, down: number): void {
  const { themes, periods } = app.overview;
  const theme = Math.max(0, Math.min(themes.length - 1, app.state.theme + down));
  const index = Math.max(0, Math.min(periods.length - 1, periodIndex(app.overview, app.state.day) + right));
  app.nudge(app.moveTo(right ? busiestDay(app, theme, index) : app.state.day, theme));
}

export function overviewView(app: App): void {
  const { step } = app.overview;
  const panel = new Panel(app, byId("overview"), {
    depends: ({ theme, day, range, scale }) => [theme, day, range, scale],
    heading: () => ({
      title: "Attention by theme",
      subtitle: `${app.state.scale === "share" ? "Share of article views" : "Daily article views"} by ${step}, ${spanText(app.state.range)}`,
    }),
    controls: [choice(app, "scale", "Scale", { share: "Share", views: "Views" })],
    hint: "Pick a band or a name. Drag the handles to narrow the dates.",
    keys: {
      help: `Left and right change the ${step}, up and down the theme.`,
      move: (...by) => move(app, ...by),
    },
    load: () => null,
    draw: (canvas) => draw(app, canvas),
  });
  if (lengthOf(app.overview) > 1) rangeBrush(app, panel.footer);
}

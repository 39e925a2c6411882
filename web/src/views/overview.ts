/** Every theme's share of each week, as a streamgraph. */
import { area, bisector, curveLinear, curveMonotoneX, max, mean, scaleLinear } from "d3";
import type { Day, Story } from "../api";
import type { App } from "../app";
import { isoDate, lengthOf, spanText } from "../calendar";
import {
  breakNotes,
  breaksHeight,
  drawBreaks,
  drawGaps,
  gapEdges,
  markDay,
  timeNotes,
} from "../chart/annotations";
import { roomInside, type Slice } from "../chart/bands";
import { drawStories, FLAGS_HEIGHT } from "../chart/flags";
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
import { busiestDay, type Period, periodsOf, stepOf } from "../periods";
import { choice } from "../ui/controls";
import { byId, type Group, type Svg } from "../ui/dom";
import type { Table } from "../ui/download";
import { type Canvas, type Drawn, Panel } from "../ui/panel";
import { rangePicker } from "./range";

const NAME_HEIGHT = 15;
const LONGEST_LEADER = 70;
/** With more periods than this, curves cannot be told from straight lines, which are quicker to draw. */
const MOST_SMOOTHED = 300;
const MOST_TIP_ROWS = 14;

interface Band {
  theme: number;
  name: string;
  slices: (Slice | null)[];
  /** Where the name fits inside the band. */
  room: ReturnType<typeof roomInside>;
}

const periodIndex = (periods: Period[], day: Day) => bisector(({ end }: Period) => end).left(periods, day);

/** Each period stands at its middle; the first and last of a run also reach out to their edges. */
function anchorPoints(periods: Period[], frame: Frame): ({ at: number; index: number } | null)[] {
  return periods.flatMap((period, i) => {
    if (!period.completeDays) return [null];
    const [left, right] = edges(frame, period);
    const [opens, closes] = [!periods[i - 1]?.completeDays, !periods[i + 1]?.completeDays];
    const places = [...(opens ? [left] : []), (left + right) / 2, ...(closes ? [right] : [])];
    return places.map((at): { at: number; index: number } | null => ({ at, index: i }));
  });
}

/** Stacks the themes in the theme file's order, from the top down. Gives each one's top, and then the floor. */
function stackOf(values: (number | null)[]): number[] {
  const tops = [0];
  for (const value of values.toReversed()) tops.unshift((tops[0] as number) + (value ?? 0));
  return tops;
}

function layOut(app: App, periods: Period[], frame: Frame) {
  const { themes } = app.overview;
  const { scale } = app.state;
  const tops = periods.map((period) => stackOf(period[scale]));
  const highest = scale === "share" ? 1 : max(tops, ([top]) => top) || 1;
  const y = scaleLinear([0, highest], [frame.bottom, frame.top]);
  const heights = tops.map((own) => own.map((top) => y(top)));
  const heightOf = (theme: number, index: number) => heights[index]?.[theme] as number;
  const places = anchorPoints(periods, frame);
  const gaps = gapEdges(app, frame);
  const bands = themes.flatMap((one, theme): Band[] => {
    if (!periods.some(({ share }) => share[theme])) return [];
    const slices = places.map(
      (p) => p && { at: p.at, low: heightOf(theme, p.index), high: heightOf(theme + 1, p.index) },
    );
    const name = spaced(one.name);
    // The stories' dots reach into the top band.
    const thickness = NAME_HEIGHT + (theme ? -2 : 6);
    return [{ theme, name, slices, room: roomInside(slices, textWidth(name, 13, 600) + 8, thickness, gaps) }];
  });
  return { frame, y, bands, outside: bands.filter(({ room }) => !room) };
}

/** On a wide screen, names that fit no band get a margin on the right. */
function fit(app: App, periods: Period[], width: number) {
  const narrow = width < NARROW;
  const top = FLAGS_HEIGHT;
  const height = narrow ? 300 : Math.max(420, app.overview.themes.length * (NAME_HEIGHT + 1));
  const within = (right: number) =>
    layOut(app, periods, timeFrame(app.state.range, { left: AXIS_WIDTH, right, top, bottom: top + height }));
  let [layout, margin] = [within(width), 0];
  // A margin narrows the bands, which can push out a longer name.
  while (!narrow && layout.outside.length) {
    const longest = max(layout.outside, ({ name }) => textWidth(name, 12.5, 600)) ?? 0;
    const needed = Math.min(longest + 36, width * 0.27);
    if (needed <= margin) break;
    [layout, margin] = [within(width - needed), needed];
  }
  return layout;
}

function outline({ slices }: Band): string | null {
  return area<Slice | null>()
    .defined((slice) => slice !== null)
    .x((slice) => slice?.at ?? 0)
    .y0((slice) => slice?.high ?? 0)
    .y1((slice) => slice?.low ?? 0)
    .curve(slices.length > MOST_SMOOTHED ? curveLinear : curveMonotoneX)
    .digits(1)(slices);
}

function nameInside(app: App, svg: Svg, frame: Frame, { theme, name, slices, room }: Band): void {
  if (!room) return;
  const large = roomInside(slices, textWidth(name, 17, 600) + 12, 40, gapEdges(app, frame));
  const { at, across } = large ?? room;
  label(svg, name, at, across, "band-name middle")
    .attr("font-size", large ? 17 : 13)
    .attr("fill", inkOn(app.colour(theme)))
    .attr("stroke", app.colour(theme));
}

function keyEntry(app: App, svg: Svg, { theme, name }: Band, x: number, y: number, room: number): Group {
  const entry = svg.append("g").attr("class", "key").attr("data-theme", theme);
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

const valueText = ({ state }: App, period: Period, theme: number) =>
  orMissing(period[state.scale][theme], state.scale === "share" ? percent : compact);

function target(
  app: App,
  frame: Frame,
  periods: Period[],
  bands: Band[],
  x: number,
  y: number,
): Target | null {
  const period = periods[periodIndex(periods, frame.dayAt(x))];
  const at = mean(period ? edges(frame, period) : []) ?? x;
  const under = bands.find((band) => (sliceAt(band, at)?.high ?? 0) >= y) ?? bands.at(-1);
  if (!period || !under) return null;
  const first = Math.max(0, Math.min(bands.indexOf(under) - MOST_TIP_ROWS / 2, bands.length - MOST_TIP_ROWS));
  const rows = bands.slice(first, first + MOST_TIP_ROWS).map(({ theme, name }) => ({
    label: name,
    value: valueText(app, period, theme),
    colour: app.colour(theme),
    stressed: theme === under.theme,
  }));
  const whole = period.completeDays === lengthOf(period);
  const notes = [...(whole ? [] : [`Days with data: ${period.completeDays}.`]), ...breakNotes(app, period)];
  return {
    at: { x: at },
    tip: { heading: spanText(period), rows: period.completeDays ? rows : [], notes },
    choose: () => app.set(app.moveTo(busiestDay(app.overview, under.theme, period), under.theme)),
  };
}

function table({ overview, state }: App, periods: Period[]): Table {
  const [measure, digits] = state.scale === "share" ? ["share_of_article_views", 6] : ["mean_daily_views", 1];
  return [
    ["start", "end", "complete_days", "measure", ...overview.themes.map(({ name }) => name)],
    ...periods.map((period) => [
      ...[isoDate(period.start), isoDate(period.end), period.completeDays, measure],
      ...period[state.scale].map((value) => value && Number(value.toFixed(digits))),
    ]),
  ];
}

function draw(app: App, canvas: Canvas, stories: Story[]): Drawn {
  const { svg, width } = canvas;
  const periods = periodsOf(app.overview, app.state.range);
  const { frame, y, bands, outside } = fit(app, periods, width);
  const [topBand] = bands;
  if (!topBand) return { empty: app.lackOf(frame.span) ?? "No article had views in these dates." };
  const share = app.state.scale === "share";
  drawValueAxis(svg, frame, share ? [0, 0.25, 0.5, 0.75, 1] : y.ticks(5), y, share ? wholePercent : compact);
  const outlines = new Map(bands.map((band) => [band.theme, outline(band)]));
  for (const [theme, path] of outlines) {
    svg.append("path").attr("class", "band").attr("d", path).attr("fill", app.colour(theme));
  }
  // Above the bands, which run on through a week that lacks only some of its days.
  drawGaps(app, svg, frame);
  drawTimeAxis(svg, frame);
  drawBreaks(app, svg, frame);
  trackPointer(svg, frame, (atX, atY) => target(app, frame, periods, bands, atX, atY));
  const yOf = ({ peak }: Story) => sliceAt(topBand, frame.x(peak))?.low ?? frame.top;
  const markStories = drawStories(app, canvas, frame, stories, yOf);
  for (const band of bands) nameInside(app, svg, frame, band);
  let height = frame.bottom + AXIS_HEIGHT + breaksHeight(app, canvas.isSaved ? frame.span : app.overview);
  if (width < NARROW) height += namesBelow(app, canvas, height, outside);
  else namesBeside(app, canvas, frame, outside);

  const mark = (layer: Group) => {
    const { theme, day } = app.state;
    const path = outlines.get(theme);
    if (path) layer.append("path").attr("class", "outline").attr("d", path);
    svg.selectAll(".key.selected").classed("selected", false);
    svg.select(`.key[data-theme="${theme}"]`).classed("selected", true);
    markDay(layer, frame, day);
    markStories();
    const period = periods[periodIndex(periods, day)] as Period;
    return `${app.themeName()}, ${spanText(period)}: ${valueText(app, period, theme)}`;
  };
  return { height, mark, notes: timeNotes(app, frame.span), table: () => table(app, periods) };
}

function move(app: App, right: number, down: number): void {
  const { overview, state } = app;
  const periods = periodsOf(overview, state.range);
  const theme = Math.max(0, Math.min(overview.themes.length - 1, state.theme + down));
  const next = right ? periods[periodIndex(periods, state.day) + right] : undefined;
  app.nudge(app.moveTo(next ? busiestDay(overview, theme, next) : state.day, theme));
}

export function overviewView(app: App): void {
  const panel = new Panel<Story[]>(app, byId("overview"), {
    depends: ({ range, scale }) => [range, scale],
    heading: () => ({
      title: "Attention by theme",
      subtitle: `${app.state.scale === "share" ? "Share of article views" : "Daily article views"} by ${stepOf(app.state.range)}`,
      span: app.state.range,
    }),
    controls: [choice(app, "scale", "Scale", { share: "Share", views: "Views" })],
    hint: "Pick a band or a name.",
    keys: {
      help: "Left and right change the date, up and down the theme.",
      move: (...by) => move(app, ...by),
    },
    load: async () => (await app.stories(app.state.range, null)).stories,
    draw: (canvas, stories) => draw(app, canvas, stories),
  });
  if (lengthOf(app.overview) > 1) rangePicker(app, panel.footer);
}

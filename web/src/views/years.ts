/** One theme's years side by side, in a stream that runs from January down to December. */
import {
  area,
  bisectCenter,
  greatest,
  least,
  max,
  range,
  type ScaleLinear,
  scaleLinear,
  sum,
  tickStep,
} from "d3";
import type { Day, Span } from "../api";
import type { App } from "../app";
import { contains, dayFormat, dayOf, daysOf, isoDate, toDate, within, yearOf, yearSpan } from "../calendar";
import { timeNotes } from "../chart/annotations";
import { type Box, segment } from "../chart/frame";
import { type Target, trackPointer } from "../chart/pointer";
import { label, spread, textWidth } from "../chart/text";
import { pale, strong } from "../colours";
import { compact, count, orMissing } from "../format";
import { choice, PAGE_HELP, pageKeys } from "../ui/controls";
import { byId, type Group, type Svg } from "../ui/dom";
import type { Table } from "../ui/download";
import { type Canvas, type Drawn, Panel } from "../ui/panel";

/** By date, rows are the days of a leap year, so that 1 March is one row in every year. */
const LEAP_YEAR = 2000;
const LEAP_YEAR_START = dayOf(LEAP_YEAR, 0, 1);
/** By weekday, a year shifts by up to this many days, so there are as many more rows at each end. */
const LARGEST_SHIFT = 3;
const SAVED_WIDTH = 560;
/** A day with this many times the views of the one pointed at is a peak. */
const PEAK_RATIO = 1.5;

/** One day of the range. */
interface Cell {
  row: number;
  day: Day;
  views: number | null;
  left: number;
  right: number;
}
interface Layer {
  year: number;
  cells: Cell[];
  /** The middle of its room in the first row, where its name points. */
  head: number;
}
type Scale = ScaleLinear<number, number>;

const weekdayDate = dayFormat("%a %-d %b %Y");
const rowCount = ({ state }: App) => (state.align === "date" ? 366 : 366 + 2 * LARGEST_SHIFT);

/** Each day has one row. By weekday, each year shifts to match the last of the range. */
function rowOf({ state }: App, day: Day): number {
  const date = toDate(day);
  if (state.align === "date")
    return dayOf(LEAP_YEAR, date.getUTCMonth(), date.getUTCDate()) - LEAP_YEAR_START;
  const [first, anchor] = [date.getUTCFullYear(), yearOf(state.range.end)].map((year) =>
    dayOf(year, 0, 1),
  ) as [Day, Day];
  return day - anchor - 7 * Math.round((first - anchor) / 7) + LARGEST_SHIFT;
}

/** A row without data is left unpainted but keeps the nearest day's room, so the other years do not jump. */
function thicknesses(cells: Cell[], rows: number[]): number[] {
  const known = cells.filter(({ views }) => views !== null);
  const knownRows = known.map(({ row }) => row);
  return rows.map((row) => known[bisectCenter(knownRows, row)]?.views ?? 0);
}

function layOut(app: App, box: Box) {
  const span = app.state.range;
  const rows = range(rowCount(app));
  const cellOf = (day: Day) => ({
    row: rowOf(app, day),
    day,
    views: app.valueOn(app.theme.views, day),
    left: 0,
    right: 0,
  });
  const layers = range(yearOf(span.start), yearOf(span.end) + 1)
    .map(
      (year): Layer => ({ year, head: 0, cells: daysOf(within(yearSpan(year), span) as Span).map(cellOf) }),
    )
    .filter(({ cells }) => cells.some(({ views }) => views !== null));
  const widths = layers.map(({ cells }) => thicknesses(cells, rows));
  const totals = rows.map((row) => sum(widths, (layer) => layer[row]));
  const perView = (box.right - box.left) / (max(totals) || 1);
  let lefts = totals.map((total) => (box.left + box.right - total * perView) / 2);
  layers.forEach((layer, index) => {
    const rights = lefts.map((left, row) => left + (widths[index]?.[row] as number) * perView);
    for (const cell of layer.cells) Object.assign(cell, { left: lefts[cell.row], right: rights[cell.row] });
    layer.head = ((lefts[0] as number) + (rights[0] as number)) / 2;
    lefts = rights;
  });
  return { layers: max(totals) ? layers : [], perView };
}

/** A year without 29 February lacks no data, so its band runs straight past that row. */
function outline({ cells }: Layer, y: Scale): string | null {
  const points: Cell[] = [];
  cells.forEach((cell, i) => {
    if (cells[i - 1]?.views == null) points.push({ ...cell, row: cell.row - 0.5 });
    points.push(cell);
    if (cells[i + 1]?.views == null) points.push({ ...cell, row: cell.row + 0.5 });
  });
  return area<Cell>()
    .defined(({ views }) => views !== null)
    .y(({ row }) => y(row))
    .x0(({ left }) => left)
    .x1(({ right }) => right)
    .digits(1)(points);
}

function drawMonths(app: App, svg: Svg, box: Box, y: Scale): void {
  const axis = svg.append("g").attr("class", "axis");
  for (const month of range(12)) {
    const first = dayOf(yearOf(app.state.range.end), month, 1);
    const top = y(rowOf(app, first) - 0.5);
    segment(axis, "grid", 0, top, box.right, top);
    label(axis, dayFormat("%b")(first), 0, top + 10);
  }
}

function nameYears(svg: Svg, layers: Layer[], box: Box): void {
  const short = layers.length * 31 > box.right - box.left;
  const name = (year: number) => (short ? `’${String(year).slice(2)}` : String(year));
  const gap = Math.min(textWidth(name(LEAP_YEAR), 12.5, 600) + 5, (box.right - 10) / layers.length);
  const heads = layers.map(({ head }) => head);
  const places = spread(heads, gap, gap / 2, box.right - gap / 2);
  layers.forEach(({ year, head }, i) => {
    const key = svg.append("g").attr("class", "key").attr("data-year", year);
    label(key, name(year), places[i] as number, 8, "middle");
    key
      .append("path")
      .attr("class", "pole")
      .attr("d", `M${places[i]},17v3L${head},${box.top - 5}v4`);
  });
}

function drawScale(svg: Svg, box: Box, perView: number): void {
  const views = tickStep(0, 50 / perView, 1);
  const [y, right] = [box.bottom + 16, box.left + views * perView];
  svg
    .append("path")
    .attr("class", "pole")
    .attr("d", `M${box.left},${y - 3}v6m0,-3H${right}m0,-3v6`);
  label(svg.append("g").attr("class", "axis"), `${compact(views)} views a day`, right + 6, y);
}

/** Of the days in a row, the one under the pointer or else the nearest, unless a peak lies within `reach` rows. */
function cellNear(layers: Layer[], row: number, x: number, reach: number): Cell | undefined {
  const near = layers.flatMap(({ cells }) => cells.filter((cell) => Math.abs(cell.row - row) <= reach));
  const distance = ({ left, right }: Cell) => Math.max(left - x, x - right);
  const under = least(
    near.filter((cell) => cell.row === row),
    distance,
  );
  if (!under) return undefined;
  const meant = near.filter((cell) => distance(cell) <= 0 || yearOf(cell.day) === yearOf(under.day));
  const peak = greatest(meant, ({ views }) => views ?? 0) ?? under;
  return (peak.views ?? 0) > PEAK_RATIO * (under.views ?? Infinity) ? peak : under;
}

function target(app: App, layers: Layer[], under: Cell, y: number): Target {
  const cells = layers.flatMap((layer) => layer.cells.filter(({ row }) => row === under.row));
  const rows = cells.map((cell) => ({
    label: weekdayDate(cell.day),
    value: orMissing(cell.views, count),
    stressed: cell === under,
  }));
  return { at: { y }, tip: { heading: "Views", rows }, choose: () => app.set(app.moveTo(under.day)) };
}

function table(app: App, layers: Layer[]): Table {
  const rows = layers.flatMap(({ year, cells }) =>
    cells.map(({ row, day, views }) => [isoDate(day), app.theme.name, views, year, row + 1, app.state.align]),
  );
  return [["date", "theme", "views", "year", "row", "aligned_by"], ...rows];
}

function draw(app: App, { svg, width, isSaved }: Canvas): Drawn {
  const rows = rowCount(app);
  const height = isSaved ? 2 * rows : Math.max(480, Math.min(2 * rows, innerHeight - 150));
  const box = { left: 30, right: width, top: 36, bottom: 36 + height };
  const { layers, perView } = layOut(app, box);
  if (!layers.length)
    return { empty: app.lackOf(app.state.range) ?? "This theme has no views in these dates." };
  const y = scaleLinear([-0.5, rows - 0.5], [box.top, box.bottom]);
  drawMonths(app, svg, box, y);
  for (const layer of layers) {
    const fill = pale(app.colour(), (layer.year % 2 ? 0 : 1) * (isSaved ? 2 : 1));
    svg.append("path").attr("class", "year").attr("d", outline(layer, y)).attr("fill", fill);
  }
  nameYears(svg, layers, box);
  drawScale(svg, box, perView);
  trackPointer(svg, box, (atX, atY, reach) => {
    const row = Math.max(0, Math.min(rows - 1, Math.round(y.invert(atY))));
    const cell = cellNear(layers, row, atX, reach / (y(1) - y(0)));
    return cell ? target(app, layers, cell, y(cell.row)) : null;
  });

  const mark = (marks: Group) => {
    const { day } = app.state;
    const layer = layers.find(({ year }) => year === yearOf(day));
    const cell = layer?.cells.find((one) => one.day === day);
    svg.selectAll(".key.selected").classed("selected", false);
    svg.select(`.key[data-year="${yearOf(day)}"]`).classed("selected", true);
    if (layer && cell) {
      marks.append("path").attr("d", outline(layer, y)).attr("fill", strong(app.colour()));
      const dot = marks.append("circle").attr("class", "dot ink").attr("r", 4);
      dot.attr("cx", (cell.left + cell.right) / 2).attr("cy", y(cell.row));
    }
    return `${weekdayDate(day)}: ${orMissing(cell?.views, (views) => `${count(views)} views`)}`;
  };
  return {
    height: box.bottom + 28,
    mark,
    notes: timeNotes(app, app.state.range),
    table: () => table(app, layers),
  };
}

/** Moves along a year, or across to the same row of another. Where the range has no such day, it stays. */
function move(app: App, right: number, down: number): void {
  const { day, range } = app.state;
  const row = rowOf(app, day);
  const across = () =>
    least(daysOf(yearSpan(yearOf(day) + right)), (one) => Math.abs(rowOf(app, one) - row)) as Day;
  const next = right ? across() : day + down;
  if (contains(range, next)) app.nudge(app.moveTo(next));
}

export function yearsView(app: App): void {
  new Panel(app, byId("years"), {
    depends: ({ theme, range, align }) => [theme, range, align],
    heading: () => ({
      title: "Year over year",
      subject: app.themeName(),
      subtitle: `Daily views as width, by ${app.state.align}`,
      span: app.state.range,
    }),
    controls: [choice(app, "align", "Align years by", { date: "Date", weekday: "Weekday" })],
    hint: "Pick a day.",
    savedWidth: SAVED_WIDTH,
    keys: {
      help: `Up and down change the day, left and right the year. ${PAGE_HELP}`,
      move: (...by) => move(app, ...by),
      page: pageKeys(app),
    },
    load: () => null,
    draw: (canvas) => draw(app, canvas),
  });
}

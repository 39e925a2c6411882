/** View 2: one theme's years side by side in a stream that runs from January down to December. */
import { area, bisectCenter, max, mean, range, scaleLinear, sum, tickStep } from "d3";
import { api, type Day, type ThemeSeries } from "../api";
import type { App } from "../app";
import { contains, dayFormat, isoDate, toDate, toDay, yearOf } from "../calendar";
import { type Box, segment } from "../chart/frame";
import { type Target, trackPointer } from "../chart/pointer";
import { label, spread, textWidth } from "../chart/text";
import { pale, strong } from "../colours";
import { compact, count, orMissing, spaced } from "../format";
import { choice } from "../ui/controls";
import { byId, type Svg } from "../ui/dom";
import type { Table } from "../ui/download";
import { type Canvas, type Drawn, Panel } from "../ui/panel";

/** By date, rows are the days of a leap year, so that 1 March is one row in every year. */
const LEAP_YEAR = 2000;
const ROWS = range(366);
const dayOf = (year: number, month: number, date: number) => toDay(new Date(Date.UTC(year, month, date)));

interface Cell {
  row: number;
  day: Day | null;
  views: number | null;
  left: number;
  right: number;
}
interface Layer {
  year: number;
  cells: Cell[];
}

/** The day that a year shows in a row. By weekday, years shift up to three days to match `anchor`. */
function dayInRow(app: App, year: number, row: number, anchor: number): Day | null {
  if (app.state.align === "weekday") {
    const weeks = Math.round((dayOf(year, 0, 1) - dayOf(anchor, 0, 1)) / 7);
    return dayOf(anchor, 0, 1) + 7 * weeks + row;
  }
  const date = toDate(dayOf(LEAP_YEAR, 0, 1) + row);
  const day = dayOf(year, date.getUTCMonth(), date.getUTCDate());
  return toDate(day).getUTCMonth() === date.getUTCMonth() ? day : null;
}

/** A day without data is left unpainted but keeps the nearest day's room, so the other years do not jump. */
function thicknesses(cells: Cell[]): number[] {
  const known = cells.filter(({ views }) => views !== null);
  const rows = known.map(({ row }) => row);
  return cells.map(({ row, views }) => views ?? known[bisectCenter(rows, row)]?.views ?? 0);
}

function layOut(app: App, series: ThemeSeries, box: Box) {
  const span = app.state.range;
  const years = range(yearOf(span.start), yearOf(span.end) + 1);
  const layers = years
    .map((year): Layer => {
      const cells = ROWS.map((row) => {
        const day = dayInRow(app, year, row, yearOf(span.end));
        const views = day !== null && contains(span, day) ? app.valueOn(series.views, day) : null;
        return { row, day, views, left: 0, right: 0 };
      });
      return { year, cells };
    })
    .filter(({ year, cells }) => cells.some(({ day, views }) => views && yearOf(day as Day) === year));
  const widths = layers.map(({ cells }) => thicknesses(cells));
  const totals = ROWS.map((row) => sum(widths, (layer) => layer[row]));
  const perView = (box.right - box.left) / (max(totals) || 1);
  for (const row of ROWS) {
    let edge = (box.left + box.right - (totals[row] as number) * perView) / 2;
    layers.forEach(({ cells }, i) => {
      const left = edge;
      edge += (widths[i]?.[row] ?? 0) * perView;
      Object.assign(cells[row] as Cell, { left, right: edge });
    });
  }
  return { layers, perView };
}

function layerColour(app: App, year: number): string {
  return year === yearOf(app.state.day) ? strong(app.colour()) : pale(app.colour(), year % 2 ? 0 : 1);
}

function drawLayers(app: App, svg: Svg, layers: Layer[], y: (row: number) => number): void {
  const shape = area<Cell>()
    .defined(({ views }) => views !== null)
    .y(({ row }) => y(row))
    .x0(({ left }) => left)
    .x1(({ right }) => right)
    .digits(1);
  for (const { year, cells } of layers) {
    // A year without 29 February lacks no data, so its band runs straight past that row.
    const days = cells.filter(({ day }) => day !== null);
    const halves = days.flatMap((cell, i) => [
      days[i - 1]?.views == null ? [{ ...cell, row: cell.row - 0.5 }] : [],
      [cell],
      days[i + 1]?.views == null ? [{ ...cell, row: cell.row + 0.5 }] : [],
    ]);
    svg
      .append("path")
      .attr("class", "year")
      .attr("d", shape(halves.flat()))
      .attr("fill", layerColour(app, year));
  }
}

function drawMonths(app: App, svg: Svg, box: Box, y: (row: number) => number): void {
  const axis = svg.append("g").attr("class", "axis");
  const year = app.state.align === "date" ? LEAP_YEAR : yearOf(app.state.range.end);
  for (const month of range(12)) {
    const first = dayOf(year, month, 1);
    const top = y(first - dayOf(year, 0, 1) - 0.5);
    segment(axis, "grid", 0, top, box.right, top);
    label(axis, dayFormat("%b")(first), 0, top + 10);
  }
}

function nameYears(app: App, svg: Svg, layers: Layer[], box: Box): void {
  const short = layers.length * 31 > box.right - box.left;
  const name = (year: number) => (short ? `’${String(year).slice(2)}` : String(year));
  const middles = layers.map(
    ({ cells }) => mean(cells.slice(0, 1), ({ left, right }) => (left + right) / 2) ?? 0,
  );
  const gap = Math.min(textWidth(name(LEAP_YEAR), 12.5, 600) + 5, (box.right - 10) / layers.length);
  const places = spread(middles, gap, gap / 2, box.right - gap / 2);
  layers.forEach(({ year }, i) => {
    const key = svg
      .append("g")
      .attr("class", "key")
      .classed("selected", year === yearOf(app.state.day));
    label(key, name(year), places[i] as number, 8, "middle");
    key
      .append("path")
      .attr("class", "pole")
      .attr("d", `M${places[i]},17v3L${middles[i]},${box.top - 5}v4`);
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

function selectedCell({ state }: App, layers: Layer[]): Cell | undefined {
  const inYear = layers.filter(({ year }) => year === yearOf(state.day));
  return [...inYear, ...layers].flatMap(({ cells }) => cells).find(({ day }) => day === state.day);
}

function target(app: App, layers: Layer[], row: number, x: number, y: number): Target | null {
  const cells = layers
    .map(({ year, cells }) => ({ year, ...(cells[row] as Cell) }))
    .filter(({ day }) => day !== null);
  const under = cells.find(({ right }) => right >= x) ?? cells.at(-1);
  if (under?.day == null) return null;
  const { day } = under;
  const rows = cells.map((cell) => ({
    label: dayFormat("%a %-d %b %Y")(cell.day as Day),
    value: orMissing(cell.views, count),
    stressed: cell === under,
  }));
  return { at: { y }, tip: { heading: "Views", rows }, choose: () => app.set(app.moveTo(day)) };
}

function table(layers: Layer[]): Table {
  const rows = layers.flatMap(({ year, cells }) =>
    cells.flatMap(({ row, day, views }) => (day === null ? [] : [[year, row + 1, isoDate(day), views]])),
  );
  return [["year", "row", "date", "views"], ...rows];
}

function draw(app: App, { svg, width }: Canvas, series: ThemeSeries): Drawn {
  const height = Math.max(480, Math.min(2 * ROWS.length, innerHeight - 150));
  const box = { left: 30, right: width, top: 36, bottom: 36 + height };
  const { layers, perView } = layOut(app, series, box);
  if (!layers.length) return { empty: "This theme has no views in these dates." };
  const y = scaleLinear([-0.5, ROWS.length - 0.5], [box.top, box.bottom]);
  drawMonths(app, svg, box, y);
  drawLayers(app, svg, layers, y);
  nameYears(app, svg, layers, box);
  drawScale(svg, box, perView);
  const cell = selectedCell(app, layers);
  if (cell) {
    const dot = svg.append("circle").attr("class", "dot ink screen-only").attr("r", 4);
    dot.attr("cx", (cell.left + cell.right) / 2).attr("cy", y(cell.row));
  }
  trackPointer(svg, box, (atX, atY) => {
    const row = Math.max(0, Math.min(ROWS.length - 1, Math.round(y.invert(atY))));
    return target(app, layers, row, atX, y(row));
  });
  return { height: box.bottom + 28, table: () => table(layers) };
}

function sameDayInYear({ state }: App, years: number): Day {
  const date = toDate(state.day);
  const same = dayOf(date.getUTCFullYear() + years, date.getUTCMonth(), date.getUTCDate());
  return state.align === "date" ? same : state.day + 7 * Math.round((same - state.day) / 7);
}

export function yearsView(app: App): void {
  new Panel(app, byId("years"), {
    depends: ({ theme, day, range, align }) => [theme, day, range, align],
    heading: () => ({
      title: "Year over year",
      subject: spaced(app.theme.name),
      subtitle: "Width shows daily views",
    }),
    controls: [choice(app, "align", "Align years by", { date: "Date", weekday: "Weekday" })],
    hint: "Pick a day.",
    keys: {
      help: "Up and down change the day, left and right the year.",
      move: (right, down) => app.nudge(app.moveTo(sameDayInYear(app, right) + down)),
    },
    load: () => api.series(app.state.theme),
    draw: (canvas, series) => draw(app, canvas, series),
  });
}

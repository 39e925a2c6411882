/** The dialog that shows one article's views, or compares several. */
import { least, max, min, scaleLinear, scaleLog } from "d3";
import type { Day, Page } from "../api";
import type { App } from "../app";
import { contains, daysOf, isoDate, longDate, within } from "../calendar";
import {
  breakNotes,
  breaksHeight,
  drawBlank,
  drawBreaks,
  drawGaps,
  markDay,
  timeNotes,
} from "../chart/annotations";
import {
  AXIS_HEIGHT,
  AXIS_WIDTH,
  drawTimeAxis,
  drawValueAxis,
  type Frame,
  NARROW,
  timeFrame,
} from "../chart/frame";
import { drawKey } from "../chart/key";
import { dragToZoom, type Target, trackPointer } from "../chart/pointer";
import { seriesPen } from "../chart/series";
import { lineColour } from "../colours";
import { compact, spaced } from "../format";
import { MOST_COMPARED, zoomedSpan } from "../state";
import { choice, dayKeys, ZOOM_HINT, zoomButtons } from "../ui/controls";
import { stateDialog } from "../ui/dialog";
import { byId, type Group, h, keepingFocus, type Svg } from "../ui/dom";
import type { Table } from "../ui/download";
import { showNotice } from "../ui/notice";
import { type Canvas, type Drawn, Panel } from "../ui/panel";
import { cluesSection } from "./clues";
import { absentPageCard, pageCard, viewsText } from "./page-card";
import { SearchBox } from "./search";

const SPIKES_APART = 8;
const LOWEST_SPIKE = 6;

/** The articles asked for: those that were found, and the ids of the others. */
interface Found {
  pages: Page[];
  absent: number[];
}

async function load(app: App): Promise<Found> {
  const ids = app.state.pages;
  const pages = await Promise.all(ids.map((id) => app.page(id)));
  return { pages: pages.filter((page) => page !== null), absent: ids.filter((_, index) => !pages[index]) };
}

/** Rings the highest spikes of the dates shown, as far as they stand apart. Returns their days. */
function drawSpikes(
  app: App,
  svg: Svg,
  frame: Frame,
  { spikes, views }: Page,
  y: (views: number) => number,
): Day[] {
  const ringed: Day[] = [];
  for (const day of spikes.filter((one) => contains(frame.span, one))) {
    const [x, top] = [frame.x(day), y(app.valueOn(views, day) ?? 0)];
    const isApart = ringed.every((other) => Math.abs(frame.x(other) - x) > SPIKES_APART);
    if (!isApart || frame.bottom - top < LOWEST_SPIKE) continue;
    ringed.push(day);
    svg.append("circle").attr("class", "spike screen-only").attr("cx", x).attr("cy", top).attr("r", 3.5);
  }
  return ringed;
}

function valueScale(app: App, frame: Frame, values: number[]) {
  const range = [frame.bottom, frame.top];
  const highest = max(values) || 1;
  if (app.state.axis === "linear") {
    const y = scaleLinear([0, highest], range);
    return { y, ticks: y.ticks(5).filter(Number.isInteger) };
  }
  const y = scaleLog([min(values.filter(Boolean)) ?? 1, highest + 1], range).nice();
  return { y, ticks: y.ticks().filter((tick) => Number.isInteger(Math.log10(tick))) };
}

function target(app: App, frame: Frame, pages: Page[], day: Day): Target {
  const rows = pages.map((page, index) => ({
    label: spaced(page.title),
    value: viewsText(app, page, day),
    colour: lineColour(index),
  }));
  return {
    at: { x: frame.x(day) },
    tip: { heading: longDate(day), rows, notes: breakNotes(app, { start: day, end: day }) },
    choose: () => app.set(app.moveTo(day)),
  };
}

function table(app: App, pages: Page[]): Table {
  const row = (day: Day) => [
    isoDate(day),
    "views_with_redirects",
    ...pages.map(({ views }) => app.valueOn(views, day)),
  ];
  return [["date", "measure", ...pages.map(({ title }) => title)], ...daysOf(zoomedSpan(app.state)).map(row)];
}

function draw(app: App, canvas: Canvas, pages: Page[]): Drawn {
  const { svg, width } = canvas;
  if (!pages.length) return { empty: "There are no views to draw." };
  const span = zoomedSpan(app.state);
  const lack = app.lackOf(span);
  if (lack) return { empty: lack };
  const names = pages.map(({ title }, index) => ({ name: spaced(title), colour: lineColour(index) }));
  const top = pages.length > 1 ? drawKey(canvas, names, 3) : 10;
  const frame = timeFrame(span, {
    left: AXIS_WIDTH,
    right: width,
    top,
    bottom: top + (width < NARROW ? 200 : 240),
  });
  const values = pages.flatMap(({ views }) => daysOf(span).map((day) => app.valueOn(views, day) ?? 0));
  const { y, ticks } = valueScale(app, frame, values);
  const pen = seriesPen(app, svg, frame, y);
  drawGaps(app, svg, frame);
  drawValueAxis(svg, frame, ticks, y, compact);
  const created = min(pages, (page) => page.created ?? span.start) as Day;
  const before = created > span.start && within({ start: span.start, end: created - 1 }, span);
  if (before) drawBlank(svg, frame, before, "track", "Not yet created");
  pages.forEach(({ views }, index) => {
    if (pages.length === 1) pen.fill(views).attr("fill", lineColour(index));
    pen.line(views, "").attr("stroke", lineColour(index));
  });
  drawTimeAxis(svg, frame);
  drawBreaks(app, svg, frame);
  const columns = pages.map(({ views }) => views);
  const [only] = pages.length === 1 ? pages : [];
  const spikes = only ? drawSpikes(app, svg, frame, only, y) : [];
  const layer = trackPointer(svg, frame, (atX, atY, reach) => {
    const distance = (day: Day) =>
      Math.hypot(frame.x(day) - atX, y(app.valueOn(only?.views ?? [], day) ?? 0) - atY);
    const spike = least(
      spikes.filter((day) => distance(day) <= reach + SPIKES_APART),
      distance,
    );
    return target(app, frame, pages, spike ?? pen.dayNear(columns, atX, atY, reach));
  });
  dragToZoom(layer, frame, (zoom) => app.set({ zoom }));
  const mark = (marks: Group) => {
    markDay(marks, frame, app.state.day);
    for (const [index, { views }] of pages.entries()) pen.dot(marks, views, app.state.day, lineColour(index));
    return undefined;
  };
  const height = frame.bottom + AXIS_HEIGHT + breaksHeight(app, span);
  return { height, mark, notes: timeNotes(app, span), table: () => table(app, pages) };
}

function drawCards(app: App, cards: HTMLElement, { pages, absent }: Found): void {
  keepingFocus(cards, () =>
    cards.replaceChildren(
      ...absent.map((id) => absentPageCard(app, id)),
      ...pages.map((page, index) => pageCard(app, page, lineColour(index))),
    ),
  );
}

export function pagesView(app: App): void {
  const search = new SearchBox(app, "comparisons", "Compare with another article", ({ id }) => {
    const pages = [...new Set([...app.state.pages, id])];
    if (pages.length <= MOST_COMPARED) app.set({ pages });
    else showNotice(`At most ${MOST_COMPARED} articles can be compared. Remove one first.`);
  });
  const [chart, cards] = [h("section"), h("div", "page-cards")];
  const place = { isOpen: () => app.state.pages.length > 0, close: () => app.set({ pages: [] }) };
  stateDialog(
    app,
    byId("pages") as HTMLDialogElement,
    place,
    search.element,
    chart,
    cluesSection(app),
    cards,
  );
  app.watch(
    ({ pages }) => pages,
    () => cards.replaceChildren(),
  );
  new Panel<Found>(app, chart, {
    depends: (state) => state.pages.length && [state.pages, state.axis, zoomedSpan(state)],
    heading: (found) => ({
      title:
        (found?.pages.map(({ title }) => title) ?? app.state.pages.map((id) => app.titles.get(id) ?? "…"))
          .map(spaced)
          .join(" · ") || "Article",
      subtitle: `Views per day${app.state.axis === "log" ? " on a log scale" : ""}, redirects included`,
      span: zoomedSpan(app.state),
    }),
    controls: [choice(app, "axis", "Axis", { linear: "Linear", log: "Log" }), zoomButtons(app)],
    hint: `Pick a ringed spike, or any day.${ZOOM_HINT}`,
    keys: dayKeys(app),
    load: () => load(app),
    draw: (canvas, found) => {
      const drawn = draw(app, canvas, found.pages);
      const mark = (marks: Group) => {
        drawCards(app, cards, found);
        return drawn.mark?.(marks);
      };
      return { ...drawn, mark };
    },
  });
}

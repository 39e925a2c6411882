/** The dialog that shows one article's views, or compares several. */
import { max, min, scaleLinear, scaleLog } from "d3";
import { api, type Day, NotFound, type Page } from "../api";
import type { App } from "../app";
import { daysOf, isoDate, longDate, within } from "../calendar";
import {
  breakNotes,
  breaksHeight,
  drawBlank,
  drawBreaks,
  drawGaps,
  gapNotes,
  markDay,
} from "../chart/annotations";
import {
  AXIS_HEIGHT,
  AXIS_WIDTH,
  drawTimeAxis,
  drawValueAxis,
  type Frame,
  NARROW,
  rectangle,
  timeFrame,
} from "../chart/frame";
import { dragToZoom, type Target, trackPointer } from "../chart/pointer";
import { seriesPen } from "../chart/series";
import { label, shorten, textWidth } from "../chart/text";
import { lineColour } from "../colours";
import { compact, spaced } from "../format";
import { MOST_COMPARED, zoomedSpan } from "../state";
import { choice, dayKeys, ZOOM_HINT, zoomButtons } from "../ui/controls";
import { button, byId, type Group, h, keepingFocus } from "../ui/dom";
import type { Table } from "../ui/download";
import { type Canvas, type Drawn, Panel } from "../ui/panel";
import { absentPageCard, pageCard, viewsText } from "./page-card";
import { SearchBox } from "./search";

/** The articles asked for: those that were found, and the ids of the others. */
interface Found {
  pages: Page[];
  absent: number[];
}

async function load(app: App): Promise<Found> {
  const ids = app.state.pages;
  const unlessAbsent = (error: Error) => (error instanceof NotFound ? null : Promise.reject(error));
  const pages = await Promise.all(
    ids.map((id) => (app.holdsPage(id) ? api.page(id).catch(unlessAbsent) : null)),
  );
  return { pages: pages.filter((page) => page !== null), absent: ids.filter((_, index) => !pages[index]) };
}

/** Names the lines above the chart, and returns the height that took. */
function drawKey({ svg, width }: Canvas, pages: Page[]): number {
  let [x, y] = [0, 8];
  pages.forEach(({ title }, index) => {
    const text = shorten(spaced(title), width - 20, 12.5, 600);
    const length = textWidth(text, 12.5, 600) + 18;
    if (x + length > width) [x, y] = [0, y + 18];
    const entry = svg.append("g").attr("class", "key");
    rectangle(entry, "", { left: x, right: x + 14, top: y - 1.5, bottom: y + 1.5 }).attr(
      "fill",
      lineColour(index),
    );
    label(entry, text, x + 18, y);
    x += length + 14;
  });
  return y + 18;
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
  const top = pages.length > 1 ? drawKey(canvas, pages) : 10;
  const frame = timeFrame(span, {
    left: AXIS_WIDTH,
    right: width,
    top,
    bottom: top + (width < NARROW ? 200 : 270),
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
  const layer = trackPointer(svg, frame, (atX, atY) =>
    target(app, frame, pages, pen.dayNear(columns, atX, atY)),
  );
  dragToZoom(layer, frame, (zoom) => app.set({ zoom }));
  const mark = (marks: Group) => {
    markDay(marks, frame, app.state.day);
    for (const [index, { views }] of pages.entries()) pen.dot(marks, views, app.state.day, lineColour(index));
    return undefined;
  };
  const height = frame.bottom + AXIS_HEIGHT + breaksHeight(app, span);
  return { height, mark, notes: gapNotes(app, span), table: () => table(app, pages) };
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
  const dialog = byId("pages") as HTMLDialogElement;
  const close = () => app.state.pages.length && app.set({ pages: [] });
  const search = new SearchBox(app, "comparisons", "Compare with another article", ({ id }) =>
    app.set({ pages: [...new Set([...app.state.pages, id])] }),
  );
  const [chart, cards] = [h("section"), h("div", "page-cards")];
  const closer = Object.assign(button("Close", close), { autofocus: true });
  dialog.append(h("div", {}, h("div", "bar", search.element, closer), chart, cards));
  dialog.onclose = () => dialog.open || close();
  dialog.onmousedown = (event) => event.target === dialog && close();
  app.watch(
    ({ pages }) => pages,
    () => {
      const { length } = app.state.pages;
      search.input.disabled = length >= MOST_COMPARED;
      cards.replaceChildren();
      if (length && !dialog.open) dialog.showModal();
      if (!length) dialog.close();
    },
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
    hint: `Pick a day.${ZOOM_HINT}`,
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

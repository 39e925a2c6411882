/** The dialog that shows one article's views, or compares several. */
import { max, min, scaleLinear, scaleLog } from "d3";
import { api, type Day, type Page, type Span } from "../api";
import type { App } from "../app";
import { daysOf, isoDate, longDate, spanText } from "../calendar";
import { breakNotes, breaksHeight, drawBreaks, drawGaps, drawSelectedDay } from "../chart/annotations";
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
import { compact, count, orMissing, spaced } from "../format";
import { MOST_COMPARED } from "../state";
import { choice, dayKeys, ZOOM_HINT, zoomButtons } from "../ui/controls";
import { button, byId, h, keepingFocus } from "../ui/dom";
import type { Table } from "../ui/download";
import { type Canvas, type Drawn, Panel } from "../ui/panel";
import { absentPageCard, pageCard } from "./page-card";
import { SearchBox } from "./search";

const shownSpan = ({ state, overview }: App): Span =>
  state.pageZoom ?? { start: overview.start, end: overview.end };

function isHeld({ overview }: App, id: number): boolean {
  return overview.heldPages?.includes(id) ?? true;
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
  const rows = pages.map(({ title, views }, index) => ({
    label: spaced(title),
    value: orMissing(app.valueOn(views, day), count),
    colour: lineColour(index),
  }));
  return {
    at: { x: frame.x(day) },
    tip: { heading: longDate(day), rows, notes: breakNotes(app, { start: day, end: day }) },
    choose: () => app.set(app.moveTo(day)),
  };
}

function table(app: App, pages: Page[]): Table {
  const row = (day: Day) => [isoDate(day), ...pages.map(({ views }) => app.valueOn(views, day))];
  return [["date", ...pages.map(({ title }) => title)], ...daysOf(shownSpan(app)).map(row)];
}

function draw(app: App, canvas: Canvas, pages: Page[]): Drawn {
  const { svg, width } = canvas;
  if (!pages.length)
    return { empty: "This copy holds the views of a selection of articles, and this is not one of them." };
  const span = shownSpan(app);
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
  drawSelectedDay(svg, frame, app.state.day);
  pages.forEach(({ views }, index) => {
    if (pages.length === 1) pen.fill(views).attr("fill", lineColour(index));
    pen.line(views, "").attr("stroke", lineColour(index));
    pen.dot(views, app.state.day, lineColour(index));
  });
  drawTimeAxis(svg, frame);
  drawBreaks(app, svg, frame);
  const columns = pages.map(({ views }) => views);
  const layer = trackPointer(svg, frame, (x) => target(app, frame, pages, pen.dayNear(columns, x)));
  dragToZoom(layer, frame, (pageZoom) => app.set({ pageZoom }));
  return { height: frame.bottom + AXIS_HEIGHT + breaksHeight(app, span), table: () => table(app, pages) };
}

function drawCards(app: App, cards: HTMLElement, pages: Page[]): void {
  const absent = app.state.pages.filter((id) => !isHeld(app, id));
  keepingFocus(cards, () =>
    cards.replaceChildren(
      ...pages.map((page, index) => pageCard(app, page, lineColour(index))),
      ...absent.map((id) => absentPageCard(app, id)),
    ),
  );
}

export function pagesView(app: App): void {
  const dialog = byId("pages") as HTMLDialogElement;
  const close = () => app.state.pages.length && app.set({ pages: [], pageZoom: null });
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
  new Panel<Page[]>(app, chart, {
    depends: ({ pages, pageZoom, axis, day }) => pages.length && [pages, pageZoom, axis, day],
    heading: (pages) => ({
      title: pages?.map(({ title }) => spaced(title)).join(" · ") || "Article",
      subtitle: `Views per day, redirects included, ${spanText(shownSpan(app))}`,
    }),
    controls: [choice(app, "axis", "Axis", { linear: "Linear", log: "Log" }), zoomButtons(app, "pageZoom")],
    hint: `Pick a day.${ZOOM_HINT}`,
    keys: dayKeys(app),
    load: () => Promise.all(app.state.pages.filter((id) => isHeld(app, id)).map(api.page)),
    draw: (canvas, pages) => {
      drawCards(app, cards, pages);
      return draw(app, canvas, pages);
    },
  });
}

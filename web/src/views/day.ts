/** The seeds behind one theme's day, each with its leading pages. */
import { max, min, scaleLinear } from "d3";
import { api, type Day, type RankedSeed, type Ranking, type Residuals, type Sum } from "../api";
import type { App } from "../app";
import { contains, isoDate, isoMonth, longDate, shortDate, spanText } from "../calendar";
import { NARROW, rectangle, segment } from "../chart/frame";
import { label, shorten, textWidth, wrap } from "../chart/text";
import { pale, strong } from "../colours";
import { compact, count, signedCompact, spaced, times, verdictOf } from "../format";
import { choice, dateField, outsideData } from "../ui/controls";
import { button, byId, type Group, h, type Svg } from "../ui/dom";
import type { Table } from "../ui/download";
import { oneTabStop } from "../ui/keys";
import { showNotice } from "../ui/notice";
import { type Canvas, type Drawn, Panel } from "../ui/panel";
import { MISMATCH, restName, SeedCard } from "./seed-card";

const HEAD_HEIGHT = 24;
const NOTABLE_MISMATCH = 0.01;

/** A ranking, or the reason why there is none. */
type Answer = { ranking: Ranking | string; summary: string; fell: boolean };

/** Wide rows are one line: seed, bar, leading page. Narrow rows put the last two under the seed. */
interface Columns {
  narrow: boolean;
  width: number;
  rowHeight: number;
  nameWidth: number;
  pageLeft: number;
  x: (value: number) => number;
  write: (value: number) => string;
}

function summary(app: App, series: Residuals): string {
  const [views, excess, ratio] = [app.theme.views, series.excess, series.ratio].map((values) =>
    app.valueOn(values, app.state.day),
  );
  if (views == null) return "No data";
  if (excess == null) return `${count(views)} views`;
  const multiple = ratio == null ? "" : ` (${times(ratio)})`;
  return `${count(views)} views, ${count(Math.abs(excess))} ${excess < 0 ? "below" : "above"} normal${multiple}`;
}

async function loadRanking(app: App, series: Promise<Residuals>): Promise<Ranking | string> {
  const { theme, day, rank } = app.state;
  const lack = app.lackOf({ start: day, end: day }, rank === "excess");
  if (lack) return lack;
  if (rank === "read")
    return (await api.mostRead(theme, isoMonth(day))).days[day] ?? { seeds: [], value: 0, rest: 0 };
  if (app.valueOn((await series).baseline, day) === null) return "This day has no normal level.";
  if (!app.canRankByExcess)
    return "This copy ranks against normal only on the peak days of the largest stories. Most read has every day.";
  return api.aboveNormal(theme, isoDate(day));
}

function columns(app: App, { seeds, rest }: Ranking, width: number): Columns {
  const narrow = width < NARROW;
  const longest = max(seeds, ({ name }) => textWidth(spaced(name), 14, 600)) ?? 0;
  const nameWidth = narrow ? width : Math.min(Math.max(longest, 150) + 20, width * 0.28);
  const pageLeft = narrow ? width * 0.5 : width * 0.72;
  const values = [0, rest, ...seeds.map(({ value }) => value)];
  const x = scaleLinear(
    [min(values) ?? 0, max(values) || 1],
    narrow ? [6, pageLeft - 58] : [nameWidth, pageLeft - 66],
  );
  const write = app.state.rank === "read" ? compact : signedCompact;
  return { narrow, width, rowHeight: narrow ? 44 : 26, nameWidth, pageLeft, x, write };
}

function drawBar(row: Group, { narrow, x }: Columns, from: number, to: number, className = "bar") {
  const [top, bottom] = narrow ? [26, 36] : [5, 21];
  const left = Math.min(x(from), x(to));
  return rectangle(row, className, { left, right: Math.max(x(from), x(to), left + 1), top, bottom });
}

function drawRow(svg: Svg, layout: Columns, index: number, name: string, value: number) {
  const { narrow, width, rowHeight, nameWidth, x, write } = layout;
  const row = svg
    .append("g")
    .attr("class", "seed")
    .attr("transform", `translate(0,${HEAD_HEIGHT + index * rowHeight})`);
  if (index) segment(row, "grid faint", 0, 0, width, 0);
  const main = row.append("g");
  rectangle(main, "hit screen-only", { left: 0, right: width, top: 0, bottom: rowHeight });
  label(main, shorten(name, nameWidth - 14, 14, 600), 6, 13, "name");
  label(main, write(value), x(Math.max(0, value)) + 6, narrow ? 31 : 13, "value");
  return { row, main };
}

function drawSeed(
  app: App,
  svg: Svg,
  layout: Columns,
  card: SeedCard | null,
  seed: RankedSeed,
  index: number,
): void {
  const { row, main } = drawRow(svg, layout, index, spaced(seed.name), seed.value);
  drawBar(main, layout, 0, seed.value).attr("fill", pale(app.colour()));
  const [id, title, , , value, flag] = seed.pages[0] ?? [];
  card?.attach(main, seed);
  if (id === undefined || title === undefined || value === undefined) return;
  // Other pages may have moved the other way, so the leading page's change can be larger than the seed's.
  drawBar(main, layout, 0, Math.abs(value) < Math.abs(seed.value) ? value : seed.value).attr(
    "fill",
    strong(app.colour()),
  );
  const link = row.append<SVGElement>(card ? "a" : "g").attr("data-key", `page ${seed.name}`);
  if (card) app.linkToPage(link.node() as SVGElement, { id, title });
  const mark = flag ? ` (${verdictOf(flag)})` : "";
  const text = shorten(spaced(title), layout.width - layout.pageLeft - 6 - textWidth(mark, 14), 14) + mark;
  if (layout.narrow) label(link, text, layout.width - 6, 31, "end");
  else label(link, text, layout.pageLeft, 13);
}

function drawHead(app: App, svg: Svg, { narrow, width, nameWidth, pageLeft }: Columns): void {
  const head = svg.append("g").attr("class", "axis");
  label(head, "Seed category", 6, 9);
  if (!narrow) label(head, app.state.rank === "read" ? "Views" : "Difference from normal", nameWidth, 9);
  const left = narrow ? width - textWidth("Leading page", 12) - 19 : pageLeft;
  rectangle(head, "", { left, right: left + 9, top: 4.5, bottom: 13.5 }).attr("fill", strong(app.colour()));
  label(head, "Leading page", left + 13, 9);
  segment(head, "grid", 0, HEAD_HEIGHT - 3, width, HEAD_HEIGHT - 3);
}

function table(app: App, ranking: Ranking): Table {
  const measure = app.state.rank === "read" ? "views" : "excess";
  const remainders = (what: string, { rest, mismatch }: Sum) => [
    [`(other ${what})`, rest] as const,
    ...(mismatch ? [["(baselines do not add up)", mismatch] as const] : []),
  ];
  const rows = ranking.seeds.flatMap((seed, index) =>
    [
      ...seed.pages,
      ...remainders("pages", seed).map(([name, part]) => [null, name, null, null, part, null]),
    ].map((page) => [...[index + 1, seed.name, seed.value], ...page]),
  );
  const last = remainders("seeds", ranking).map(([name, part]) => [
    null,
    name,
    part,
    null,
    null,
    null,
    null,
    part,
    null,
  ]);
  return [
    [
      "date",
      "theme",
      "rank",
      "seed",
      `seed_${measure}`,
      "page_id",
      "title",
      "views",
      "weight",
      `weighted_${measure}`,
      "flag",
    ],
    ...[...rows, ...last].map((row) => [isoDate(app.state.day), app.theme.name, ...row]),
  ];
}

/** Says why the bars do not add up to the theme, where that shows. Returns the height that it took. */
function drawMismatch({ svg, width }: Canvas, top: number, { value, mismatch = 0 }: Ranking): number {
  const [seeds, theme] = [value - mismatch, value].map(signedCompact);
  if (seeds === theme || Math.abs(mismatch) < NOTABLE_MISMATCH * Math.abs(value)) return 0;
  const lines = wrap(
    `The seeds add up to ${seeds}, and the theme is at ${theme}. ${MISMATCH}`,
    width - 12,
    13,
    400,
  );
  for (const [index, line] of lines.entries()) label(svg, line, 6, top + 12 + 17 * index, "muted mismatch");
  return 17 * lines.length + 6;
}

function draw(app: App, canvas: Canvas, card: SeedCard | null, { ranking, fell }: Answer): Drawn {
  const { svg, width } = canvas;
  card?.reset();
  if (typeof ranking === "string") return { empty: ranking };
  if (!ranking.seeds.length) {
    const lack = app.state.rank === "read" ? "had views" : `was ${fell ? "below" : "above"} normal`;
    return { empty: `No seed of this theme ${lack} on this day.` };
  }
  const layout = columns(app, ranking, width);
  drawHead(app, svg, layout);
  ranking.seeds.forEach((seed, index) => {
    drawSeed(app, svg, layout, card, seed, index);
  });
  if (ranking.rest) {
    const { row, main } = drawRow(
      svg,
      layout,
      ranking.seeds.length,
      restName("seeds", ranking),
      ranking.rest,
    );
    drawBar(main, layout, 0, ranking.rest);
    row.attr("class", "rest");
  }
  const bottom = HEAD_HEIGHT + (ranking.seeds.length + (ranking.rest ? 1 : 0)) * layout.rowHeight + 2;
  return { height: bottom + drawMismatch(canvas, bottom, ranking), table: () => table(app, ranking) };
}

/** Selects a day, or says why that cannot be done. */
function goTo(app: App, day: Day): void {
  const { overview, state } = app;
  if (contains(state.range, day)) {
    app.set(app.moveTo(day));
  } else if (contains(overview, day)) {
    const widen = button("Show all dates", () => app.set({ ...app.allDates, day, seed: null }));
    showNotice(`${shortDate(day)} is outside the chosen dates: ${spanText(state.range)}.`, widen);
  } else {
    showNotice(outsideData(app, day));
  }
}

function dayPicker(app: App): HTMLElement {
  const step = (by: number) => () => goTo(app, app.state.day + by);
  const field = dateField(
    app,
    "Day",
    () => app.state.day,
    (day) => goTo(app, day),
  );
  return h(
    "div",
    "segmented",
    button("‹", step(-1), "Previous day"),
    field,
    button("›", step(1), "Next day"),
  );
}

export function dayView(app: App): void {
  const card = new SeedCard(app);
  const rank = choice(app, "rank", "Rank by", { read: "Most read", excess: "Above normal" });
  const panel = new Panel<Answer>(app, byId("day"), {
    depends: ({ theme, day, rank }) => [theme, day, rank],
    heading: (answer) => ({
      title: longDate(app.state.day),
      subject: app.themeName(),
      subtitle: answer?.summary ?? "\u00a0",
    }),
    controls: [rank, dayPicker(app)],
    hint: "Pick a row to pin its top pages, or a page to open it.",
    load: async () => {
      const series = api.residuals(app.state.theme);
      const [ranking, loaded] = await Promise.all([loadRanking(app, series), series]);
      return {
        ranking,
        summary: summary(app, loaded),
        fell: (app.valueOn(loaded.excess, app.state.day) ?? 0) < 0,
      };
    },
    draw: (canvas, answer) => {
      if (canvas.isSaved) return draw(app, canvas, null, answer);
      (rank.lastElementChild as Element).textContent = answer.fell ? "Below normal" : "Above normal";
      const drawn = draw(app, canvas, card, answer);
      placeTabStop();
      return drawn;
    },
  });
  const placeTabStop = oneTabStop(panel.body, ".seed [role=button], .seed a", ".seed");
  panel.body.append(card.element);
}

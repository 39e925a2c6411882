/** View 4: the seeds behind one theme's day, each with its leading pages. */
import { max, min, scaleLinear } from "d3";
import { api, type RankedSeed, type Ranking, type ThemeSeries } from "../api";
import type { App } from "../app";
import { contains, isoDate, isoMonth, longDate, parseDate } from "../calendar";
import { NARROW, rectangle, segment } from "../chart/frame";
import { label, shorten, textWidth } from "../chart/text";
import { pale, strong } from "../colours";
import { compact, count, signedCompact, spaced, times } from "../format";
import { choice } from "../ui/controls";
import { button, byId, type Group, h, type Svg } from "../ui/dom";
import type { Table } from "../ui/download";
import { type Canvas, type Drawn, Panel } from "../ui/panel";
import { SeedCard } from "./seed-card";

const HEAD_HEIGHT = 24;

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

function summary(app: App, series: ThemeSeries): string {
  const [views, excess, ratio] = [series.views, series.excess, series.ratio].map((values) =>
    app.valueOn(values, app.state.day),
  );
  if (views == null) return "No data";
  if (excess == null) return `${count(views)} views`;
  const multiple = ratio == null ? "" : ` (${times(ratio)})`;
  return `${count(views)} views, ${count(Math.abs(excess))} ${excess < 0 ? "below" : "above"} normal${multiple}`;
}

async function loadRanking(app: App, series: Promise<ThemeSeries>): Promise<Ranking | string> {
  const { theme, day, rank } = app.state;
  const { gaps } = app.overview;
  if (gaps.some((gap) => contains(gap, day)))
    return "This day is missing or incomplete at the source, so it is left out.";
  if (rank === "read") return (await api.mostRead(theme, isoMonth(day)))[day] ?? { seeds: [], rest: 0 };
  if (app.valueOn((await series).baseline, day) === null)
    return "Too few days are stored around this one to say what is normal.";
  return api.aboveNormal(theme, isoDate(day));
}

function columns(app: App, { seeds, rest }: Ranking, width: number): Columns {
  const narrow = width < NARROW;
  const longest = max(seeds, ({ name }) => textWidth(spaced(name), 14, 600)) ?? 0;
  const nameWidth = narrow ? width : Math.min(Math.max(longest, 110) + 20, width * 0.28);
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
  card: SeedCard,
  seed: RankedSeed,
  index: number,
): void {
  const { row, main } = drawRow(svg, layout, index, spaced(seed.name), seed.value);
  drawBar(main, layout, 0, seed.value).attr("fill", pale(app.colour()));
  const [id, title, , , value] = seed.pages[0] ?? [];
  card.attach(main, seed);
  if (id === undefined || title === undefined || value === undefined) return;
  // Other pages may have moved the other way, so the leader's change can be larger than the seed's.
  drawBar(main, layout, 0, Math.abs(value) < Math.abs(seed.value) ? value : seed.value).attr(
    "fill",
    strong(app.colour()),
  );
  const link = row.append("a").attr("href", app.pageLink(id)).attr("data-key", `page ${seed.name}`);
  link.on("click", (event) => app.followPageLink(event, id));
  const text = shorten(spaced(title), layout.width - layout.pageLeft - 6, 14);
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

function table(app: App, { seeds, rest }: Ranking): Table {
  const measure = app.state.rank === "read" ? "views" : "excess";
  const date = isoDate(app.state.day);
  const rows = seeds.flatMap(({ name, value, pages, rest }, index) => [
    ...pages.map(([id, title, views, weight, part]) => [
      date,
      index + 1,
      name,
      value,
      id,
      title,
      views,
      weight,
      part,
    ]),
    [date, index + 1, name, value, null, "(other pages)", null, null, rest],
  ]);
  return [
    ["date", "rank", "seed", `seed_${measure}`, "page_id", "title", "views", "weight", `weighted_${measure}`],
    ...rows,
    [date, null, "(other seeds)", rest, null, null, null, null, rest],
  ];
}

function draw(app: App, { svg, width }: Canvas, card: SeedCard, ranking: Answer["ranking"]): Drawn {
  card.reset();
  if (typeof ranking === "string") return { empty: ranking };
  if (!ranking.seeds.length) return { empty: "No seed of this theme has anything to rank on this day." };
  const layout = columns(app, ranking, width);
  drawHead(app, svg, layout);
  ranking.seeds.forEach((seed, index) => {
    drawSeed(app, svg, layout, card, seed, index);
  });
  if (ranking.rest) {
    const { row, main } = drawRow(svg, layout, ranking.seeds.length, "All other seeds", ranking.rest);
    drawBar(main, layout, 0, ranking.rest);
    row.attr("class", "rest");
  }
  const rows = ranking.seeds.length + (ranking.rest ? 1 : 0);
  return { height: HEAD_HEIGHT + rows * layout.rowHeight + 2, table: () => table(app, ranking) };
}

function dayPicker(app: App): HTMLElement {
  const { start, end } = app.overview;
  const input = h("input", {
    type: "date",
    ariaLabel: "Day",
    min: isoDate(start),
    max: isoDate(end),
    required: true,
  });
  input.onchange = () => {
    const day = parseDate(input.value);
    if (day !== null && input.validity.valid) app.nudge(app.moveTo(day));
  };
  app.watch(
    ({ day }) => day,
    () => {
      if (parseDate(input.value) !== app.state.day) input.value = isoDate(app.state.day);
    },
  );
  const step = (by: number) => () => app.set(app.moveTo(app.state.day + by));
  return h(
    "div",
    "segmented",
    button("‹", step(-1), "Previous day"),
    input,
    button("›", step(1), "Next day"),
  );
}

function rankChoice(app: App) {
  const buttons = choice(app, "rank", "Rank by", { read: "Most read", excess: "Above normal" });
  const excess = buttons.lastElementChild as HTMLButtonElement;
  app.watch(
    () => app.canRankByExcess,
    () => {
      excess.disabled = !app.canRankByExcess;
      excess.title = excess.disabled
        ? "This copy has that ranking only for the peak day of each listed event."
        : "";
    },
  );
  return { buttons, excess };
}

export function dayView(app: App): void {
  const card = new SeedCard(app);
  const rank = rankChoice(app);
  const panel = new Panel<Answer>(app, byId("day"), {
    depends: ({ theme, day, rank }) => [theme, day, rank],
    heading: (answer) => ({
      title: longDate(app.state.day),
      subject: spaced(app.theme.name),
      subtitle: answer?.summary ?? "\u00a0",
    }),
    controls: [rank.buttons, dayPicker(app)],
    hint: "Pick a row to pin its top pages, or a page to open it.",
    load: async () => {
      const series = api.series(app.state.theme);
      const [ranking, loaded] = await Promise.all([loadRanking(app, series), series]);
      return {
        ranking,
        summary: summary(app, loaded),
        fell: (app.valueOn(loaded.excess, app.state.day) ?? 0) < 0,
      };
    },
    draw: (canvas, { ranking, fell }) => {
      rank.excess.textContent = fell ? "Below normal" : "Above normal";
      return draw(app, canvas, card, ranking);
    },
  });
  panel.body.append(card.element);
}

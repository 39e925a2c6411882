/** The dialog that tells one story: its size, and its pages' curves stacked over its days. */
import { max, min, scaleLinear, stack, stackOffsetDiverging } from "d3";
import { api, type Day, type Span, unlessAbsent, type WholeStory } from "../api";
import { type App, excessWithin } from "../app";
import { contains, daysOf, isoDate, longDate, shortDate, spanText } from "../calendar";
import { breakNotes, breaksHeight, drawBreaks, drawGaps, timeNotes } from "../chart/annotations";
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
import { type Target, trackPointer } from "../chart/pointer";
import { compact, count, signedCompact, signedCount, storyName } from "../format";
import { stateDialog } from "../ui/dialog";
import { button, byId, h, keepingFocus, swatch } from "../ui/dom";
import type { Table } from "../ui/download";
import { type Canvas, type Drawn, Panel } from "../ui/panel";
import { type Curve, curvesOf, pageList } from "./story-pages";

const WIDEST_JOINED_BARS = 5;

async function load({ state, overview }: App): Promise<WholeStory | null> {
  if (!state.story || !contains(overview, state.story.day)) return null;
  const { page, day } = state.story;
  if (!overview.copy)
    return (page === null ? api.shift(state.theme, isoDate(day)) : api.story(page, isoDate(day))).catch(
      unlessAbsent,
    );
  if (page === null) {
    const shift = overview.copy.shifts.find((one) => one.theme === state.theme && contains(one, day));
    return shift ? api.shift(shift.theme, isoDate(shift.peak)) : null;
  }
  const held = (await api.storyIndex()).pages[page]?.find(([start, end]) => contains({ start, end }, day));
  return held ? api.story(held[2], isoDate(held[3])) : null;
}

/** All its days, with the run-up before its first notable one. */
const daysSpanned = ({ daily, end }: WholeStory): Span => ({ start: end - daily.length + 1, end });

function target(app: App, frame: Frame, story: WholeStory, curves: Curve[], day: Day): Target {
  const [at, lack] = [day - frame.span.start, app.lackOf({ start: day, end: day })];
  const rows = [
    { label: "Views above normal", value: signedCount(story.daily[at] ?? 0), stressed: true },
    ...curves
      .filter(({ values }) => values[at])
      .map(({ name, colour, values }) => ({ label: name, colour, value: signedCount(values[at] ?? 0) })),
  ];
  const notes = lack ? [lack] : breakNotes(app, { start: day, end: day });
  return {
    at: { x: frame.x(day) },
    tip: { heading: longDate(day), rows: lack ? [] : rows, notes },
    choose() {},
  };
}

function table(app: App, story: WholeStory, curves: Curve[]): Table {
  const rows = daysOf(daysSpanned(story)).flatMap((day, at) =>
    curves.map(({ title, values }) => [
      isoDate(day),
      story.title,
      title,
      app.lackOf({ start: day, end: day }) ? null : (values[at] ?? null),
    ]),
  );
  return [["date", "story", "page", "excess"], ...rows];
}

function draw(app: App, canvas: Canvas, story: WholeStory): Drawn {
  const { svg, width, isSaved } = canvas;
  const [span, curves] = [daysSpanned(story), curvesOf(story)];
  // On the screen, the list of pages is the key.
  const top = isSaved ? drawKey(canvas, curves, 9) : 8;
  const frame = timeFrame(span, {
    left: AXIS_WIDTH,
    right: width,
    top,
    bottom: top + (width < NARROW ? 150 : 220),
  });
  const layers = stack<Day, Curve>()
    .keys(curves)
    .value((day, { values }) => values[day - span.start] ?? 0)
    .offset(stackOffsetDiverging)(daysOf(span));
  const ends = layers.flat(2) as number[];
  const y = scaleLinear([min(ends) ?? 0, max(ends) || 1], [frame.bottom, frame.top]);
  drawGaps(app, svg, frame);
  drawValueAxis(svg, frame, y.ticks(4), y, signedCompact);
  const dayWidth = frame.x(1) - frame.x(0);
  for (const layer of layers) {
    const bars = layer.map(({ 0: low, 1: high, data: day }) => `M${frame.x(day)},${y(low)}V${y(high)}`);
    svg
      .append("path")
      .attr("class", "stacked")
      .attr("d", bars.join(""))
      .attr("stroke", layer.key.colour)
      .attr("stroke-width", dayWidth > WIDEST_JOINED_BARS ? dayWidth * 0.86 : Math.ceil(dayWidth));
  }
  drawTimeAxis(svg, frame);
  drawBreaks(app, svg, frame);
  trackPointer(svg, frame, (x) => target(app, frame, story, curves, frame.dayAt(x)));
  const height = frame.bottom + AXIS_HEIGHT + breaksHeight(app, span);
  return { height, notes: timeNotes(app, span), table: () => table(app, story, curves) };
}

function summary(app: App, story: WholeStory): HTMLElement[] {
  const { range } = app.state;
  const span = daysSpanned(story);
  const subject = story.title
    ? `${count(story.pages.length)} page${story.pages.length > 1 ? "s" : ""}`
    : story.themes.map((theme) => app.themeName(theme)).join(" together with ");
  const isCut = span.start < range.start || span.end > range.end;
  const text = [
    `${subject} had ${count(story.excess)} views above normal, of ${count(story.views)} in all.`,
    `The peak was on ${shortDate(story.peak)}, with ${compact(story.daily[story.peak - span.start] ?? 0)}.`,
    span.start < story.start && `The sum includes a run-up from ${shortDate(span.start)}.`,
    isCut && `${compact(excessWithin(story, range))} fall within the chosen dates, ${spanText(range)}.`,
    !story.title &&
      `No page leads it. The pages of ${app.themeName()} that rose most on these days follow, with their own stories included.`,
  ];
  const themes = story.themes.map((theme) => {
    const open = button(app.themeName(theme), () => app.explainPeak(story, theme));
    open.prepend(swatch(app.colour(theme)));
    return open;
  });
  return [
    h("p", "story-summary", text.filter(Boolean).join(" ")),
    pageList(app, story),
    h("p", "story-themes", h("span", "muted", "See its peak day in"), ...themes),
  ];
}

export function storyView(app: App): void {
  const [chart, details] = [h("section"), h("div")];
  const place = { isOpen: () => app.state.story !== null, close: () => app.set({ story: null }) };
  stateDialog(app, byId("story") as HTMLDialogElement, place, h("p", "kicker", "Story"), chart, details);
  app.watch(
    ({ story }) => story,
    () => details.replaceChildren(),
  );
  const absent = app.overview.copy
    ? "This copy does not hold that story. It has only the largest."
    : "No story holds that page or theme on that day.";
  new Panel<WholeStory | null>(app, chart, {
    depends: ({ story, range, theme }) => story && [story, range, theme],
    heading: (story) => ({
      title: story ? storyName(story) : "\u00a0",
      subtitle: story?.title ? "Views above normal, by page" : "Views above normal",
      ...(story && { span: story }),
    }),
    controls: [],
    hint: "Pick a page to open it.",
    load: () => load(app),
    draw: (canvas, story) => {
      if (!story) return { empty: absent };
      if (!canvas.isSaved) keepingFocus(details, () => details.replaceChildren(...summary(app, story)));
      return draw(app, canvas, story);
    },
  });
}

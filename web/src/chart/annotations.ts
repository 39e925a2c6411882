/** What is written onto a time chart: events, known breaks, gaps and the selected day. */
import type { Day, Episode } from "../api";
import type { App } from "../app";
import { contains, overlaps, spanText } from "../calendar";
import { episodeName, signedCompact, spaced } from "../format";
import type { Svg } from "../ui/dom";
import { hideTip, showTip } from "../ui/tooltip";
import { edges, type Frame, rectangle, segment } from "./frame";
import { label, shorten, textWidth } from "./text";

export const LANE_HEIGHT = 17;
export const BREAKS_HEIGHT = 18;

interface Flag {
  episode: Episode;
  text: string;
  x: number;
  lane: number;
  left: number;
  right: number;
}

function collide(a: Flag, b: Flag): boolean {
  if (a.lane === b.lane) return a.left < b.right + 10 && b.left < a.right + 10;
  const [low, high] = a.lane < b.lane ? [a, b] : [b, a];
  return low.left - 5 < high.x && high.x < low.right + 5;
}

/** Largest first, each name takes the first place where it covers no other name or pole. */
function placeFlags(episodes: Episode[], frame: Frame, lanes: number): Flag[] {
  const flags: Flag[] = [];
  for (const episode of episodes) {
    const text = shorten(episodeName(episode), 150, 12.5, 600);
    const [x, width] = [frame.x(episode.day), textWidth(text, 12.5, 600)];
    const places = Array.from({ length: lanes }, (_, lane) =>
      [x - width / 2, x - 4, x - width + 4].map((left) => ({
        episode,
        text,
        x,
        lane,
        left,
        right: left + width,
      })),
    );
    const free = (flag: Flag) =>
      flag.left >= 0 && flag.right <= frame.right && !flags.some((other) => collide(flag, other));
    const flag = places.flat().find(free);
    if (flag) flags.push(flag);
  }
  return flags;
}

/** Names events above the frame, each with a pole down to `yOf` it. */
export function drawEvents(
  app: App,
  svg: Svg,
  frame: Frame,
  episodes: Episode[],
  lanes: number,
  yOf: (episode: Episode) => number,
): void {
  const inSight = episodes.filter(({ day }) => contains(frame.span, day));
  const most = Math.ceil((frame.right - frame.left) / 75);
  const candidates = [
    ...inSight.slice(0, most),
    ...inSight.slice(most).filter((episode) => app.isSelected(episode)),
  ];
  for (const { episode, text, x, lane, left } of placeFlags(candidates, frame, lanes)) {
    const y = frame.top - 14 - lane * LANE_HEIGHT;
    const flag = svg.append("g").attr("class", "flag").classed("selected", app.isSelected(episode));
    segment(flag, "pole", x, y + 8, x, yOf(episode));
    flag.append("circle").attr("cx", x).attr("cy", yOf(episode)).attr("r", 3);
    const theme = spaced(app.overview.themes[episode.theme]?.name ?? "");
    const rows = [
      { label: theme, value: `${signedCompact(episode.excess)} views`, colour: app.colour(episode.theme) },
    ];
    label(flag, text, left, y)
      .on("click", () => app.openEpisode(episode))
      .on("pointermove", (event) =>
        showTip(event, { heading: episodeName(episode), rows, notes: [spanText(episode)] }),
      )
      .on("pointerleave", hideTip);
  }
}

/** Marks, under the time axis, where the way of counting changed. */
export function drawBreaks({ overview }: App, svg: Svg, frame: Frame, y: number): void {
  const breaks = overview.breaks.filter((known) => overlaps(known, frame.span));
  breaks.forEach((known, index) => {
    const [left, right] = edges(frame, known);
    const next = breaks[index + 1];
    const room = (next ? edges(frame, next)[0] - 8 : frame.right) - left - 5;
    const mark = svg.append("g").attr("class", "break");
    mark.append("title").text(`${spanText(known)}: ${known.note}`);
    rectangle(mark, "", {
      left,
      right: Math.max(right, left + 2),
      top: frame.bottom + 1,
      bottom: frame.bottom + 4,
    });
    segment(mark, "", left + 0.5, y - 5, left + 0.5, y + 6);
    if (room > 36) label(mark, shorten(known.label, room, 11.5), left + 5, y);
  });
}

export const breaksHeight = ({ overview }: App, span: Frame["span"]) =>
  overview.breaks.some((known) => overlaps(known, span)) ? BREAKS_HEIGHT : 0;

export const breakNotes = ({ overview }: App, span: Frame["span"]) =>
  overview.breaks.filter((known) => overlaps(known, span)).map(({ note }) => note);

export function drawGaps({ overview }: App, svg: Svg, frame: Frame): void {
  for (const gap of overview.gaps.filter((span) => overlaps(span, frame.span))) {
    const [left, right] = edges(frame, gap);
    rectangle(svg, "gap", { ...frame, left, right: Math.max(right, left + 1) });
    if (right - left > 50)
      label(svg, "No data", (left + right) / 2, (frame.top + frame.bottom) / 2, "muted middle");
  }
}

export function drawSelectedDay(svg: Svg, frame: Frame, day: Day): void {
  if (!contains(frame.span, day)) return;
  const marker = svg.append("g").attr("class", "selected-day screen-only");
  segment(marker, "", frame.x(day), frame.top, frame.x(day), frame.bottom);
  marker.append("path").attr("d", `M${frame.x(day)},${frame.bottom - 1}l5,8h-10z`);
}

/** Events on a time chart: a dot for each, and above it a name where there is room. */
import type { Episode } from "../api";
import type { App } from "../app";
import { contains, spanText } from "../calendar";
import { episodeName, signedCompact, spaced } from "../format";
import type { Svg } from "../ui/dom";
import { hideTip, showTip } from "../ui/tooltip";
import { type Frame, segment } from "./frame";
import { label, shorten, textWidth } from "./text";

const LANES = [0, 1];
const LANE_HEIGHT = 17;
export const FLAGS_HEIGHT = LANES.length * LANE_HEIGHT + 11;
const WIDEST_NAME = 190;
const PIXELS_PER_EVENT = 55;
/** Rearranging more names than this for one newcomer takes long and seldom helps. */
const MOST_REARRANGED = 4;

interface Flag {
  episode: Episode;
  text: string;
  x: number;
  lane: number;
  left: number;
  right: number;
}

function placesFor(episode: Episode, frame: Frame): Flag[] {
  const text = shorten(episodeName(episode), WIDEST_NAME, 12.5, 600);
  const [x, width] = [frame.x(episode.day), textWidth(text, 12.5, 600)];
  const lefts = [x - width / 2, x - 4, x - width + 4].filter(
    (left) => left >= 0 && left + width <= frame.right,
  );
  return LANES.flatMap((lane) =>
    lefts.map((left) => ({ episode, text, x, lane, left, right: left + width })),
  );
}

function collide(a: Flag, b: Flag): boolean {
  if (a.lane === b.lane) return a.left < b.right + 12 && b.left < a.right + 12;
  const [low, high] = a.lane < b.lane ? [a, b] : [b, a];
  return low.left - 5 < high.x && high.x < low.right + 5;
}

/** Adds one place from each list to those taken, so that no name covers another name or a pole. */
function arrange(taken: Flag[], [places, ...later]: Flag[][]): Flag[] | null {
  if (!places) return taken;
  for (const flag of places) {
    const all = !taken.some((other) => collide(flag, other)) && arrange([...taken, flag], later);
    if (all) return all;
  }
  return null;
}

/** Largest first. A name may shift its neighbours, but never push one out or repeat one. */
function placeFlags(episodes: Episode[], frame: Frame): Flag[] {
  const placesOf = new Map(episodes.map((episode) => [episode, placesFor(episode, frame)]));
  return episodes.reduce((flags: Flag[], episode) => {
    const distance = ({ x }: Flag) => Math.abs(x - frame.x(episode.day));
    const name = episodeName(episode);
    if (flags.some((flag) => episodeName(flag.episode) === name && distance(flag) < WIDEST_NAME))
      return flags;
    const byDistance = flags.toSorted((a, b) => distance(a) - distance(b));
    const moved = [...byDistance.slice(0, MOST_REARRANGED).map((flag) => flag.episode), episode];
    const places = moved.map((one) => placesOf.get(one) ?? []);
    return arrange(byDistance.slice(MOST_REARRANGED), places) ?? flags;
  }, []);
}

function eventTip(app: App, episode: Episode) {
  const theme = spaced(app.overview.themes[episode.theme]?.name ?? "");
  const row = {
    label: theme,
    value: `${signedCompact(episode.excess)} views`,
    colour: app.colour(episode.theme),
  };
  return { heading: episodeName(episode), rows: [row], notes: [spanText(episode)] };
}

export function drawEvents(
  app: App,
  svg: Svg,
  frame: Frame,
  all: Episode[],
  yOf: (episode: Episode) => number,
): void {
  const most = (frame.right - frame.left) / PIXELS_PER_EVENT;
  const episodes = all
    .filter(({ day }) => contains(frame.span, day))
    .filter((episode, rank) => rank < most || app.isSelected(episode));
  const flags = placeFlags(episodes, frame);
  for (const episode of episodes.toReversed()) {
    const mark = svg.append("g").attr("class", "flag").classed("selected", app.isSelected(episode));
    const flag = flags.find((one) => one.episode === episode);
    if (flag) {
      const y = frame.top - 19 - flag.lane * LANE_HEIGHT;
      segment(mark, "pole", flag.x, y + 8, flag.x, yOf(episode));
      label(mark, flag.text, flag.left, y);
    }
    mark
      .append("circle")
      .attr("cx", frame.x(episode.day))
      .attr("cy", yOf(episode))
      .attr("r", flag ? 3.2 : 2.2);
    mark
      .on("click", () => app.openEpisode(episode))
      .on("pointermove", (event) => showTip(event, eventTip(app, episode)))
      .on("pointerleave", hideTip);
  }
}

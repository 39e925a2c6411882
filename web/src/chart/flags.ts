/** Stories on a time chart: a dot for each, and above it a name where there is room. */
import type { Story } from "../api";
import type { App } from "../app";
import { contains, spanText } from "../calendar";
import { signedCompact, spaced, storyName } from "../format";
import type { Canvas } from "../ui/panel";
import { hideTip, showTip, type Tip } from "../ui/tooltip";
import { type Frame, segment } from "./frame";
import { label, shorten, textWidth } from "./text";

const LANES = [0, 1];
const LANE_HEIGHT = 17;
export const FLAGS_HEIGHT = LANES.length * LANE_HEIGHT + 11;
const WIDEST_NAME = 190;
const PIXELS_PER_STORY = 55;
/** A smaller story does not show in the curve, so its name would seem to explain something else. */
const LEAST_SHARE_OF_LARGEST = 0.02;
/** Rearranging more names than this for one newcomer takes long and seldom helps. */
const MOST_REARRANGED = 4;

interface Flag {
  story: Story;
  text: string;
  x: number;
  lane: number;
  left: number;
  right: number;
}

function placesFor(story: Story, frame: Frame, widest: number): Flag[] {
  const text = shorten(storyName(story), widest, 12.5, 600);
  const [x, width] = [frame.x(story.peak), textWidth(text, 12.5, 600)];
  const lefts = [x - width / 2, x - 4, x - width + 4].filter(
    (left) => left >= 0 && left + width <= frame.right,
  );
  return LANES.flatMap((lane) => lefts.map((left) => ({ story, text, x, lane, left, right: left + width })));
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
function placeFlags(stories: Story[], frame: Frame, widest: number): Flag[] {
  const placesOf = new Map(stories.map((story) => [story, placesFor(story, frame, widest)]));
  return stories.reduce((flags: Flag[], story) => {
    const distance = ({ x }: Flag) => Math.abs(x - frame.x(story.peak));
    const name = storyName(story);
    if (flags.some((flag) => storyName(flag.story) === name && distance(flag) < WIDEST_NAME)) return flags;
    const byDistance = flags.toSorted((a, b) => distance(a) - distance(b));
    const moved = [...byDistance.slice(0, MOST_REARRANGED).map((flag) => flag.story), story];
    const places = moved.map((one) => placesOf.get(one) ?? []);
    return arrange(byDistance.slice(MOST_REARRANGED), places) ?? flags;
  }, []);
}

function storyTip(app: App, story: Story): Tip {
  const rows = story.themes.map((theme) => ({ label: app.themeName(theme), colour: app.colour(theme) }));
  return {
    heading: storyName(story),
    rows,
    notes: [
      spanText(story),
      `${signedCompact(story.excess)} views in the dates shown`,
      story.pages.map(spaced).join(" · "),
    ],
  };
}

/** Draws the largest stories that peak in the frame. Returns the function that highlights the selected ones. */
export function drawStories(
  app: App,
  { svg, isSaved }: Canvas,
  frame: Frame,
  all: Story[],
  yOf: (story: Story) => number,
  theme?: number,
): () => void {
  const most = Math.ceil((frame.right - frame.left) / PIXELS_PER_STORY);
  const inFrame = all.filter(({ peak }) => contains(frame.span, peak)).slice(0, most);
  const stories = inFrame.filter(
    ({ excess }) => excess >= LEAST_SHARE_OF_LARGEST * (inFrame[0] as Story).excess,
  );
  const flags = placeFlags(stories, frame, isSaved ? Infinity : WIDEST_NAME);
  const marks = stories.toReversed().map((story) => {
    const flag = flags.find((one) => one.story === story);
    // A dot without a name says nothing where there is no tooltip.
    const mark = svg.append("g").attr("class", flag ? "flag" : "flag screen-only");
    if (flag) {
      const y = frame.top - 19 - flag.lane * LANE_HEIGHT;
      segment(mark, "pole", flag.x, y + 8, flag.x, yOf(story));
      label(mark, flag.text, flag.left, y);
    }
    mark
      .append("circle")
      .attr("cx", frame.x(story.peak))
      .attr("cy", yOf(story))
      .attr("r", flag ? 3.2 : 2.2);
    // The dot is too small to hit.
    mark
      .append("circle")
      .attr("class", "hit screen-only")
      .attr("cx", frame.x(story.peak))
      .attr("cy", yOf(story))
      .attr("r", 6);
    mark
      .on("click", () => app.openStory(story, theme))
      .on("pointermove", (event) => showTip(event, storyTip(app, story)))
      .on("pointerleave", hideTip);
    return { mark, story };
  });
  return () => {
    for (const { mark, story } of marks) mark.classed("selected", app.isSelected(story));
  };
}

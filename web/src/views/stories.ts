/** The list of the range's largest stories, beside the overview. */
import { groups } from "d3";
import { api, type Stories, type Story } from "../api";
import type { App } from "../app";
import { isoDate, spanText } from "../calendar";
import { isDark } from "../colours";
import { signedCompact, spaced, storyName, verdictOf } from "../format";
import { choice } from "../ui/controls";
import { byId, h, keepingFocus, retryButton, statusLine, swatch } from "../ui/dom";
import { oneTabStop } from "../ui/keys";
import { latestOnly } from "../ui/latest";

const BOTS_NAMED = 3;
const PARTIAL = "For dates other than a year, this copy may lack small stories, and names each as a whole.";

function entry(app: App, story: Story, rank: number, theme = story.themes[0]): HTMLElement {
  const others = story.pages
    .filter((title) => title !== story.title)
    .map((title) => h("span", "muted", " · ", h("bdi", {}, spaced(title))));
  const themes = story.themes.map((one) => app.themeName(one)).join(", ");
  const element = h(
    "button",
    { type: "button", className: "event", onclick: () => app.openStory(story, theme) },
    h("span", "name", h("bdi", {}, storyName(story)), ...others),
    h("span", "number", signedCompact(story.excess)),
    h("span", "detail", swatch(app.colour(story.themes[0])), `${spanText(story)} · `, h("bdi", {}, themes)),
  );
  element.title = story.pages.map((title) => spaced(title)).join(" · ");
  if (!story.title) element.onpointerenter = () => app.prefetch(() => api.shift(theme, isoDate(story.peak)));
  element.dataset.rank = String(rank);
  element.dataset.key = `${story.title} ${story.peak}`;
  return element;
}

function emptyText(app: App, { isCut }: Stories): string {
  const lack = app.lackOf(app.state.range, true);
  if (lack) return lack;
  return isCut
    ? "This copy holds only the largest stories of each month, and none of them lies here."
    : "Nothing stood out from the normal level here.";
}

function botsText({ bots }: Stories): string {
  const sentences = groups(bots, ({ flag }) => verdictOf(flag)).map(([verdict, own]) => {
    const titles = [...new Set(own.map(({ title }) => spaced(title)))];
    const more = titles.length > BOTS_NAMED ? ` and ${titles.length - BOTS_NAMED} more` : "";
    return `Left out (${verdict}): ${titles.slice(0, BOTS_NAMED).join("; ")}${more}.`;
  });
  return sentences.join(" ");
}

export function storiesView(app: App): void {
  const [root, list, status] = [byId("events"), h("ol", "events"), statusLine("muted")];
  const leftOut = h("p", "subtitle left-out");
  const heading = h(
    "div",
    "heading",
    h("h2", {}, "Biggest events"),
    h("p", "subtitle", "By views above normal"),
  );
  const filter = choice(app, "events", "Events of", { all: "All", theme: "This theme" });
  root.classList.add("panel");
  root.append(h("header", {}, heading, h("div", "controls", filter)), status, list, leftOut);
  const placeTabStop = oneTabStop(list, "button");
  const onlyTheme = () => (app.state.events === "theme" ? app.state.theme : null);

  let entries: { story: Story; element: HTMLElement }[] = [];
  let listed = "";
  const markSelected = () => {
    for (const { story, element } of entries) element.ariaCurrent = String(app.isSelected(story));
    placeTabStop();
  };
  const show = (stories: Story[], ...words: (string | HTMLElement)[]) => {
    status.replaceChildren(...words);
    // Most steps of the brush leave the list as it is.
    const content = JSON.stringify([
      stories.map(({ title, start, excess }) => [title, start, excess]),
      onlyTheme(),
      isDark(),
    ]);
    if (content === listed) return;
    listed = content;
    entries = stories.map((story, at) => ({
      story,
      element: entry(app, story, at + 1, onlyTheme() ?? undefined),
    }));
    keepingFocus(list, () => list.replaceChildren(...entries.map(({ element }) => h("li", {}, element))));
    // Scrolling at once would make the browser lay out the page before the charts have changed too.
    requestAnimationFrame(() => list.scrollTo(0, 0));
    markSelected();
  };
  const { refresh } = latestOnly(root, {
    load: () => app.stories(app.state.range, onlyTheme()),
    done: (found) => {
      show(found.stories, found.stories.length ? "" : emptyText(app, found));
      const isPartial = found.stories.length > 0 && !app.listsStoriesOf(app.state.range);
      leftOut.replaceChildren([botsText(found), isPartial ? PARTIAL : ""].join(" ").trim());
    },
    failed: (message) => show([], `${message} `, retryButton(refresh)),
  });
  app.watch(({ range }) => [range, onlyTheme(), isDark()], refresh);
  app.watch(({ theme, day }) => [theme, day], markSelected);
}

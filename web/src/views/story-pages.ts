/** A story's pages: each with its excess, its own days, and its links to the others. */
import type { StoryPage, WholeStory } from "../api";
import type { App } from "../app";
import { spanText } from "../calendar";
import { bandColour } from "../colours";
import { count, percent, signedCount, spaced } from "../format";
import { h, swatch } from "../ui/dom";

const OPEN_PAGES = 15;
const LINKS_NAMED = 3;

export interface Curve {
  /** As a table has it. */
  title: string;
  name: string;
  colour: string;
  values: number[];
}

export function curvesOf({ curves, pages, title: lead }: WholeStory): Curve[] {
  return curves.map((values, at) => {
    if (!lead) return { title: "(all pages)", name: "All pages", colour: bandColour(at, "Other"), values };
    const others = pages.length - at;
    if (at === curves.length - 1 && others > 1)
      return {
        title: "(other pages)",
        name: `${count(others)} other pages`,
        colour: bandColour(at, "Other"),
        values,
      };
    const { title } = pages[at] as StoryPage;
    return { title, name: spaced(title), colour: bandColour(at, ""), values };
  });
}

function linksText({ pages }: WholeStory, links: number[], incoming: number): string {
  const named = links.slice(0, LINKS_NAMED).map((at) => spaced(pages[at]?.title ?? ""));
  const more = links.length > LINKS_NAMED ? ` and ${count(links.length - LINKS_NAMED)} more` : "";
  const from = `${incoming ? count(incoming) : "None"} of the others link${incoming > 1 ? "" : "s"} to it.`;
  return `Links to ${named.join(" · ") || "none of the others"}${more}. ${from}`;
}

export function pageList(app: App, story: WholeStory): HTMLElement {
  const { pages } = story;
  const [curves, incoming] = [curvesOf(story), pages.map(() => 0)];
  for (const at of pages.flatMap(({ links }) => links ?? [])) incoming[at] = (incoming[at] ?? 0) + 1;
  const row = (page: StoryPage, at: number) => {
    const link = h("a", { dir: "auto" }, spaced(page.title));
    link.dataset.key = String(page.id);
    app.linkToPage(link, page, app.visit(page.peak, page));
    const links = page.links && pages.length > 1 && linksText(story, page.links, incoming[at] ?? 0);
    return h(
      "li",
      {},
      swatch((curves[at] ?? curves.at(-1))?.colour ?? ""),
      h("span", "name", link, page.description && h("bdi", "muted", page.description)),
      h("span", "days muted", spanText(page)),
      h(
        "span",
        "share number muted",
        story.title !== null && page.excess > 0 && percent(page.excess / story.excess),
      ),
      h("span", "excess number", signedCount(page.excess)),
      page.flag && h("small", "flag", page.flag),
      links && h("small", "links muted", links),
    );
  };
  const list = (from: number, to?: number) =>
    h("ol", "story-pages", ...pages.slice(from, to).map((page, at) => row(page, from + at)));
  const rest = pages.slice(OPEN_PAGES);
  const restExcess = signedCount(rest.reduce((sum, { excess }) => sum + excess, 0));
  const folded = h("details", {}, h("summary", {}, `${count(rest.length)} more, with ${restExcess}`));
  folded.addEventListener("toggle", () => folded.append(list(OPEN_PAGES)), { once: true });
  const lacksLinks = story.title !== null && pages.length > 1 && pages[0]?.links === null;
  return h(
    "div",
    {},
    list(0, OPEN_PAGES),
    rest.length > 0 && folded,
    lacksLinks && h("p", "muted aside", "The links between pages are not stored for this wiki."),
  );
}

/** What the counts say of why an article was read on the selected day, as the command `spike` gives it. */
import { api, type Clues } from "../api";
import type { App } from "../app";
import { isoDate, shortDate } from "../calendar";
import { button, failureLine, h } from "../ui/dom";
import { latestOnly } from "../ui/latest";

const NOT_HELD =
  "This copy holds clues only for the page that leads each of the largest stories, on its peak.";

/** Clues, the reason why there are none, or null if none are asked for. */
async function load(app: App): Promise<Clues | string | null> {
  await app.settled();
  const { pages, day } = app.state;
  const page = pages.length === 1 ? await app.page(pages[0] as number) : null;
  if (!page) return null;
  const { copy } = app.overview;
  if (copy && !copy.clues.some(([id, held]) => id === page.id && held === day)) return NOT_HELD;
  return api.clues(page.id, isoDate(day));
}

export function cluesSection(app: App): HTMLElement {
  const root = h("section", "clues");
  const show = (...parts: (HTMLElement | false)[]) =>
    root.replaceChildren(h("div", {}, h("h3", {}, `Clues to ${shortDate(app.state.day)}`), ...parts));
  const openStory = () =>
    app.set({ story: { page: app.state.pages[0] as number, day: app.state.day }, pages: [] });
  const { refresh } = latestOnly(root, {
    load: () => load(app),
    done: (found) => {
      if (found === null) root.replaceChildren();
      else if (typeof found === "string") show(h("p", "muted", found));
      else
        show(
          h("ul", {}, ...found.clues.map((clue) => h("li", {}, clue))),
          found.isInStory && button("Open its story", openStory),
        );
    },
    failed: (message) => show(failureLine(message, refresh)),
  });
  app.watch(
    ({ pages }) => pages,
    () => root.replaceChildren(),
  );
  app.watch(({ pages, day }) => pages.length && [pages, day], refresh);
  return root;
}

/** One article's figures, its link to Wikipedia, and why it is in its themes. */
import { sum } from "d3";
import type { Day, Page } from "../api";
import type { App } from "../app";
import { daysOf, shortDate } from "../calendar";
import { count, orMissing, spaced, weightText } from "../format";
import { zoomedSpan } from "../state";
import { button, h, swatch } from "../ui/dom";

const PATHS_SHOWN = 3;

function wikipediaLink(href: string): HTMLElement {
  const link = h("a", { href, target: "_blank", rel: "noreferrer" }, "Read on Wikipedia ↗");
  link.dataset.key = href;
  return link;
}

function themeItem(app: App, { name, weight, why, paths }: Page["themes"][0]): HTMLElement {
  const index = app.overview.themes.findIndex((theme) => theme.name === name);
  const steps = (path: string[]) =>
    h("span", "muted", ...path.flatMap((category, i) => [i ? " › " : "", h("bdi", {}, spaced(category))]));
  const share = weight > 0.9999 ? "All" : weightText(weight);
  return h(
    "li",
    {},
    index >= 0
      ? h(
          "span",
          {},
          `${share} of its views count under `,
          h("strong", {}, swatch(app.colour(index)), h("bdi", {}, spaced(name))),
          ". ",
        )
      : "Its views count under no theme. ",
    h("span", "note", why),
    ...paths.slice(0, PATHS_SHOWN).map(steps),
    paths.length > PATHS_SHOWN && h("span", "muted", `and ${paths.length - PATHS_SHOWN} more`),
  );
}

function reasons(app: App, { themes }: Page): HTMLElement {
  const list = h("ul", "reasons", ...themes.map((theme) => themeItem(app, theme)));
  return h("div", {}, h("h3", "label", "Its themes, and why"), list);
}

export const viewsText = (app: App, { views, created }: Page, day: Day) =>
  created !== null && day < created ? "not yet created" : orMissing(app.valueOn(views, day), count);

function removeButton(app: App, id: number, name: string): HTMLElement {
  return button(
    "Remove",
    () => app.set({ pages: app.state.pages.filter((one) => one !== id) }),
    `Remove ${name}`,
  );
}

export function pageCard(app: App, page: Page, colour: string): HTMLElement {
  const { overview, state } = app;
  const fact = (name: string, value: string) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  const viewsOn = (day: Day) => app.valueOn(page.views, day) ?? 0;
  const days = daysOf(zoomedSpan(state)).filter((day) => app.valueOn(page.views, day) !== null);
  const peak = app.peakOf(page, zoomedSpan(state));
  const compared = state.pages.length > 1;
  const link =
    !overview.synthetic && wikipediaLink(`${overview.site}/wiki/${encodeURIComponent(page.title)}`);
  return h(
    "article",
    "page-card",
    compared &&
      h(
        "header",
        {},
        h("h3", {}, swatch(colour), h("bdi", {}, spaced(page.title))),
        removeButton(app, page.id, spaced(page.title)),
      ),
    h(
      "div",
      {},
      h(
        "dl",
        "facts",
        fact(shortDate(state.day), viewsText(app, page, state.day)),
        peak !== undefined && fact(`Peak, ${shortDate(peak)}`, count(viewsOn(peak))),
        days.length > 0 && fact("In the dates shown", count(sum(days, viewsOn))),
      ),
      link,
    ),
    reasons(app, page),
  );
}

/** Says why an article that was asked for is not drawn. */
export function absentPageCard(app: App, id: number): HTMLElement {
  const { overview, state } = app;
  const name = spaced(app.titles.get(id) ?? `Page ${id}`);
  const cause = overview.copy ? "is not among the articles that this copy holds" : "is not a stored article";
  const link = !overview.synthetic && wikipediaLink(`${overview.site}/?curid=${id}`);
  const text = h("p", { role: "status" }, h("bdi", {}, name), ` ${cause}. `, link);
  return h(
    "div",
    "page-card absent",
    h("header", {}, text, state.pages.length > 1 && removeButton(app, id, name)),
  );
}

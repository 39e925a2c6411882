/** One article's figures, its link to Wikipedia, and the categories that put it in its themes. */
import type { Page } from "../api";
import type { App } from "../app";
import { shortDate } from "../calendar";
import { count, orMissing, spaced, weightText } from "../format";
import { button, h, swatch } from "../ui/dom";

const OPEN_ROUTES = 4;

function wikipediaLink(href: string): HTMLElement {
  const link = h("a", { href, target: "_blank", rel: "noreferrer" }, "Read on Wikipedia ↗");
  link.dataset.key = href;
  return link;
}

function route(app: App, { theme, weight, path }: Page["routes"][0]): HTMLElement {
  const colour = app.colour(app.overview.themes.findIndex(({ name }) => name === theme));
  const steps = path.flatMap((category, i) => [i ? " › " : "", h("bdi", {}, spaced(category))]);
  return h(
    "li",
    {},
    h("span", "number", weightText(weight)),
    h("strong", {}, swatch(colour), h("bdi", {}, spaced(theme))),
    h("span", "muted", ...(path.length ? steps : ["None of its categories leads to a seed."])),
  );
}

function routes(app: App, page: Page): HTMLElement {
  const list = (some: Page["routes"]) => h("ul", "routes", ...some.map((one) => route(app, one)));
  const folded = page.routes.slice(OPEN_ROUTES);
  return h(
    "div",
    {},
    h("h3", "label", "Its themes, and the categories that lead there"),
    list(page.routes.slice(0, OPEN_ROUTES)),
    folded.length > 0 && h("details", {}, h("summary", {}, `${folded.length} more`), list(folded)),
  );
}

export function pageCard(app: App, page: Page, colour: string): HTMLElement {
  const { overview, state } = app;
  const fact = (name: string, value: string) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  const remove = () => app.set({ pages: app.state.pages.filter((id) => id !== page.id) });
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
        button("Remove", remove, `Remove ${spaced(page.title)}`),
      ),
    h(
      "div",
      {},
      h(
        "dl",
        "facts",
        fact(shortDate(state.day), orMissing(app.valueOn(page.views, state.day), count)),
        page.peak && fact(`Peak, ${shortDate(page.peak.day)}`, count(page.peak.views)),
        fact("In total", count(page.total)),
      ),
      link,
    ),
    routes(app, page),
  );
}

/** For an article that a static copy names but does not hold. */
export function absentPageCard({ overview }: App, id: number): HTMLElement {
  return h("p", {}, !overview.synthetic && wikipediaLink(`${overview.site}/?curid=${id}`));
}

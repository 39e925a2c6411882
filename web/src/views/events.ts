/** The list of unusual episodes beside the overview. */
import type { Episode } from "../api";
import type { App } from "../app";
import { overlaps, spanText } from "../calendar";
import { isDark } from "../colours";
import { episodeName, signedCompact, spaced } from "../format";
import { choice } from "../ui/controls";
import { byId, h, swatch } from "../ui/dom";

function item(app: App, episode: Episode): HTMLElement {
  const theme = spaced(app.overview.themes[episode.theme]?.name ?? "");
  const others = episode.pages
    .slice(1)
    .map(({ title }) => h("span", "muted", " · ", h("bdi", {}, spaced(title))));
  const entry = h(
    "button",
    { type: "button", className: "event", onclick: () => app.openEpisode(episode) },
    h("span", "name", h("bdi", {}, episodeName(episode)), ...others),
    h("span", "number", signedCompact(episode.excess)),
    h("span", "detail", swatch(app.colour(episode.theme)), `${spanText(episode)} · `, h("bdi", {}, theme)),
  );
  entry.title = episode.pages.map(({ title }) => spaced(title)).join(" · ");
  return h("li", {}, entry);
}

export function eventsView(app: App): void {
  const list = h("ol", "events");
  const empty = h("p", "muted", "Nothing stood out from the normal level here.");
  const heading = h(
    "div",
    "heading",
    h("h2", {}, "Biggest events"),
    h("p", "subtitle", "By views above normal"),
  );
  const filter = choice(app, "events", "Events of", { all: "All", theme: "This theme" });
  byId("events").classList.add("panel");
  byId("events").append(h("header", {}, heading, h("div", "controls", filter)), empty, list);

  const shown = () =>
    app.overview.events.filter(
      (episode) =>
        overlaps(episode, app.state.range) &&
        (app.state.events === "all" || episode.theme === app.state.theme),
    );
  const markSelected = () => {
    const episodes = shown();
    list.querySelectorAll("button").forEach((entry, index) => {
      entry.ariaCurrent = String(app.isSelected(episodes[index] as Episode));
    });
  };
  app.watch(
    () => [shown(), isDark()],
    () => {
      list.replaceChildren(...shown().map((episode) => item(app, episode)));
      empty.hidden = list.children.length > 0;
      markSelected();
    },
  );
  app.watch(({ theme, day }) => [theme, day], markSelected);
}

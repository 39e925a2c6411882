/** The top of the page, and the heading that names the selected theme. */
import type { App } from "../app";
import { spanText } from "../calendar";
import { isDark } from "../colours";
import { spaced } from "../format";
import { button, byId, h, swatch } from "../ui/dom";
import { SearchBox } from "./search";

/** Comes before the views, which ask for the scheme as they draw. */
function schemeSwitch(app: App): HTMLElement {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const wanted = () =>
    app.state.scheme === "system" ? (system.matches ? "dark" : "light") : app.state.scheme;
  const toggle = button("", () => app.set({ scheme: isDark() ? "light" : "dark" }));
  app.watch(wanted, () => {
    document.documentElement.dataset.scheme = wanted();
    toggle.textContent = isDark() ? "Light" : "Dark";
  });
  system.addEventListener("change", () => app.preview());
  return toggle;
}

export function mastheadView(app: App): void {
  const { project, synthetic } = app.overview;
  const search = new SearchBox(app, "matches", "Search for an article", ({ id }) => app.openPage(id));
  byId("standfirst").replaceChildren(
    synthetic ? h("strong", "synthetic", "Synthetic data: every number here is made up") : "",
    `Daily views of ${project}, ${spanText(app.overview)}, sorted into themes.`,
  );
  byId("masthead").append(h("div", "tools", search.element, schemeSwitch(app)));
}

export function themePicker(app: App): void {
  const options = app.overview.themes.map(({ name }) => h("option", {}, spaced(name)));
  const picker = h("select", { ariaLabel: "Theme" }, ...options);
  const mark = swatch("");
  picker.onchange = () => app.set({ theme: picker.selectedIndex, seed: null });
  byId("theme-picker").append(mark, picker);
  app.watch(
    () => [app.state.theme, app.colour()],
    () => {
      picker.selectedIndex = app.state.theme;
      mark.style.background = app.colour();
    },
  );
}

/** The tooltip of the day's ranking: a seed's top pages. It follows the pointer and the focus until it is pinned. */
import type { RankedPage, RankedSeed, Sum } from "../api";
import type { App } from "../app";
import { count, signedCount, spaced, weightText } from "../format";
import { button, type Group, h } from "../ui/dom";
import { oneTabStop } from "../ui/keys";

export const MISMATCH = "Each has its own normal level, a median, and medians do not add up.";

/** Names what a ranking leaves unlisted, and says so if that moved against the whole. */
export function restName(parts: string, { value, rest }: Sum): string {
  return value * rest < 0 ? `Other ${parts}, a net ${rest < 0 ? "fall" : "rise"}` : `All other ${parts}`;
}

export class SeedCard {
  readonly element = h("div", { className: "card seed-card", role: "group", hidden: true });
  private readonly rows = new Map<string, { row: SVGGElement; seed: RankedSeed }>();
  private readonly placeTabStop = oneTabStop(this.element, "a, button");

  constructor(private readonly app: App) {
    app.watch(
      ({ seed }) => seed,
      () => this.show(app.state.seed),
    );
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && !this.element.hidden && !document.querySelector("dialog[open]")) this.unpin();
    });
  }

  reset(): void {
    this.rows.clear();
    this.element.hidden = true;
    // By then the new rows are drawn and can be measured.
    queueMicrotask(() => {
      const { seed } = this.app.state;
      if (seed !== null && !this.rows.has(seed)) this.app.amend({ seed: null });
      this.show(this.app.state.seed);
    });
  }

  attach(row: Group, seed: RankedSeed): void {
    const { app } = this;
    const glance = (name: string | null) => () => app.state.seed === null && this.show(name);
    const toggle = () => app.set({ seed: app.state.seed === seed.name ? null : seed.name });
    this.rows.set(seed.name, { row: row.node() as SVGGElement, seed });
    row
      .attr("role", "button")
      .attr("data-key", `seed ${seed.name}`)
      .on("pointerenter focus", glance(seed.name))
      .on("pointerleave blur", glance(null))
      .on("click", toggle)
      .on("keydown", (event: KeyboardEvent) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        toggle();
        if (app.state.seed !== null) this.element.querySelector("a")?.focus();
      });
  }

  private unpin(): void {
    this.rows.get(this.app.state.seed ?? "")?.row.focus();
    this.app.set({ seed: null });
    this.show(null);
  }

  private show(name: string | null): void {
    const pinned = this.app.state.seed;
    for (const [key, { row }] of this.rows) row.setAttribute("aria-expanded", String(key === pinned));
    const found = this.rows.get(name ?? "");
    this.element.hidden = !found;
    if (!found) return;
    this.element.classList.toggle("pinned", name === pinned);
    this.element.inert = name !== pinned;
    this.fill(found.seed);
    this.place(found.row);
  }

  private fill(seed: RankedSeed): void {
    const { name, value, pages, rest, mismatch } = seed;
    const { app } = this;
    const write = app.state.rank === "read" ? count : signedCount;
    const row = (className: string, words: Node | string, part: number) =>
      h("div", className, h("span", "name", words), h("span", "number", write(part)));
    const pageRow = ([id, title, views, weight, part, flag]: RankedPage) => {
      const link = h("a", { dir: "auto" }, spaced(title));
      app.linkToPage(link, { id, title });
      const split =
        weight < 1 && h("small", {}, `${weightText(weight)} of its ${count(views)} views count here`);
      return row("row", h("span", {}, link, split, flag && h("small", { className: "flag" }, flag)), part);
    };
    this.element.ariaLabel = `Top pages of ${spaced(name)}`;
    this.element.replaceChildren(
      h(
        "header",
        {},
        h("strong", { dir: "auto" }, spaced(name)),
        button("×", () => this.unpin(), "Unpin"),
      ),
      ...pages.map(pageRow),
      row("row muted", restName("pages", seed), rest),
      mismatch
        ? row("row muted", h("span", {}, "Normal levels differ", h("small", {}, MISMATCH)), mismatch)
        : "",
      row("row total", app.state.rank === "read" ? "Views" : "Difference from normal", value),
    );
    this.placeTabStop();
  }

  /** Under its row, or above it where the chart ends too soon. */
  private place(row: SVGGElement): void {
    const plot = (this.element.parentElement as HTMLElement).getBoundingClientRect();
    const { top, bottom } = row.getBoundingClientRect();
    const height = this.element.offsetHeight;
    const above = bottom + height > plot.bottom && top - height > plot.top;
    this.element.style.top = `${(above ? top - height - 2 : bottom + 2) - plot.top}px`;
  }
}

/** A box that finds articles by title. */
import { api, connection } from "../api";
import type { App } from "../app";
import { count, spaced } from "../format";
import { type Match, search } from "../search/ranking";
import { h, statusLine } from "../ui/dom";

export class SearchBox {
  readonly element: HTMLElement;
  readonly input: HTMLInputElement;
  private readonly list: HTMLElement;
  private readonly status = statusLine("muted");
  private readonly popup = h("div", { className: "card results", hidden: true });
  private results: Match[] = [];
  private active = 0;
  /** The text that `results` answer. */
  private answered = "";
  /** Enter was pressed on this text before its results came. */
  private submitted: string | null = null;

  constructor(
    private readonly app: App,
    id: string,
    prompt: string,
    private readonly choose: (page: Match) => void,
  ) {
    this.list = h("ul", { id, role: "listbox", ariaLabel: "Matching articles" });
    this.input = h("input", {
      type: "search",
      role: "combobox",
      placeholder: prompt,
      ariaLabel: prompt,
      maxLength: 1000,
    });
    Object.assign(this.input, { autocomplete: "off", spellcheck: false, ariaExpanded: "false" });
    this.input.setAttribute("aria-controls", id);
    this.input.oninput = () => {
      this.submitted = null;
      this.keepUp();
    };
    // After a `run`, the server opens its index anew.
    this.input.onfocus = () => app.prefetch(() => api.search("", []));
    this.input.onkeydown = (event) => this.onKey(event);
    this.input.onblur = () => this.show([], "");
    // The box keeps the focus, or its blur would remove a result before the click lands.
    this.popup.onmousedown = (event) => event.preventDefault();
    connection.addEventListener("back", () => document.activeElement === this.input && this.keepUp());
    this.popup.append(this.list, this.status);
    this.element = h("div", "search", this.input, this.popup);
  }

  /** One search runs at a time; what was typed meanwhile is searched next. */
  private async keepUp(): Promise<void> {
    if (this.element.ariaBusy === "true") return;
    const typed = this.input.value;
    this.element.ariaBusy = "true";
    await this.search(typed.trim());
    this.element.ariaBusy = "false";
    if (typed !== this.input.value) this.keepUp();
  }

  private async search(text: string): Promise<void> {
    const isCurrent = () => text === this.input.value.trim() && document.activeElement === this.input;
    if (!text) return this.show([], "");
    if (!this.results.length) this.show([], "Searching…");
    try {
      const { matches, note } = await search(this.app.overview, text);
      if (!isCurrent()) return;
      this.show(matches, matches.length ? this.caveat(matches) : note);
      this.answered = text;
      if (this.submitted === text && matches[0] && !matches[0].isGuess) this.pick(matches[0]);
      this.submitted = null;
    } catch (error) {
      if (isCurrent()) this.show([], `The search failed. ${(error as Error).message}`);
    }
  }

  private caveat([first]: Match[]): string {
    const { copy } = this.app.overview;
    const guess = first?.isGuess ? "The first is a guess, so pick one. " : "";
    return guess + (copy ? `This copy holds only ${count(copy.pages.length)} articles.` : "");
  }

  private show(results: Match[], status: string): void {
    this.results = results;
    this.answered = "";
    this.status.textContent = status;
    this.popup.hidden = !results.length && !status;
    this.list.hidden = !results.length;
    this.input.ariaExpanded = String(results.length > 0);
    const option = (page: Match, index: number) =>
      h(
        "li",
        { id: `${this.list.id}-${index}`, role: "option", dir: "auto", onclick: () => this.pick(page) },
        spaced(page.title),
        page.redirect && h("small", "muted", " from ", h("bdi", {}, spaced(page.redirect))),
        page.isGuess && h("small", "muted", " (a guess)"),
      );
    this.list.replaceChildren(...results.map(option));
    // Enter takes no guess that the reader has not moved to.
    this.activate(results[0]?.isGuess ? -1 : 0);
  }

  private activate(index: number): void {
    this.active = index;
    const options = [...this.list.children];
    for (const option of options) option.ariaSelected = String(option === options[index]);
    this.input.setAttribute("aria-activedescendant", options[index]?.id ?? "");
  }

  private pick(page: Match): void {
    this.input.value = "";
    this.show([], "");
    this.app.titles.set(page.id, page.title);
    this.choose(page);
  }

  private onKey(event: KeyboardEvent): void {
    const { length } = this.results;
    const page = this.results[this.active];
    const text = this.input.value.trim();
    if (event.isComposing) return;
    if (event.key === "Enter" && text !== this.answered) {
      this.submitted = text;
      this.keepUp();
    } else if (!length) return;
    else if (event.key === "Enter" && page) this.pick(page);
    else if (event.key === "ArrowDown") this.activate((this.active + 1) % length);
    else if (event.key === "ArrowUp") this.activate((Math.max(0, this.active) + length - 1) % length);
    else if (event.key === "Escape") this.show([], "");
    else return;
    event.preventDefault();
  }
}

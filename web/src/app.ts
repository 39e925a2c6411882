/** Holds the one range and selection of all views, keeps them in the browser's history, and announces changes. */
import { greatest } from "d3";
import {
  api,
  type Day,
  type Overview,
  type Page,
  type PageName,
  type Span,
  type Stories,
  type Story,
  type Theme,
  unlessAbsent,
  type Values,
} from "./api";
import { around, clampDay, contains, daysOf, isoDate, lengthOf, overlaps, sameSpan } from "./calendar";
import { bandColour } from "./colours";
import { spaced } from "./format";
import { consistent, parseState, type State, stateHash, unmetRequests, zoomedSpan } from "./state";
import { byId } from "./ui/dom";
import { hideNotice, showNotice } from "./ui/notice";

const DAYS_AROUND_A_STORY = 91;
const MOST_STORIES = 100;

const KEY_REPEAT_PAUSE_MS = 250;

export const excessWithin = ({ daily = [], end }: Pick<Story, "daily" | "end">, span: Span) =>
  daily.reduce((sum, value, at) => sum + (contains(span, end - daily.length + 1 + at) ? value : 0), 0);

export class App {
  state: State;
  /** The titles of the articles that were opened by a link, for those that a static copy does not hold. */
  readonly titles = new Map<number, string>();
  private readonly listeners: (() => void)[] = [];
  private pendingRecord: number | undefined;
  private amending: Promise<void> | undefined;
  private isPrefetching = false;

  constructor(readonly overview: Overview) {
    this.state = parseState("", overview);
    this.followAddress();
    addEventListener("popstate", () => this.followAddress());
  }

  get theme(): Theme {
    return this.overview.themes[this.state.theme] as Theme;
  }

  /** A static copy holds that ranking only for the peak days of stories. */
  get canRankByExcess(): boolean {
    const { state, overview } = this;
    return (
      overview.copy?.explained.some(([theme, day]) => theme === state.theme && day === state.day) ?? true
    );
  }

  /** The change that shows every stored day. */
  get allDates(): Partial<State> {
    return { range: { start: this.overview.start, end: this.overview.end }, zoom: null };
  }

  themeName(theme = this.state.theme): string {
    return spaced(this.overview.themes[theme]?.name ?? "");
  }

  colour(theme = this.state.theme): string {
    return bandColour(theme, this.overview.themes[theme]?.name ?? "");
  }

  valueOn(values: Values, day: Day): number | null {
    return values[day - this.overview.start] ?? null;
  }

  holdsPage(id: number): boolean {
    return this.overview.copy?.pages.includes(id) ?? true;
  }

  /** The article, or null if the store or this copy lacks it. */
  async page(id: number): Promise<Page | null> {
    return this.holdsPage(id) ? api.page(id).catch(unlessAbsent) : null;
  }

  /** Gives the day of a span on which a page had most views, if it had any. */
  peakOf({ views }: Page, span: Span): Day | undefined {
    return greatest(daysOf(span), (day) => this.valueOn(views, day) || undefined);
  }

  /** Says why a span has no numbers, or none against normal. Null if it has. */
  lackOf(span: Span, needsNormal = false): string | null {
    const { gaps, firstWithNormal } = this.overview;
    const [these, are] =
      span.start === span.end ? ["this day", "This day is"] : ["these dates", "These days are"];
    if (gaps.some((gap) => contains(gap, span.start) && contains(gap, span.end)))
      return `${are} missing or incomplete at the source, and left out.`;
    return needsNormal && span.end < (firstWithNormal ?? Infinity)
      ? `Too few days are stored before ${these} to say what is normal.`
      : null;
  }

  /** Whether the stories of a span come ready made. Otherwise the page ranks those that a static copy holds. */
  listsStoriesOf(span: Span): boolean {
    return this.overview.copy?.ranges.some((range) => sameSpan(range, span)) ?? true;
  }

  /** The stories with most excess in a span, of one theme or of all. */
  async stories(span: Span, theme: number | null): Promise<Stories> {
    if (this.listsStoriesOf(span)) return api.stories(theme, `${isoDate(span.start)}..${isoDate(span.end)}`);
    const held = await api.stories(theme, "any");
    const stories = held.stories
      .map((story) => ({ ...story, excess: excessWithin(story, span) }))
      .filter(({ excess }) => excess > 0)
      .sort((a, b) => b.excess - a.excess);
    return {
      stories: stories.slice(0, MOST_STORIES),
      bots: held.bots.filter((burst) => overlaps(burst, span)),
      isCut: held.isCut || stories.length > MOST_STORIES,
    };
  }

  /** Calls `react` now, and again whenever what `pick` returns has changed. */
  watch(pick: (state: State) => unknown, react: () => void): void {
    let seen: string | undefined;
    const check = () => {
      const now = JSON.stringify(pick(this.state));
      if (now === seen) return;
      seen = now;
      react();
    };
    this.listeners.push(check);
    check();
  }

  /** Makes a change that Back undoes. */
  set(change: Partial<State>): void {
    this.preview(change);
    this.record();
  }

  /** Makes one of a run of changes, as from a held key, which together are one step in the history. */
  nudge(change: Partial<State>): void {
    this.preview(change);
    clearTimeout(this.pendingRecord);
    this.pendingRecord = setTimeout(() => this.record(), KEY_REPEAT_PAUSE_MS);
  }

  /** Shows a change without recording it. */
  preview(change: Partial<State> = {}): void {
    hideNotice();
    this.apply(change);
  }

  /** Completes the last change, so that Back undoes both. */
  amend(change: Partial<State>): void {
    this.apply(change);
    if (this.pendingRecord === undefined)
      history.replaceState(null, "", stateHash(this.state, this.overview));
  }

  /** Waits until the last change is complete, so that no view loads and draws a day that is about to move. */
  async settled(): Promise<void> {
    // The views hear of a change before its amendment begins.
    await null;
    await this.amending;
  }

  /** Sets the range. If that leaves the day out, it moves to the largest story of a theme, or of all. */
  setRange(range: Span, theme: number | null, day = this.state.day): void {
    this.set({ range, zoom: null, day });
    if (!contains(range, day)) this.moveToLargestStory(theme);
  }

  /** The change that selects a day of the range, and moves the zoom to keep it in sight. */
  moveTo(wanted: Day, theme = this.state.theme): Partial<State> {
    const { range, zoom } = this.state;
    const [day, shown] = [clampDay(range, wanted), zoomedSpan(this.state)];
    return {
      theme,
      day,
      zoom: contains(shown, day) ? zoom : around(day, lengthOf(shown), range),
      seed: null,
    };
  }

  /** The change that selects any stored day, with a zoom around a span. It widens the range if it must. */
  visit(day: Day, span: Span): Partial<State> {
    const range = contains(this.state.range, day) ? this.state.range : (this.allDates.range as Span);
    const length = Math.max(DAYS_AROUND_A_STORY, Math.round(1.5 * lengthOf(span)));
    return { range, day, zoom: around(Math.round((span.start + span.end) / 2), length, range), seed: null };
  }

  openStory(story: Story, theme = story.themes[0]): void {
    this.set({ ...this.moveTo(story.peak, theme), story: story.key });
  }

  /** Shows what rose in a theme on a story's peak day. */
  explainPeak(story: Span & { peak: Day }, theme: number): void {
    this.set({ ...this.visit(story.peak, story), theme, rank: "excess", story: null });
    byId("one-theme").scrollIntoView();
  }

  isSelected({ themes, peak }: Story): boolean {
    return themes.includes(this.state.theme) && peak === this.state.day;
  }

  /** Opens an article on its peak within the range. */
  openPage(id: number): void {
    this.set({ pages: [id], zoom: null });
    this.moveToPeak();
  }

  /** Makes a link open an article here on a plain click, and in a new tab on any other. */
  linkToPage(link: HTMLElement | SVGElement, { id, title }: PageName, change: Partial<State> = {}): void {
    const { theme, day } = { ...this.state, ...change };
    link.setAttribute(
      "href",
      stateHash({ ...parseState("", this.overview), theme, day, pages: [id] }, this.overview),
    );
    link.onpointerenter = () => this.prefetch(() => api.page(id));
    link.onclick = (event: MouseEvent) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.titles.set(id, title);
      this.set({ ...change, pages: [id] });
    };
  }

  /** Starts a slow request that is likely to be needed next, unless another such is running. */
  async prefetch(request: () => Promise<unknown>): Promise<void> {
    if (this.isPrefetching || this.overview.copy) return;
    this.isPrefetching = true;
    await request().catch(() => null);
    this.isPrefetching = false;
  }

  private followAddress(): void {
    clearTimeout(this.pendingRecord);
    this.pendingRecord = undefined;
    this.preview(parseState(location.hash, this.overview));
    const unmet = unmetRequests(location.hash, this.state, this.overview);
    if (unmet.length) showNotice(unmet.join(" "));
    const given = new URLSearchParams(location.hash.slice(1));
    if (given.has("day")) return;
    if (this.state.pages.length) this.moveToPeak();
    else if (this.state.day !== this.overview.opening.day)
      this.moveToLargestStory(given.has("theme") ? this.state.theme : null);
  }

  private apply(change: Partial<State>): void {
    this.amending = undefined;
    this.state = consistent({ ...this.state, ...change });
    for (const listener of this.listeners) listener();
  }

  /** Amends the state with what has to be loaded first, unless the reader has moved on. A view reports failures. */
  private amendLater(load: () => Promise<Partial<State> | undefined>): void {
    const before = this.state;
    this.amending = load()
      .catch(() => null)
      .then((change) => {
        if (change && this.state === before) this.amend(change);
      });
  }

  private moveToLargestStory(theme: number | null): void {
    const span = zoomedSpan(this.state);
    this.amendLater(async () => {
      const story = (await this.stories(span, theme)).stories.find(({ peak }) => contains(span, peak));
      return story && this.moveTo(story.peak, theme ?? story.themes[0]);
    });
  }

  private moveToPeak(): void {
    this.amendLater(async () => {
      const page = await this.page(this.state.pages[0] as number);
      const day = page ? this.peakOf(page, zoomedSpan(this.state)) : undefined;
      return day === undefined ? undefined : { day };
    });
  }

  private record(): void {
    clearTimeout(this.pendingRecord);
    this.pendingRecord = undefined;
    const hash = stateHash(this.state, this.overview);
    if (hash !== location.hash) history.pushState(null, "", hash);
  }
}

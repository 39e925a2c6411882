/** Holds the one range and selection of all views, keeps them in the browser's history, and announces changes. */
import {
  api,
  type Day,
  type Overview,
  type PageName,
  type Span,
  type Stories,
  type Story,
  type Theme,
  type Values,
} from "./api";
import { around, clampDay, contains, isoDate, lengthOf, overlaps } from "./calendar";
import { bandColour } from "./colours";
import { spaced } from "./format";
import { consistent, parseState, type State, stateHash, unmetRequests, zoomedSpan } from "./state";
import { hideNotice, showNotice } from "./ui/notice";

const DAYS_AROUND_A_STORY = 91;
const MOST_STORIES = 100;

/** The server has summed the span's days already, and a static copy leaves that to the page. */
const excessWithin = ({ daily, end, excess }: Story, span: Span) =>
  daily?.reduce((sum, value, at) => sum + (contains(span, end - daily.length + 1 + at) ? value : 0), 0) ??
  excess;
const KEY_REPEAT_PAUSE_MS = 250;

export class App {
  state: State;
  /** The titles of the articles that were opened by a link, for those that a static copy does not hold. */
  readonly titles = new Map<number, string>();
  private readonly listeners: (() => void)[] = [];
  private pendingRecord?: number;
  private openedStory?: Story;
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

  /** The stories with most excess in a span, of one theme or of all. */
  async stories(span: Span, theme: number | null): Promise<Stories> {
    const held = await api.stories(
      theme,
      this.overview.copy ? null : [isoDate(span.start), isoDate(span.end)],
    );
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
    this.state = consistent({ ...this.state, ...change });
    if (!this.canRankByExcess) this.state = { ...this.state, rank: "read" };
    for (const listener of this.listeners) listener();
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

  openStory(story: Story, theme = story.themes[0]): void {
    const day = clampDay(this.state.range, story.peak);
    this.openedStory = story;
    this.set({
      theme,
      day,
      zoom: around(day, DAYS_AROUND_A_STORY, this.state.range),
      rank: "excess",
      seed: null,
    });
    document.getElementById("one-theme")?.scrollIntoView();
  }

  /** Whether the selection lies in a story. Of several that it lies in, the one that was opened is meant. */
  isSelected(story: Story): boolean {
    const holds = (one: Story) => one.themes.includes(this.state.theme) && contains(one, this.state.day);
    return this.openedStory && holds(this.openedStory) ? story.id === this.openedStory.id : holds(story);
  }

  /** Makes a link open an article here on a plain click, and in a new tab on any other. */
  linkToPage(link: HTMLElement | SVGElement, { id, title }: PageName): void {
    const { theme, day } = this.state;
    link.setAttribute(
      "href",
      stateHash({ ...parseState("", this.overview), theme, day, pages: [id] }, this.overview),
    );
    link.onpointerenter = () => this.prefetch(() => api.page(id));
    link.onclick = (event: MouseEvent) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.titles.set(id, title);
      this.set({ pages: [id] });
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
    this.preview(parseState(location.hash, this.overview));
    const unmet = unmetRequests(location.hash, this.state, this.overview);
    if (unmet.length) showNotice(unmet.join(" "));
  }

  private record(): void {
    clearTimeout(this.pendingRecord);
    const hash = stateHash(this.state, this.overview);
    if (hash !== location.hash) history.pushState(null, "", hash);
  }
}

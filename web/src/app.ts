/** Holds the state, keeps it in the browser's history and tells the views when it changes. */
import type { Day, Episode, Overview, Theme, Values } from "./api";
import { around, clampDay, contains, lengthOf } from "./calendar";
import { bandColour } from "./colours";
import { parseState, type State, stateHash } from "./state";

const DAYS_AROUND_AN_EVENT = 91;
const KEY_REPEAT_PAUSE_MS = 250;

export class App {
  state: State;
  private readonly listeners: (() => void)[] = [];
  private pendingRecord?: number;

  constructor(readonly overview: Overview) {
    this.state = parseState(location.hash, overview);
    this.preview();
    addEventListener("popstate", () => {
      clearTimeout(this.pendingRecord);
      this.preview(parseState(location.hash, overview));
    });
  }

  get theme(): Theme {
    return this.overview.themes[this.state.theme] as Theme;
  }

  /** A static copy can only for its events. */
  get canRankByExcess(): boolean {
    const { heldPages, events } = this.overview;
    return (
      !heldPages || events.some(({ theme, day }) => theme === this.state.theme && day === this.state.day)
    );
  }

  colour(theme = this.state.theme): string {
    return bandColour(theme, this.overview.themes[theme]?.name ?? "");
  }

  valueOn(values: Values, day: Day): number | null {
    return values[day - this.overview.start] ?? null;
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

  /** A change that Back undoes. */
  set(change: Partial<State>): void {
    this.preview(change);
    this.record();
  }

  /** A run of these, as from a held key or a drag, is one step in the history. */
  nudge(change: Partial<State>): void {
    this.preview(change);
    clearTimeout(this.pendingRecord);
    this.pendingRecord = setTimeout(() => this.record(), KEY_REPEAT_PAUSE_MS);
  }

  preview(change: Partial<State> = {}): void {
    this.state = { ...this.state, ...change };
    if (!this.canRankByExcess) this.state = { ...this.state, rank: "read" };
    for (const listener of this.listeners) listener();
  }

  /** The change that selects a day and keeps it in sight. */
  moveTo(wanted: Day, theme = this.state.theme): Partial<State> {
    const day = clampDay(this.overview, wanted);
    const shown = this.state.zoom ?? this.state.range;
    const zoom = contains(shown, day) ? this.state.zoom : around(day, lengthOf(shown), this.overview);
    return { theme, day, zoom, seed: null };
  }

  openEpisode({ theme, day }: Episode): void {
    this.set({
      theme,
      day,
      zoom: around(day, DAYS_AROUND_AN_EVENT, this.overview),
      rank: "excess",
      seed: null,
    });
    document.getElementById("one-theme")?.scrollIntoView();
  }

  isSelected(episode: Episode): boolean {
    return episode.theme === this.state.theme && contains(episode, this.state.day);
  }

  pageLink(id: number): string {
    const { theme, day } = this.state;
    return stateHash({ ...parseState("", this.overview), theme, day, pages: [id] }, this.overview);
  }

  /** A plain click opens the article here; any other is left to open its link in a new tab. */
  followPageLink(event: MouseEvent, id: number): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.set({ pages: [id] });
  }

  private record(): void {
    clearTimeout(this.pendingRecord);
    const hash = stateHash(this.state, this.overview);
    if (hash !== location.hash) history.pushState(null, "", hash);
  }
}

/**
 * The JSON that Python sends. The server and a static copy answer the same addresses, search aside.
 * Each payload names the version of the data, so that a page never mixes two.
 */

/** Days since 1970-01-01. */
export type Day = number;
/** One value per day from `Overview.start`. Null is missing, never zero. */
export type Values = (number | null)[];
/** Both ends are included. */
export interface Span {
  start: Day;
  end: Day;
}
export interface PageName {
  id: number;
  title: string;
}

export interface Overview extends Span {
  project: string;
  /** The wiki's address, without a final slash. */
  site: string;
  synthetic: boolean;
  themes: Theme[];
  gaps: Span[];
  breaks: Break[];
  /** The first day with enough days before it to say what is normal. */
  firstWithNormal: Day | null;
  /** Letters that search spells otherwise, such as ø. */
  plainLetters: Record<string, string>;
  opening: { theme: number; day: Day };
  /** Null on the server, which has everything. */
  copy: Copy | null;
}

/** What a static copy holds. */
export interface Copy {
  pages: number[];
  /** The rankings above normal. */
  explained: [theme: number, day: Day][];
  clues: [page: number, day: Day][];
  shifts: (Span & { theme: number; peak: Day })[];
  /** The dates for which it has the server's own lists of stories. */
  ranges: Span[];
}

export interface Theme {
  name: string;
  views: Values;
}

export interface Break extends Span {
  label: string;
  note: string;
}

/** A story goes by one of its pages and a day of that page's rise, which later days do not change. */
export interface StoryKey {
  /** Null for a broad shift, which goes by the selected theme instead. */
  page: number | null;
  day: Day;
}

interface StorySummary extends Span {
  key: StoryKey;
  /** Of the page that names it. A broad shift has none. */
  title: string | null;
  peak: Day;
  /** In a list, within the dates asked for. */
  excess: number;
  /** The leading theme comes first. */
  themes: [number, ...number[]];
}

export interface Story extends StorySummary {
  /** For each of its themes, about how much it adds on its peak day. */
  heights: number[];
  /** Only in a static copy's list for any dates: the excess of each day up to the last. */
  daily?: number[];
  /** The titles of its largest pages. */
  pages: string[];
}

export interface StoryPage extends PageName, Span {
  description: string | null;
  peak: Day;
  excess: number;
  flag: Flag;
  /** The positions of the story's pages that it links to. Null if links are not stored. */
  links: number[] | null;
}

export interface WholeStory extends StorySummary {
  views: number;
  /** The excess of each day up to the last. It may begin with a run-up before `start`. */
  daily: number[];
  /** The same for the largest pages, and then for all others together if there are any. */
  curves: number[][];
  /** Largest first. A broad shift has one curve, and here the pages that rose most in the theme. */
  pages: StoryPage[];
}

export interface Stories {
  /** Largest first. */
  stories: Story[];
  /** The bursts that would be among them, but are flagged. */
  bots: (Span & { title: string; flag: string })[];
  /** Smaller ones were left out. */
  isCut: boolean;
}

export interface Residuals {
  baseline: Values;
  excess: Values;
  ratio: Values;
}

/** `value` is what the page adds to its seed: weighted views, or weighted views above normal. */
export type RankedPage = [
  id: number,
  title: string,
  views: number,
  weight: number,
  value: number,
  flag: Flag,
];
/** Why a page's views look like bot traffic, if they do. */
export type Flag = string | null;

/** The listed parts, `rest` and `mismatch` add up to `value`. */
export interface Sum {
  value: number;
  /** The parts that are not listed. */
  rest: number;
  /** Above normal only: each part has its own baseline, a median, and medians do not add up. */
  mismatch?: number;
}

export interface RankedSeed extends Sum {
  name: string;
  pages: RankedPage[];
}

export interface Ranking extends Sum {
  seeds: RankedSeed[];
}

export interface Page extends PageName {
  views: Values;
  /** The first day on which it existed, if that is after the data begin. */
  created: Day | null;
  /** Highest first. */
  spikes: Day[];
  /** Each path runs from one of the article's own categories up to a seed. */
  themes: { name: string; weight: number; why: string; paths: string[][] }[];
}

export interface Clues {
  clues: string[];
  isInStory: boolean;
}

/** What search ranks: all articles of a static copy, or those that the server found for a text. */
export interface Titles {
  /** `views` are those of the last stored month. */
  articles: (PageName & { views: number; redirects: [id: number, title: string][] })[];
  /** The article that the server takes the text to name. */
  named?: number | null;
}

export interface Coverage {
  buckets: { name: string; views: number; share: number }[];
  total: number;
  provenance: [label: string, value: string][];
}

/** The server answered, and has no such thing. */
export class NotFound extends Error {}
/** Nothing answered, which may pass. */
export class NoAnswer extends Error {}

/** Announces "lost" when a request gets no answer, and "back" when the server answers again. */
export const connection = new EventTarget();

const CACHED_ANSWERS = 200;
const answers = new Map<string, Promise<unknown>>();
let shownVersion: string | undefined;
let running = new AbortController();

/** Ends every request that is waiting, as those to a suspended server would do for ever. */
export function abandonRequests(): void {
  running.abort();
  running = new AbortController();
}

async function request(path: string, cache: RequestCache): Promise<{ version: string }> {
  const response = await fetch(`api/${path}`, { cache, signal: running.signal }).catch(() => {
    connection.dispatchEvent(new Event("lost"));
    throw new NoAnswer("The server did not answer.");
  });
  if (response.ok) return response.json();
  const explained = response.headers.get("content-type")?.startsWith("application/json");
  const message = explained ? (await response.json()).error : `api/${path}: HTTP ${response.status}.`;
  throw response.status === 404 ? new NotFound(message) : new Error(message);
}

/** Reloads the page if other data are served now. It then never resolves. */
export async function reloadIfOutdated(): Promise<void> {
  const isNew = async (path: string) => (await request(path, "reload")).version !== shownVersion;
  // Asking for the overview too renews the browser's copy, without which the page would reload for ever.
  if (!(await isNew("version.json")) || !(await isNew("overview.json"))) return;
  location.reload();
  await new Promise(() => {});
}

async function requestCurrent(path: string): Promise<unknown> {
  const payload = await request(path, "no-cache").catch(async (error) => {
    if (error instanceof NotFound) await reloadIfOutdated();
    throw error;
  });
  if (payload.version === shownVersion) return payload;
  await reloadIfOutdated();
  throw new Error("The data are being replaced.");
}

function get<T>(path: string): Promise<T> {
  const answer = answers.get(path) ?? requestCurrent(path);
  answers.delete(path);
  answers.set(path, answer);
  answer.catch((error) => error instanceof NotFound || answers.delete(path));
  const [oldest] = answers.keys();
  if (answers.size > CACHED_ANSWERS && oldest) answers.delete(oldest);
  return answer as Promise<T>;
}

export const api = {
  async overview(): Promise<Overview> {
    const overview = await request("overview.json", "default");
    shownVersion = overview.version;
    return overview as unknown as Overview;
  },
  coverage: () => get<Coverage>("coverage.json"),
  /** `dates` is FIRST..LAST. A static copy has only some of those, and "any" for the rest. */
  stories: (theme: number | null, dates: string) =>
    get<Stories>(`${theme === null ? "" : `themes/${theme}/`}stories/${dates}.json`),
  story: (page: number, date: string) => get<WholeStory>(`pages/${page}/story/${date}.json`),
  shift: (theme: number, date: string) => get<WholeStory>(`themes/${theme}/shift/${date}.json`),
  /** For each page, its days in each story that a static copy holds, and that story's key. */
  storyIndex: () =>
    get<{ pages: Record<number, [start: Day, end: Day, page: number, day: Day][]> }>("story-index.json"),
  residuals: (theme: number) => get<Residuals>(`themes/${theme}/residuals.json`),
  /** A month of rankings by day. Days without data are left out. */
  mostRead: (theme: number, month: string) =>
    get<{ days: Record<Day, Ranking> }>(`themes/${theme}/read/${month}.json`),
  aboveNormal: (theme: number, date: string) => get<Ranking>(`themes/${theme}/excess/${date}.json`),
  page: (id: number) => get<Page>(`pages/${id}.json`),
  titles: () => get<Titles>("titles.json"),
  clues: (page: number, date: string) => get<Clues>(`pages/${page}/clues/${date}.json`),
  search: (text: string, spellings: string[]) =>
    get<Titles>(`search.json?${new URLSearchParams({ q: text, words: spellings.join("|") })}`),
};

/** For `catch`: what is not there becomes null, and other failures stay failures. */
export const unlessAbsent = (error: Error) => (error instanceof NotFound ? null : Promise.reject(error));

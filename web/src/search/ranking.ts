/** Ranks titles for a typed text. The server and a static copy differ only in where the titles come from. */
import { greatest, rollup } from "d3";
import { api, type Overview, type PageName, type Titles } from "../api";
import { spaced } from "../format";
import { isOneTypo, type Pasted, parsePasted, spellingsOf, wordsOf } from "./words";

const MOST_MATCHES = 10;
const SHORTEST_WITH_TYPO = 3;
/** One typo in so long a text hardly ever makes another text that the reader could mean. */
const SURE_LENGTH = 8;

/** Points for each way of matching. A hundred times the views earn one more. */
const POINTS = {
  named: 40,
  sameTitle: 30,
  sameLetters: 20,
  longTypo: 7.5,
  wholeWords: 5,
  shortTypo: 4.5,
  beginnings: 3,
  wordTypo: 1,
  inside: -4,
};
type Way = keyof typeof POINTS;
const GUESSES: Way[] = ["longTypo", "shortTypo", "wordTypo"];
/** Further points, in proportion to how much of the title was typed. */
const PART_POINTS: Partial<Record<Way, number>> = { wholeWords: 2, beginnings: 0.5, wordTypo: 1 };

export interface Match extends PageName {
  /** The redirect that matched, if the article's own title matched less well. */
  redirect: string | null;
  /** It matches only if the text has a typo. */
  isGuess: boolean;
}

/** An article's title, or one of its redirects. */
interface Name extends PageName {
  article: Titles["articles"][0];
  words: string[];
  key: string;
}

const knownNames = new WeakMap<Titles, Name[]>();

function namesOf(titles: Titles, overview: Overview): Name[] {
  const names =
    knownNames.get(titles) ??
    titles.articles.flatMap((article) =>
      [[article.id, article.title] as const, ...article.redirects].map(([id, title]) => {
        const words = wordsOf(title, overview);
        return { article, id, title, words, key: words.join("") };
      }),
    );
  knownNames.set(titles, names);
  return names;
}

/** Whether each typed word fits a word of its own, in any order. */
function eachFits(typed: string[], words: string[], fits: (typed: string, word: string) => boolean): boolean {
  const left = [...words];
  return typed.every((one) => {
    const at = left.includes(one) ? left.indexOf(one) : left.findIndex((word) => fits(one, word));
    return at >= 0 && left.splice(at, 1);
  });
}

function waysOf(typed: string[], key: string, name: Name): Way[] {
  if (key === name.key) return ["sameLetters"];
  const allowsTypo = key.length >= SHORTEST_WITH_TYPO;
  const ways: Way[] = [];
  if (allowsTypo && isOneTypo(key, name.key)) ways.push(key.length >= SURE_LENGTH ? "longTypo" : "shortTypo");
  let typos = 0;
  const nearly = (one: string, word: string) =>
    word.startsWith(one) || (one.length >= SHORTEST_WITH_TYPO && isOneTypo(one, word) && !typos++);
  if (eachFits(typed, name.words, () => false)) ways.push("wholeWords");
  else if (eachFits(typed, name.words, (one, word) => word.startsWith(one))) ways.push("beginnings");
  else if (eachFits(typed, name.words, nearly)) ways.push("wordTypo");
  else if (typed.every((one) => name.words.some((word) => word.includes(one)))) ways.push("inside");
  return ways;
}

function rank(titles: Titles, overview: Overview, pasted: Pasted, spellings: string[][]): Match[] {
  const spelled = [pasted.title, pasted.title.replace(/^./u, (first) => first.toUpperCase())];
  const lower = pasted.title.toLowerCase();
  const fits = namesOf(titles, overview).flatMap((name) => {
    const fit = (way: Way, key = "") => {
      const part = ((PART_POINTS[way] ?? 0) * key.length) / Math.max(1, key.length, name.key.length);
      return { name, way, score: POINTS[way] + part + Math.log10(name.article.views + 1) / 2 };
    };
    const title = spaced(name.title);
    if (pasted.id ? name.id === pasted.id : spelled.includes(title)) return [fit("named")];
    if (name.id === titles.named) return [{ ...fit("named"), score: POINTS.named - 1 }];
    if (pasted.isExact) return [];
    if (title.toLowerCase() === lower) return [fit("sameTitle")];
    return spellings.flatMap((typed) => {
      const key = typed.join("");
      return waysOf(typed, key, name).map((way) => fit(way, key));
    });
  });
  // With this many plain matches the server looks for no typos within words.
  const hasEnough =
    fits.filter(({ way }) => way === "wholeWords" || way === "beginnings").length >= MOST_MATCHES;
  const kept = fits.filter(({ way }) => !hasEnough || way !== "wordTypo");
  const best = rollup(
    kept,
    (own) => {
      const top = greatest(own, ({ score }) => score) as (typeof own)[0];
      // An article that also matches without a typo is no guess.
      return {
        ...top,
        isGuess:
          own.every(({ way }) => GUESSES.includes(way) || way === "inside") && GUESSES.includes(top.way),
      };
    },
    ({ name }) => name.article,
  );
  return [...best]
    .sort(([a, one], [b, other]) => other.score - one.score || a.id - b.id)
    .slice(0, MOST_MATCHES)
    .map(([{ id, title }, { name, isGuess }]) => ({
      id,
      title,
      redirect: name.id === id ? null : name.title,
      isGuess,
    }));
}

/** Finds the articles that a text may mean. Without any, `note` says why. */
export async function search(overview: Overview, text: string): Promise<{ matches: Match[]; note: string }> {
  const pasted = parsePasted(text);
  const words = wordsOf(pasted.title, overview);
  const spellings = pasted.isExact || !words.length ? [] : spellingsOf(words);
  const titles = await (overview.copy
    ? api.titles()
    : api.search(
        text,
        spellings.map((typed) => typed.join(" ")),
      ));
  const wiki = (name: string) => name.toLowerCase().replace(/^(https:\/\/)?(www\.)?|\.m(?=\.)|\.org$/g, "");
  if (pasted.host && !titles.named && wiki(pasted.host) !== wiki(overview.site))
    return { matches: [], note: `That address is of another wiki, ${wiki(pasted.host)}.` };
  const held = overview.copy ? "the articles that this copy holds" : "the stored articles";
  const note = pasted.isExact
    ? `${pasted.id ? `Page ${pasted.id}` : `“${pasted.title}”`} is not among ${held}.`
    : `None of ${held} matches.`;
  return { matches: rank(titles, overview, pasted, spellings), note };
}

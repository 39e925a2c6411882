/** Searches the titles of a static copy, which has no server to do it. It ranks as `dashboard/search.py` does. */
import { range } from "d3";
import type { Match, Titles } from "./api";
import { spaced } from "./format";

const MOST_MATCHES = 10;
const LETTERS_PER_TYPO = 5;
const MOST_TYPOS = 2;

type Name = Titles["articles"][0][0];

/** The letters and digits of a text, without capitals or accents. */
function searchKey(text: string, plainLetters: Titles["plainLetters"]): string {
  const letters =
    text
      .normalize("NFKD")
      .toLowerCase()
      .replace(/[\u0300-\u036f]/g, "")
      .match(/[\p{L}\p{M}\p{N}]/gu) ?? [];
  return letters.map((letter) => plainLetters[letter] ?? letter).join("");
}

/** The title or page id that a text or a pasted address names, and the address's host. */
function parsePasted(text: string): { title: string; id?: number; host?: string } {
  const address = /^(?:https?:)?(?:\/\/)?((?:[\w-]+\.)*wik\w+\.org)(\/[^?#]*)?(\?[^#]*)?/i.exec(text);
  const [, host, path = "", query] = address ?? [];
  const given = new URLSearchParams(query);
  const raw = host
    ? (given.get("title") ?? path.replace(/^\/[^/]*\/?/, ""))
    : text.replace(/^\[\[([^|]*).*\]\]$/, "$1");
  // The parser of queries decodes what it can, where decodeURIComponent would refuse "100%".
  const title = new URLSearchParams(`t=${raw.replace(/[+&]/g, encodeURIComponent)}`).get("t") ?? "";
  return { title: spaced(title.replace(/(.)#.*/, "$1")).trim(), id: Number(given.get("curid")), host };
}

/** How many letters must be added, dropped, changed or swapped to find `wanted` somewhere in `key`. */
function typosWithin(wanted: string, key: string): number {
  let [before, last] = [range(wanted.length + 1), range(wanted.length + 1)];
  let fewest = wanted.length;
  for (let k = 0; k < key.length; k++) {
    const next = [0];
    for (let w = 0; w < wanted.length; w++) {
      const swapped =
        w && wanted[w] === key[k - 1] && wanted[w - 1] === key[k] ? (before[w - 1] as number) + 1 : Infinity;
      const kept = (last[w] as number) + Number(wanted[w] !== key[k]);
      next.push(Math.min(kept, swapped, (last[w + 1] as number) + 1, (next[w] as number) + 1));
    }
    [before, last] = [last, next];
    fewest = Math.min(fewest, next.at(-1) as number);
  }
  return fewest;
}

export function searchTitles(
  { articles, plainLetters }: Titles,
  site: string,
  text: string,
): { matches: Match[]; note?: string } {
  const { title, id, host } = parsePasted(text);
  const wiki = (name: string) => name.toLowerCase().replace(/^(https:\/\/)?(www\.)?|\.m(?=\.)|\.org$/g, "");
  if (host && wiki(host) !== wiki(site))
    return { matches: [], note: `That address is of another wiki, ${wiki(host)}.` };
  const wanted = searchKey(title, plainLetters);
  const matches = new Map<number, Match>();
  const add = (fits: (name: Name, isOwn: boolean) => boolean) => {
    for (const names of articles) {
      const [own, name] = [names[0] as Name, names.find((one, index) => fits(one, !index))];
      if (matches.size === MOST_MATCHES) return;
      if (!name || matches.has(own[0])) continue;
      matches.set(own[0], { id: own[0], title: own[1], ...(name !== own && { redirect: name[1] }) });
    }
  };
  const capitalised = title.replace(/^./u, (first) => first.toUpperCase());
  add(([pageId, name]) => (id ? pageId === id : [title, capitalised].includes(spaced(name))));
  if (!wanted || id) return { matches: [...matches.values()] };
  add(([, name]) => spaced(name).toLowerCase() === title.toLowerCase());
  add(([, , key]) => key === wanted);
  add(([, , key], isOwn) => isOwn && key.includes(wanted));
  if (matches.size) return { matches: [...matches.values()] };
  const isClose = (key: string, typos: number) => Math.abs(key.length - wanted.length) <= typos;
  for (const typos of range(1, Math.min(MOST_TYPOS, Math.round(wanted.length / LETTERS_PER_TYPO)) + 1)) {
    add(([, , key]) => isClose(key, typos) && typosWithin(wanted, key) <= typos);
    add(([, , key], isOwn) => isOwn && typosWithin(wanted, key) <= typos);
  }
  return { matches: [...matches.values()] };
}

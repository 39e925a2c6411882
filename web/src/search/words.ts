/** Texts as search compares them. `dashboard/search_words.py` does the same to the server's titles. */
import type { Overview } from "../api";
import { spaced } from "../format";

const ROMAN_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];

/** Runs of letters and digits, without capitals or accents. */
export function wordsOf(text: string, { plainLetters }: Overview): string[] {
  const plain = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f'’]/g, "")
    .replace(/[^ -~]/gu, (letter) => plainLetters[letter] ?? letter);
  return plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** The words as typed and, if that differs, with small numbers as in "World War II". */
export function spellingsOf(words: string[]): string[][] {
  const roman = words.map((word, at) =>
    at && /^[1-3]?\d$/.test(word)
      ? "x".repeat(Math.floor(Number(word) / 10)) + ROMAN_UNITS[Number(word) % 10] || word
      : word,
  );
  return roman.join() === words.join() ? [words] : [words, roman];
}

/** Whether two texts differ by one letter added, dropped or changed, or by two swapped. */
export function isOneTypo(a: string, b: string): boolean {
  if (a === b || Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const agree = (inA: number, inB: number) => a.slice(at + inA) === b.slice(at + inB);
  return (
    agree(1, 0) || agree(0, 1) || agree(1, 1) || (a[at] === b[at + 1] && a[at + 1] === b[at] && agree(2, 2))
  );
}

export interface Pasted {
  title: string;
  /** An address or a link means one page, and no other. */
  isExact: boolean;
  id: number;
  host: string | undefined;
}

/** The title or page id that a text or a pasted address names, and the address's host. */
export function parsePasted(text: string): Pasted {
  const address = /^(?:https?:)?(?:\/\/)?((?:[\w-]+\.)*wik\w+\.org)(\/[^?#]*)(\?[^#]*)?/i.exec(text);
  const [, host, path = "", query] = address ?? [];
  const given = new URLSearchParams(query);
  const raw = host
    ? (given.get("title") ?? path.replace(/^\/[^/]*\/?/, ""))
    : text.replace(/^\[\[([^|]*).*\]\]$/, "$1");
  // The parser of queries decodes what it can, where decodeURIComponent would refuse "100%".
  const title = new URLSearchParams(`t=${raw.replace(/[+&]/g, encodeURIComponent)}`).get("t") ?? "";
  const id = Number(given.get("curid"));
  return { title: spaced(title.replace(/(.)#.*/, "$1")).trim(), isExact: raw !== text, id, host };
}

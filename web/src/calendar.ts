import { range, utcFormat } from "d3";
import type { Day, Span } from "./api";

const MS_PER_DAY = 86_400_000;

export const toDate = (day: Day) => new Date(day * MS_PER_DAY);
export const toDay = (date: Date): Day => Math.floor(date.getTime() / MS_PER_DAY);
export const yearOf = (day: Day) => toDate(day).getUTCFullYear();
/** `month` counts from 0. A date past the month's end runs on into the next. */
export const dayOf = (year: number, month: number, date: number) => Date.UTC(year, month, date) / MS_PER_DAY;
export const yearSpan = (year: number): Span => ({ start: dayOf(year, 0, 1), end: dayOf(year, 11, 31) });

export function dayFormat(pattern: string): (day: Day) => string {
  const write = utcFormat(pattern);
  return (day) => write(toDate(day));
}

export const isoDate = dayFormat("%Y-%m-%d");
export const isoMonth = dayFormat("%Y-%m");
export const shortDate = dayFormat("%-d %b %Y");
const dayOfMonth = dayFormat("%-d");
const dayAndMonth = dayFormat("%-d %b");
export const longDate = dayFormat("%A %-d %B %Y");

export function parseDate(text: string | null | undefined): Day | null {
  const day = toDay(new Date(`${text}T00:00Z`));
  return Number.isNaN(day) || isoDate(day) !== text ? null : day;
}

/** Reads 2020, 2020-03 or 2020-03-01. */
export function parsePeriod(text: string): Span | null {
  const start = parseDate(text + "-01-01".slice(Math.max(0, text.length - 4)));
  if (start === null) return null;
  if (text.length === 4) return yearSpan(yearOf(start));
  return { start, end: text.length === 7 ? dayOf(yearOf(start), Number(text.slice(5)), 0) : start };
}

/** "8–11 Sep 2022": what both ends share is said once. */
export function spanText({ start, end }: Span): string {
  if (start === end) return shortDate(end);
  if (isoMonth(start) === isoMonth(end)) return `${dayOfMonth(start)}–${shortDate(end)}`;
  return `${(yearOf(start) === yearOf(end) ? dayAndMonth : shortDate)(start)} – ${shortDate(end)}`;
}

export const lengthOf = ({ start, end }: Span) => end - start + 1;
export const daysOf = ({ start, end }: Span): Day[] => range(start, end + 1);
export const contains = ({ start, end }: Span, day: Day) => start <= day && day <= end;
export const overlaps = (a: Span, b: Span) => a.start <= b.end && b.start <= a.end;
export const clampDay = ({ start, end }: Span, day: Day) => Math.max(start, Math.min(end, day));
export const sameSpan = (a: Span, b: Span) => a.start === b.start && a.end === b.end;
/** The days of `span` that lie inside `bounds`, if any do. */
export const within = (span: Span, bounds: Span): Span | null =>
  overlaps(span, bounds) ? { start: clampDay(bounds, span.start), end: clampDay(bounds, span.end) } : null;

/** `length` days centred on `day`, moved or cut to stay inside `bounds`. */
export function around(day: Day, length: number, bounds: Span): Span {
  const start = Math.max(bounds.start, Math.min(day - Math.floor(length / 2), bounds.end - length + 1));
  return { start, end: Math.min(bounds.end, start + length - 1) };
}

/** Sums the themes' daily views into the weeks or days of a range. */
import { greatest, sum } from "d3";
import type { Day, Overview, Span } from "./api";
import { daysOf, lengthOf } from "./calendar";

const LEAST_DAYS_FOR_WEEKS = 70;
const FIRST_MONDAY: Day = 4;

export interface Period extends Span {
  completeDays: number;
  /** By theme, the mean of the complete days, so that a cut week is no dip. Null if there are none. */
  views: (number | null)[];
  /** By theme, a ratio of sums. */
  share: (number | null)[];
}

export const stepOf = (range: Span) => (lengthOf(range) < LEAST_DAYS_FOR_WEEKS ? "day" : "week");

function sumPeriod({ start, themes }: Overview, span: Span): Period {
  const complete = daysOf(span).filter((day) => themes[0]?.views[day - start] != null);
  const sums = themes.map(({ views }) =>
    complete.reduce((total, day) => total + (views[day - start] ?? 0), 0),
  );
  const divided = (by: number) => sums.map((part) => (by ? part / by : null));
  return {
    ...span,
    completeDays: complete.length,
    views: divided(complete.length),
    share: divided(sum(sums)),
  };
}

/** Weeks run from Monday, and those at the ends hold only the range's days. */
export function periodsOf(overview: Overview, range: Span): Period[] {
  const periods: Period[] = [];
  for (let start = range.start; start <= range.end; ) {
    const end =
      stepOf(range) === "day" ? start : Math.min(range.end, start + 6 - ((start - FIRST_MONDAY) % 7));
    periods.push(sumPeriod(overview, { start, end }));
    start = end + 1;
  }
  return periods;
}

export function busiestDay({ start, themes }: Overview, theme: number, span: Span): Day {
  return greatest(daysOf(span), (day) => themes[theme]?.views[day - start] ?? -1) ?? span.start;
}

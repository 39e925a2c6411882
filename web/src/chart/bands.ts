/** The shapes of a stack, and where a name fits inside one. */
import { max, min } from "d3";

/** A band's cross-section: at `at` along the stream it reaches from `low` to `high`, in pixels. */
export interface Slice {
  at: number;
  low: number;
  high: number;
}

/**
 * The middle of the roomiest place for a box `length` long and `thickness` thick, if there is any.
 * It keeps clear of the `avoided` stretches of the stream.
 */
export function roomInside(
  slices: (Slice | null)[],
  length: number,
  thickness: number,
  avoided: [number, number][],
) {
  const ends = slices.filter((slice) => slice !== null);
  const [first, last] = [ends[0]?.at ?? 0, ends.at(-1)?.at ?? 0];
  let best: { at: number; across: number; room: number; score: number } | null = null;
  let [from, to] = [0, 0];
  for (let start = first + 6; start + length <= last - 6; start += 8) {
    while ((slices[to]?.at ?? -Infinity) < start + length) to++;
    for (let i = from; i < to && (slices[i]?.at ?? -Infinity) <= start; i++) if (slices[i]) from = i;
    const covered = slices.slice(from, to + 1);
    if (covered.includes(null) || avoided.some(([a, b]) => a < start + length && start < b)) continue;
    const low = max(covered as Slice[], (slice) => slice.low) ?? 0;
    const room = (min(covered as Slice[], (slice) => slice.high) ?? 0) - low;
    const at = start + length / 2;
    // Of places that are nearly as roomy, the more central reads better.
    const score = room * (1 - (0.5 * Math.abs(at - (first + last) / 2)) / (last - first));
    if (room >= thickness && score > (best?.score ?? 0)) best = { at, across: low + room / 2, room, score };
  }
  return best;
}

/** The shapes of a stack, and where a name fits inside one. */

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
    if (avoided.some(([a, b]) => a < start + length && start < b)) continue;
    let [low, high] = [-Infinity, Infinity];
    for (let i = from; i <= to; i++) {
      // A place that covers a missing slice has no room.
      low = Math.max(low, slices[i]?.low ?? Infinity);
      high = Math.min(high, slices[i]?.high ?? 0);
    }
    const room = high - low;
    const at = start + length / 2;
    // Of places that are nearly as roomy, the more central reads better.
    const score = room * (1 - (0.5 * Math.abs(at - (first + last) / 2)) / (last - first));
    if (room >= thickness && score > (best?.score ?? 0)) best = { at, across: low + room / 2, room, score };
  }
  return best;
}

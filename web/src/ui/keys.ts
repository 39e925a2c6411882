/** Arrow keys, and lists that take one stop of the Tab key. */

const ARROWS: Record<string, [right: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Alt or Cmd with an arrow is the browser's Back or Forward. */
export const arrowOf = ({ key, altKey, metaKey }: KeyboardEvent) =>
  altKey || metaKey ? undefined : ARROWS[key];

const CURRENT = "[aria-pressed=true], [aria-current=true], [aria-expanded=true]";

/**
 * Makes the items of `root` one tab stop, with the arrows, Home and End moving among them. With a
 * `rowSelector`, left and right stay in a row. Returns the function to call when the items have changed.
 */
export function oneTabStop(root: HTMLElement, selector: string, rowSelector?: string): () => void {
  const itemsIn = (parent: Element) => [...parent.querySelectorAll<HTMLElement>(selector)];
  const placeStop = () => {
    const items = itemsIn(root);
    const stop =
      items.find((item) => item === document.activeElement) ?? items.find((item) => item.matches(CURRENT));
    for (const item of items) item.tabIndex = item === (stop ?? items[0]) ? 0 : -1;
  };
  const onKey = (event: KeyboardEvent) => {
    const rows = rowSelector
      ? [...root.querySelectorAll(rowSelector)].map(itemsIn)
      : itemsIn(root).map((item) => [item]);
    const row = rows.findIndex((items) => items.includes(event.target as HTMLElement));
    const [right, down] =
      arrowOf(event) ?? { Home: [0, -row], End: [0, rows.length - 1 - row] }[event.key] ?? [];
    if (row < 0 || right === undefined || down === undefined) return;
    event.preventDefault();
    const column = (rows[row] as HTMLElement[]).indexOf(event.target as HTMLElement);
    const next = rowSelector ? rows[row + down]?.[column + right] : rows[row + down + right]?.[0];
    next?.focus();
  };
  root.addEventListener("keydown", onKey);
  root.addEventListener("focusin", placeStop);
  placeStop();
  return placeStop;
}

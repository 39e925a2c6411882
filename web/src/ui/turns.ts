/** A change can redraw several charts. Those that the reader sees are painted first. */
import type { Loader } from "./latest";

/** A slow chart holds up the others no longer than this. */
const LONGEST_WAIT_MS = 200;

const loaders = new Map<Element, Loader>();
const inWindow = new Set<Element>();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inWindow[isIntersecting ? "add" : "delete"](target);
});

const isInSight = (root: Element) =>
  document.querySelector("dialog[open]") ? root.closest("dialog[open]") !== null : inWindow.has(root);
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

export function takeTurns(root: Element, loader: Loader): void {
  loaders.set(root, loader);
  observer.observe(root);
}

/** Resolves at once for a chart in sight, and for any other when those have been painted. */
export async function turnOf(root: Element): Promise<void> {
  const first = [...loaders].flatMap(([other, { pending }]) =>
    pending && isInSight(other) ? [pending] : [],
  );
  if (isInSight(root) || !first.length) return;
  const patience = new Promise((done) => setTimeout(done, LONGEST_WAIT_MS));
  await Promise.race([Promise.all(first).then(painted), patience]);
}

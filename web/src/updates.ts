/** A page that is left open follows `run`, a republished copy, and a server that stops and starts again. */
import { abandonRequests, connection, NoAnswer, type Overview, reloadIfOutdated } from "./api";
import { h } from "./ui/dom";

const CHECK_MS = 3000;
const PATIENCE_MS = 6000;

export function followUpdates({ copy }: Overview): void {
  const line = h(
    "p",
    { className: "card offline", popover: "manual", role: "alert" },
    "The server does not answer. The page will carry on by itself when it does.",
  );
  connection.addEventListener("lost", () => {
    document.body.append(line);
    line.togglePopover(true);
  });
  const check = async () => {
    if (document.hidden) return;
    const timer = setTimeout(abandonRequests, PATIENCE_MS);
    const failure = await reloadIfOutdated().catch((error: Error) => error);
    clearTimeout(timer);
    if (failure instanceof NoAnswer || !line.isConnected) return;
    line.remove();
    connection.dispatchEvent(new Event("back"));
  };
  addEventListener("focus", check);
  document.addEventListener("visibilitychange", check);
  const repeat = async () => {
    if (!copy || line.isConnected) await check();
    setTimeout(repeat, CHECK_MS);
  };
  setTimeout(repeat, CHECK_MS);
}

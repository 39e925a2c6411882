import type { App } from "../app";
import { button, h } from "./dom";

/** Fills a dialog, and keeps it open for as long as the state says. `tool` stands beside its Close button. */
export function stateDialog(
  app: App,
  dialog: HTMLDialogElement,
  { isOpen, close }: { isOpen: () => boolean; close: () => void },
  tool: HTMLElement,
  ...parts: HTMLElement[]
): void {
  const leave = () => isOpen() && close();
  const closer = Object.assign(button("Close", leave), { autofocus: true });
  dialog.append(h("div", "sheet", h("div", "bar", tool, closer), ...parts));
  dialog.onclose = () => dialog.open || leave();
  dialog.onmousedown = (event) => event.target === dialog && leave();
  app.watch(isOpen, () => (isOpen() ? dialog.showModal() : dialog.close()));
}

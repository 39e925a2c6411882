/** A line at the foot of the window that says why something did not happen. It stays until the next change. */
import { button, h } from "./dom";

const box = h("div", { className: "card notice", popover: "manual", role: "alert" });

export function showNotice(text: string, action?: HTMLElement): void {
  // Outside an open dialog nothing can be clicked or is read out.
  (document.querySelector("dialog[open]") ?? document.body).append(box);
  box.replaceChildren(h("p", {}, text), action ?? "", button("×", hideNotice, "Dismiss"));
  box.togglePopover(true);
}

export function hideNotice(): void {
  box.remove();
}

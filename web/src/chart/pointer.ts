import { brushX, type D3BrushEvent, pointer } from "d3";
import type { Span } from "../api";
import { around } from "../calendar";
import type { Svg } from "../ui/dom";
import { hideTip, holdTip, showTip, type Tip } from "../ui/tooltip";
import { type Box, type Frame, rectangle, segment } from "./frame";

/** A press that moves fewer pixels than this is a click. */
export const SLIP = 6;
/** How many pixels to each side a mouse and a finger may have meant. */
export const MOUSE_REACH = 3;
const FINGER_REACH = 10;

/** What lies under the pointer. */
export interface Target {
  tip: Tip;
  /** A hairline goes through this x, or else this y. */
  at: { x: number } | { y: number };
  choose: () => void;
}

/** Gives a chart its tooltip, hairline and click. Returns the layer that takes the pointer. */
export function trackPointer(
  svg: Svg,
  box: Box,
  targetAt: (x: number, y: number, reach: number) => Target | null,
) {
  const layer = svg.append("g").attr("class", "pointer screen-only");
  rectangle(layer, "hit", box);
  const target = (event: PointerEvent) =>
    targetAt(...pointer(event, svg.node()), event.pointerType === "mouse" ? MOUSE_REACH : FINGER_REACH);
  const clear = () => {
    layer.select(".hairline").remove();
    hideTip();
  };
  const hover = (event: PointerEvent) => {
    const found = event.buttons && event.pointerType === "mouse" ? null : target(event);
    if (!found) return clear();
    const { at, tip } = found;
    layer.select(".hairline").remove();
    if ("x" in at) segment(layer, "hairline", at.x, box.top, at.x, box.bottom);
    else segment(layer, "hairline", box.left, at.y, box.right, at.y);
    showTip(event, tip);
  };
  // A click's position is rounded, and a tap's is moved, so either could pick another day than was pointed at.
  let pressed: PointerEvent | undefined;
  const press = (event: PointerEvent) => {
    pressed = event;
  };
  const choose = () => {
    const found = pressed && target(pressed);
    if (found && pressed?.pointerType === "touch") holdTip(pressed, found.tip, svg.node() as Element);
    pressed = undefined;
    found?.choose();
  };
  // A brush swallows the click of a mouse that has moved at all.
  const release = (event: PointerEvent) => {
    if (!pressed || event.pointerType === "touch") return;
    const moved = Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY);
    if (moved < SLIP && event.button === 0) choose();
    pressed = undefined;
  };
  return layer
    .on("pointermove", hover)
    .on("pointerleave", clear)
    .on("pointerdown", press)
    .on("pointerup", release)
    .on("click", choose);
}

const LEAST_ZOOM_DAYS = 7;

/** Dragging a mouse across the layer zooms. Fingers are left to scroll the page. */
export function dragToZoom(
  layer: ReturnType<typeof trackPointer>,
  frame: Frame,
  zoom: (span: Span) => void,
): void {
  const brush = brushX<unknown>()
    .extent([
      [frame.left, frame.top],
      [frame.right, frame.bottom],
    ])
    .touchable(false)
    .on("end", ({ selection, sourceEvent }: D3BrushEvent<unknown>) => {
      if (!selection || !sourceEvent) return;
      const [start, end] = (selection as [number, number]).map(frame.dayAt) as [number, number];
      const [left, right] = selection as [number, number];
      const length = Math.max(LEAST_ZOOM_DAYS, end - start + 1);
      layer.call(brush.clear);
      if (right - left >= SLIP) zoom(around(Math.ceil((start + end) / 2), length, frame.span));
    });
  layer.call(brush);
}

import { area, least, line } from "d3";
import type { Day, Values } from "../api";
import type { App } from "../app";
import { daysOf } from "../calendar";
import type { Group, Svg } from "../ui/dom";
import type { Frame } from "./frame";
import { MOUSE_REACH } from "./pointer";

const tenth = (pixels: number) => Math.round(pixels * 10) / 10;

/** Draws daily values in a frame. A day for which `y` gives no number is a gap. */
export function seriesPen(app: App, svg: Svg, frame: Frame, y: (value: number) => number) {
  const days = daysOf(frame.span);
  const yOn = (values: Values) => (day: Day) => {
    const value = app.valueOn(values, day);
    return value === null ? Number.NaN : y(value);
  };
  const isDrawn = (values: Values) => {
    const yOf = yOn(values);
    return (day: Day) => Number.isFinite(yOf(day));
  };
  const dayWidth = frame.x(1) - frame.x(0);
  return {
    line(values: Values, className: string) {
      const path = line(frame.x, yOn(values)).defined(isDrawn(values)).digits(1);
      const width = dayWidth < 1 ? 1 : 1.8;
      return svg
        .append("path")
        .attr("class", `series ${className}`)
        .attr("d", path(days))
        .attr("stroke-width", width);
    },
    fill(values: Values) {
      const path = area(frame.x, () => frame.bottom, yOn(values))
        .defined(isDrawn(values))
        .digits(1);
      return svg.append("path").attr("class", "wash").attr("d", path(days));
    },
    /** A bar from zero for each value that `keep` accepts. */
    bars(values: Values, keep: (value: number) => boolean) {
      const [zero, yOf] = [tenth(y(0)), yOn(values)];
      const kept = days.filter(isDrawn(values)).filter((day) => keep(app.valueOn(values, day) as number));
      const path = kept.map((day) => `M${tenth(frame.x(day))},${zero}V${tenth(yOf(day))}`);
      return svg
        .append("path")
        .attr("d", path.join(""))
        .attr("stroke-width", Math.max(1, dayWidth * 0.75));
    },
    /** Where days are narrower than a pointer is precise, the nearest point is meant: a peak or a dip. */
    dayNear(columns: Values[], atX: number, atY: number, reach: number): Day {
      if (dayWidth >= 2 * MOUSE_REACH) return frame.dayAt(atX);
      const near = daysOf({ start: frame.dayAt(atX - reach), end: frame.dayAt(atX + reach) });
      const points = columns.flatMap((values) =>
        near.filter(isDrawn(values)).map((day) => ({ day, y: yOn(values)(day) })),
      );
      return (
        least(points, (point) => Math.hypot(frame.x(point.day) - atX, point.y - atY))?.day ?? frame.dayAt(atX)
      );
    },
    dot(layer: Group, values: Values, day: Day, colour: string) {
      if (!isDrawn(values)(day)) return;
      const dot = layer.append("circle").attr("class", "dot").attr("r", 4.5).attr("fill", colour);
      dot.attr("cx", frame.x(day)).attr("cy", yOn(values)(day));
    },
  };
}

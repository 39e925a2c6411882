/** The frame of a chart: heading, controls, downloads, and its loading, empty and error states. */
import { select } from "d3";
import type { App } from "../app";
import { isDark } from "../colours";
import type { State } from "../state";
import { type Group, h, keepingFocus, retryButton, type Svg, statusLine, watchWidth } from "./dom";
import { downloadButtons, type Figure, fullSubtitle, type Heading, type Table } from "./download";
import { arrowOf } from "./keys";
import { type Loader, latestOnly } from "./latest";
import { hideTip } from "./tooltip";
import { takeTurns, turnOf } from "./turns";

export interface Canvas {
  svg: Svg;
  width: number;
  /** It is drawn for a file, not for the screen. */
  isSaved: boolean;
}

interface Picture {
  height: number;
  table: () => Table;
  /** What a saved picture says under the chart. */
  notes?: string[];
}

/** What a view drew, or the reason why there was nothing to draw. */
export type Drawn = (Picture | { empty: string }) & {
  /** Shows the selected theme and day in an empty layer above the picture, and may put their value in words. */
  mark?: (layer: Group) => string | undefined;
};

export interface Chart<Data> {
  /** The parts of the state that the picture depends on. A new selection alone only calls `mark`. */
  depends: (state: State) => unknown;
  heading: (data?: Data) => Heading;
  controls: HTMLElement[];
  hint: string;
  /** A saved picture has this width, whatever the screen's. */
  savedWidth?: number;
  /** What the arrow keys do, and how to say so. Without it the chart's own parts take the focus. */
  keys?: { help: string; move: (right: number, down: number) => void; page?: (direction: number) => void };
  load: () => Promise<Data> | Data;
  draw: (canvas: Canvas, data: Data) => Drawn;
}

const SAVED_WIDTH = 960;
const WIDEST_SAVED = 2400;

export class Panel<Data> {
  readonly body = h("div", "plot");
  readonly footer = h("footer");
  private readonly svg: Svg = select(this.body).append("svg").attr("height", 0);
  private readonly title = h("h2");
  private readonly subtitle = h("p", "subtitle");
  private readonly readout = statusLine("readout");
  private readonly message = h("div", { className: "message", role: "status" });
  private readonly loader: Loader;
  private readonly width: () => number;
  private shown?: { data: Data; drawn: Drawn; layer: Group };

  constructor(
    app: App,
    private readonly root: HTMLElement,
    private readonly chart: Chart<Data>,
  ) {
    this.body.append(this.message);
    this.footer.append(
      this.readout,
      h("p", "hint", chart.hint),
      downloadButtons(app, () => this.figure()),
    );
    const controls = h("div", "controls", ...chart.controls);
    root.classList.add("panel");
    root.append(
      h("header", {}, h("div", "heading", this.title, this.subtitle), controls),
      this.body,
      this.footer,
    );
    this.width = watchWidth(this.body, () => this.refresh());
    this.loader = latestOnly(root, {
      load: async () => {
        await app.settled();
        await turnOf(this.body);
        return chart.load();
      },
      done: (data) => keepingFocus(this.body, () => this.draw(data)),
      failed: (message) => {
        this.shown = undefined;
        this.show(
          "error",
          message,
          retryButton(() => this.refresh()),
        );
      },
    });
    takeTurns(this.body, this.loader);
    this.listenToKeys();
    app.watch(
      (state) => [chart.depends(state), isDark()],
      () => this.refresh(),
    );
    app.watch(
      ({ theme, day }) => [theme, day],
      () => this.loader.pending || this.mark(),
    );
  }

  private listenToKeys(): void {
    const { keys } = this.chart;
    this.svg.attr("role", keys ? "application" : "group").attr("tabindex", keys ? 0 : null);
    this.svg.on("keydown", (event: KeyboardEvent) => {
      const arrow = arrowOf(event);
      const direction = { PageUp: -1, PageDown: 1 }[event.key];
      if (keys && arrow) keys.move(...arrow);
      else if (keys?.page && direction) keys.page(direction);
      else return;
      event.preventDefault();
    });
  }

  private refresh(): void {
    this.writeHeading();
    if (!this.loader.pending) this.show("loading", "Loading…");
    this.loader.refresh();
  }

  private writeHeading(data?: Data): void {
    const heading = this.chart.heading(data);
    this.title.textContent = heading.title;
    this.subtitle.textContent = fullSubtitle(heading);
    this.svg.attr("aria-label", `${heading.title}. ${this.chart.keys?.help ?? ""}`);
  }

  private draw(data: Data): void {
    hideTip();
    this.writeHeading(data);
    const { svg } = this;
    const width = this.width();
    svg.attr("width", width).selectChildren().remove();
    const drawn = width ? this.chart.draw({ svg, width, isSaved: false }, data) : { empty: "" };
    this.shown = { data, drawn, layer: svg.append("g").attr("class", "marks") };
    svg.attr("height", "empty" in drawn ? 0 : drawn.height);
    this.mark();
    if ("empty" in drawn) this.show("empty", drawn.empty);
    else this.show("ready", "");
  }

  private mark(): void {
    if (!this.shown) return;
    const { drawn, layer } = this.shown;
    layer.selectChildren().remove();
    this.readout.textContent = drawn.mark?.(layer) ?? "";
  }

  /** Waits for the chart, then draws it once more, without the selection, into an element off the screen. */
  private async figure(): Promise<Figure> {
    while (this.loader.pending) await this.loader.pending;
    if (!this.shown || "empty" in this.shown.drawn)
      throw new Error(this.message.firstChild?.textContent ?? "");
    return this.savedPicture(this.shown.data, this.chart.savedWidth ?? SAVED_WIDTH);
  }

  /** A picture has no tooltip, so it is made wider until no name is cut short. */
  private savedPicture(data: Data, width: number): Figure {
    const svg = select(h("div", "off-screen")).append("svg").attr("width", width);
    const { height, table, notes = [] } = this.chart.draw({ svg, width, isSaved: true }, data) as Picture;
    const node = svg.node() as SVGSVGElement;
    const isCut = [...node.querySelectorAll("text")].some((text) => text.textContent?.includes("…"));
    if (isCut && width < WIDEST_SAVED) return this.savedPicture(data, width + SAVED_WIDTH / 4);
    return { ...this.chart.heading(data), svg: node, width, height, notes, table: table() };
  }

  private show(status: "loading" | "ready" | "empty" | "error", text: string, action?: HTMLElement): void {
    this.root.dataset.status = status;
    this.message.replaceChildren(h("p", {}, text), action ?? "");
  }
}

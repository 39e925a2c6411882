/** The frame of a chart: heading, controls, downloads, and its loading, empty and error states. */
import { select } from "d3";
import type { App } from "../app";
import { isDark } from "../colours";
import type { State } from "../state";
import { button, h, keepingFocus, onWidthChange, type Svg } from "./dom";
import { downloadButtons, type Heading, type Table } from "./download";
import { hideTip } from "./tooltip";

export interface Canvas {
  svg: Svg;
  width: number;
}

/** What a view drew, or the reason why there was nothing to draw. */
export type Drawn = { height: number; table: () => Table } | { empty: string };

export interface Chart<Data> {
  /** The parts of the state that the picture depends on. */
  depends: (state: State) => unknown;
  heading: (data?: Data) => Heading;
  controls: HTMLElement[];
  hint: string;
  /** What the arrow keys do, and how to say so. Without it the chart's own parts take the focus. */
  keys?: { help: string; move: (right: number, down: number) => void };
  load: () => Promise<Data> | Data;
  draw: (canvas: Canvas, data: Data) => Drawn;
}

const ARROWS: Record<string, [right: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export class Panel<Data> {
  readonly body = h("div", "plot");
  readonly footer = h("footer");
  private readonly title = h("h2");
  private readonly subtitle = h("p", "subtitle");
  private readonly message = h("div", { className: "message", role: "status" });
  private readonly svg: Svg = select(this.body).append("svg").attr("height", 0);
  private heading: Heading = { title: "", subtitle: "" };
  private table: () => Table = () => [];
  private latestRequest = 0;

  constructor(
    app: App,
    private readonly root: HTMLElement,
    private readonly chart: Chart<Data>,
  ) {
    const downloads = downloadButtons(app, () => ({
      ...this.heading,
      svg: this.svg.node() as SVGSVGElement,
      table: this.table,
    }));
    this.body.append(this.message);
    this.footer.append(h("p", "hint", chart.hint), downloads);
    const controls = h("div", "controls", ...chart.controls);
    root.classList.add("panel");
    root.append(
      h("header", {}, h("div", "heading", this.title, this.subtitle), controls),
      this.body,
      this.footer,
    );
    this.listenToKeys();
    app.watch(
      (state) => [chart.depends(state), isDark()],
      () => this.refresh(),
    );
    onWidthChange(this.body, () => this.refresh());
  }

  private listenToKeys(): void {
    const { keys } = this.chart;
    this.svg.attr("role", keys ? "application" : "group").attr("tabindex", keys ? 0 : null);
    this.svg.on("keydown", (event: KeyboardEvent) => {
      const arrow = ARROWS[event.key];
      if (!keys || !arrow || event.altKey || event.metaKey) return;
      event.preventDefault();
      keys.move(...arrow);
    });
  }

  /** One load runs at a time, so a held key cannot pile up slow requests. Only the latest is drawn. */
  private async refresh(): Promise<void> {
    const request = ++this.latestRequest;
    this.writeHeading();
    if (this.root.dataset.status === "loading") return;
    this.show("loading", "Loading…");
    try {
      const data = await this.chart.load();
      if (request === this.latestRequest) return keepingFocus(this.body, () => this.draw(data));
    } catch (error) {
      const retry = button("Try again", () => this.refresh());
      if (request === this.latestRequest)
        return this.show("error", `This could not be loaded. ${(error as Error).message}`, retry);
    }
    delete this.root.dataset.status;
    this.refresh();
  }

  private writeHeading(data?: Data): void {
    this.heading = this.chart.heading(data);
    const { title, subtitle } = this.heading;
    this.title.textContent = title;
    this.subtitle.textContent = subtitle;
    this.svg.attr("aria-label", `${title}. ${this.chart.keys?.help ?? ""}`);
  }

  private draw(data: Data): void {
    hideTip();
    this.writeHeading(data);
    const width = this.body.clientWidth;
    this.svg.selectChildren().remove();
    const drawn = width ? this.chart.draw({ svg: this.svg, width }, data) : { empty: "" };
    if ("empty" in drawn) {
      this.show("empty", drawn.empty);
      return;
    }
    this.svg.attr("width", width).attr("height", drawn.height);
    this.table = drawn.table;
    this.show("ready", "");
  }

  private show(status: "loading" | "ready" | "empty" | "error", text: string, action?: HTMLElement): void {
    this.root.dataset.status = status;
    this.root.ariaBusy = String(status === "loading");
    this.message.replaceChildren(h("p", {}, text), action ?? "");
  }
}

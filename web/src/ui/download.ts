/** Saves a chart as a picture that stands alone, or its numbers as CSV. */
import fontUrl from "@fontsource-variable/source-sans-3/files/source-sans-3-latin-wght-normal.woff2";
import { create, csvFormatRows } from "d3";
import type { App } from "../app";
import { FONT_FAMILY, wrap } from "../chart/text";
import { credit } from "../format";
import { button, h } from "./dom";

/** The first row names the columns. Null is an empty cell. */
export type Table = (string | number | null)[][];

export interface Heading {
  title: string;
  subtitle: string;
  /** The theme, which the page names once but a saved picture has to name itself. */
  subject?: string;
}

interface Figure extends Heading {
  svg: SVGSVGElement;
  table: () => Table;
}

const PADDING = 24;
const PNG_SCALE = 2;
const PAINT = [
  ...["fill", "fill-opacity", "opacity", "paint-order", "font-size", "font-weight", "text-anchor"],
  ...["stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"],
];

function csv(table: Table): Blob {
  // As in the exports, a leading underscore keeps a spreadsheet from running a title as a formula.
  const cell = (value: Table[0][0]) =>
    typeof value === "string" ? value.replace(/^[=+\-@]/, "_$&") : String(value ?? "");
  return new Blob([`${csvFormatRows(table.map((row) => row.map(cell)))}\n`], { type: "text/csv" });
}

/** A copy that no longer needs the style sheet, without the parts that only serve the pointer. */
function paintedCopy(svg: SVGSVGElement): Element[] {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const name of PAINT) copies[index]?.setAttribute(name, style.getPropertyValue(name));
    copies[index]?.removeAttribute("href");
  });
  for (const part of copy.querySelectorAll(".screen-only")) part.remove();
  return [...copy.children];
}

async function embeddedFont(): Promise<string> {
  const bytes = new Uint8Array(await (await fetch(fontUrl)).arrayBuffer());
  const source = `url(data:font/woff2;base64,${btoa(String.fromCharCode(...bytes))})`;
  return `<style>@font-face{font-family:"Source Sans 3 Variable";font-weight:200 900;src:${source}}</style>`;
}

const fullTitle = ({ title, subject }: Heading) => (subject ? `${subject}: ${title}` : title);

async function svgFile(figure: Figure, source: string): Promise<Blob> {
  const { svg } = figure;
  const { color, backgroundColor } = getComputedStyle(document.body);
  const width = svg.width.baseVal.value;
  const sheet = create("svg").attr("font-family", FONT_FAMILY);
  sheet.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", backgroundColor);
  let y = PADDING - 8;
  const write = (text: string, size: number, weight: number) => {
    for (const line of wrap(text, width, size, weight)) {
      y += size * 1.35;
      const element = sheet.append("text").attr("x", PADDING).attr("y", y).text(line);
      element.attr("font-size", size).attr("font-weight", weight).attr("fill", color);
    }
  };
  write(fullTitle(figure), 21, 600);
  write(figure.subtitle, 14, 400);
  const plot = sheet.append("g").attr("transform", `translate(${PADDING},${y + 16})`);
  plot.node()?.append(...paintedCopy(svg));
  y += svg.height.baseVal.value + 24;
  write(source, 12, 400);
  sheet.attr("width", width + 2 * PADDING).attr("height", Math.ceil(y + PADDING));
  const markup = new XMLSerializer().serializeToString(sheet.node() as Node);
  return new Blob([markup.replace(/<\/svg>$/, `${await embeddedFont()}</svg>`)], { type: "image/svg+xml" });
}

async function pngFile(svg: Blob): Promise<Blob> {
  const image = h("img", { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

function save(file: Blob, title: string, extension: string): void {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["chart"];
  const link = h("a", {
    href: URL.createObjectURL(file),
    download: `${words.slice(0, 12).join("-")}.${extension}`,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function downloadButtons({ overview }: App, current: () => Figure): HTMLElement {
  const makers = {
    svg: (figure: Figure) => svgFile(figure, credit(overview)),
    png: async (figure: Figure) => pngFile(await svgFile(figure, credit(overview))),
    csv: (figure: Figure) => csv(figure.table()),
  };
  const buttons = Object.entries(makers).map(([extension, make]) => {
    const download = async () => {
      const figure = current();
      save(await make(figure), fullTitle(figure), extension);
    };
    return button(extension.toUpperCase(), download, `Download ${extension.toUpperCase()}`);
  });
  return h("div", "downloads", h("span", {}, "Download"), ...buttons);
}

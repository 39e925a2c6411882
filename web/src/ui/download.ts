/** Saves a chart as a picture that stands alone, or its numbers as CSV. */
import fontUrl from "@fontsource-variable/source-sans-3/files/source-sans-3-latin-wght-normal.woff2";
import { create, csvFormatRows } from "d3";
import type { Overview, Span } from "../api";
import type { App } from "../app";
import { isoDate, spanText } from "../calendar";
import { FONT_FAMILY, wrap } from "../chart/text";
import { credit } from "../format";
import { button, h } from "./dom";
import { oneTabStop } from "./keys";
import { hideNotice, showNotice } from "./notice";

/** The first row names the columns. Null is an empty cell. */
export type Table = (string | number | null)[][];

export interface Heading {
  title: string;
  subtitle: string;
  /** The theme, which the page names once but a saved picture has to name itself. */
  subject?: string;
  /** The dates shown, which follow the subtitle and the name of a file. */
  span?: Span;
}

export interface Figure extends Heading {
  /** It lies in an element of its own, outside the page. */
  svg: SVGSVGElement;
  width: number;
  height: number;
  notes: string[];
  table: Table;
}

const PADDING = 24;
const PNG_SCALE = 2;
const LONGEST_FILE_NAME = 60;
const PAINT = [
  ...["fill", "fill-opacity", "opacity", "paint-order", "font-size", "font-weight", "text-anchor"],
  ...["stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"],
];

/** Every row names its wiki and its source, so that the file still says what it holds when it is passed on. */
function csvFile({ table: [columns = [], ...rows] }: Figure, { project, synthetic }: Overview): Blob {
  const source = synthetic ? "synthetic" : "Wikimedia pageviews";
  const table = [[...columns, "project", "source"], ...rows.map((row) => [...row, project, source])];
  // As in the exports, a leading underscore keeps a spreadsheet from running a title as a formula.
  const cell = (value: Table[0][0]) =>
    typeof value === "string" ? value.replace(/^[=+\-@]/, "_$&") : String(value ?? "");
  return new Blob([`${csvFormatRows(table.map((row) => row.map(cell)))}\n`], { type: "text/csv" });
}

/** The chart's parts with their styles as attributes, less those that only serve the pointer. */
function paintedParts(svg: SVGSVGElement): Element[] {
  const holder = document.body.appendChild(svg.parentElement as HTMLElement);
  for (const part of svg.querySelectorAll(".screen-only")) part.remove();
  const painted = [...svg.querySelectorAll(":not(g, title)")].map((part) => {
    const style = getComputedStyle(part);
    return { part, values: PAINT.map((name) => [name, style.getPropertyValue(name)] as const) };
  });
  holder.remove();
  for (const { part, values } of painted) for (const [name, value] of values) part.setAttribute(name, value);
  return [...svg.children];
}

async function embeddedFont(): Promise<string> {
  // The page has loaded it, so this works while the server is down.
  const response = await fetch(fontUrl, { cache: "force-cache" }).catch(() => null);
  if (!response?.ok) throw new Error("The server did not send the picture's font.");
  const bytes = new Uint8Array(await response.arrayBuffer());
  const source = `url(data:font/woff2;base64,${btoa(String.fromCharCode(...bytes))})`;
  return `<style>@font-face{font-family:"Source Sans 3 Variable";font-weight:200 900;src:${source}}</style>`;
}

export const fullSubtitle = ({ subtitle, span }: Heading) =>
  span ? `${subtitle}, ${spanText(span)}` : subtitle;
const fullTitle = ({ title, subject }: Heading) => (subject ? `${subject}: ${title}` : title);

async function svgFile(figure: Figure, overview: Overview): Promise<Blob> {
  const { color, backgroundColor } = getComputedStyle(document.body);
  const sheet = create("svg").attr("font-family", FONT_FAMILY).attr("role", "img");
  sheet.append("title").text(`${fullTitle(figure)}. ${fullSubtitle(figure)}`);
  sheet.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", backgroundColor);
  let y = PADDING - 8;
  const write = (text: string, size: number, weight: number) => {
    for (const line of wrap(text, figure.width, size, weight)) {
      y += size * 1.35;
      const element = sheet.append("text").attr("x", PADDING).attr("y", y).text(line);
      element.attr("font-size", size).attr("font-weight", weight).attr("fill", color);
    }
  };
  write(fullTitle(figure), 21, 600);
  write(fullSubtitle(figure), 14, 400);
  const plot = sheet.append("g").attr("transform", `translate(${PADDING},${y + 16})`);
  plot.node()?.append(...paintedParts(figure.svg));
  y += figure.height + 24;
  for (const note of figure.notes) write(note, 12, 400);
  write(credit(overview), 12, 400);
  const [width, height] = [figure.width + 2 * PADDING, Math.ceil(y + PADDING)];
  sheet.attr("width", width).attr("height", height).attr("viewBox", `0 0 ${width} ${height}`);
  const markup = new XMLSerializer().serializeToString(sheet.node() as Node);
  return new Blob([markup.replace(/<\/svg>$/, `${await embeddedFont()}</svg>`)], { type: "image/svg+xml" });
}

async function pngFile(figure: Figure, overview: Overview): Promise<Blob> {
  const image = h("img", { src: URL.createObjectURL(await svgFile(figure, overview)) });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

function fileName({ span, ...heading }: Heading): string {
  const words = fullTitle(heading)
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["chart"];
  const name = [...words.join("-")].slice(0, LONGEST_FILE_NAME).join("");
  return span ? `${name}_${isoDate(span.start)}_${isoDate(span.end)}` : name;
}

function save(file: Blob, name: string): void {
  const link = h("a", { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const MAKERS = { svg: svgFile, png: pngFile, csv: csvFile };
const PATIENCE_MS = 300;

export function downloadButtons({ overview }: App, current: () => Promise<Figure>): HTMLElement {
  const buttons = Object.entries(MAKERS).map(([extension, make]) => {
    const download = async () => {
      const waiting = setTimeout(
        () => showNotice("The download starts when the chart is ready."),
        PATIENCE_MS,
      );
      try {
        const figure = await current();
        save(await make(figure, overview), `${fileName(figure)}.${extension}`);
        hideNotice();
      } catch (error) {
        showNotice(`Nothing was saved. ${(error as Error).message}`);
      }
      clearTimeout(waiting);
    };
    return button(extension.toUpperCase(), download, `Download ${extension.toUpperCase()}`);
  });
  const group = h(
    "div",
    { className: "downloads", role: "toolbar", ariaLabel: "Download" },
    h("span", {}, "Download"),
    ...buttons,
  );
  oneTabStop(group, "button");
  return group;
}

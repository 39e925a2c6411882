/** Where every view went, what is missing, and where the numbers came from. */
import { sum } from "d3";
import { api, type Copy, type Coverage } from "../api";
import type { App } from "../app";
import { lengthOf, spanText } from "../calendar";
import { count, credit, percent } from "../format";
import { byId, failureLine, h } from "../ui/dom";
import { latestOnly } from "../ui/latest";

const MOST_GAPS_LISTED = 12;
const BUCKETS: Record<string, string> = {
  themed: "Articles in a theme",
  other: "Articles in no theme (Other)",
  main_page: "Main page",
  excluded: "Excluded pages",
  not_article: "Not articles",
  unresolved: "Titles that match no page",
};

const column = (title: string, ...children: HTMLElement[]) => h("div", {}, h("h3", {}, title), ...children);
const terms = (pairs: [string, string][]) =>
  h("dl", "terms", ...pairs.flatMap(([term, text]) => [h("dt", {}, term), h("dd", {}, text)]));

function ledger({ buckets, total }: Coverage): HTMLElement {
  const row = (name: string, views: number, share: string) =>
    h("tr", {}, h("th", { scope: "row" }, name), h("td", "number", count(views)), h("td", "number", share));
  const rows = buckets.map(({ name, views, share }) => row(BUCKETS[name] ?? name, views, percent(share)));
  return h(
    "table",
    "ledger",
    h("tbody", {}, ...rows),
    h("tfoot", {}, row("All views of the wiki", total, "100%")),
  );
}

function gapsText({ overview }: App): string {
  const { gaps } = overview;
  if (!gaps.length) return `All ${count(lengthOf(overview))} days are complete.`;
  const listed = gaps.slice(0, MOST_GAPS_LISTED).map(spanText).join("; ");
  const more = gaps.length > MOST_GAPS_LISTED ? `; and ${gaps.length - MOST_GAPS_LISTED} more gaps` : "";
  return `Missing or partial, and left out: ${count(sum(gaps, lengthOf))} of ${count(lengthOf(overview))} days (${listed}${more}).`;
}

const lacks = ({ pages, explained, clues }: Copy) => [
  `It holds ${count(pages.length)} articles, the clues to ${count(clues.length)} spikes, and ${count(explained.length)} rankings above normal. They belong to the largest stories and the most read articles.`,
  "Its lists of stories are whole for all dates and for each year. For other dates, small stories may be lacking.",
  "The command “wiki-attention serve” shows everything.",
];

function columns(app: App, coverage: Coverage): HTMLElement[] {
  const { copy } = app.overview;
  const breaks = app.overview.breaks.map((known) =>
    h("p", "known-break", h("strong", {}, `${known.label}, ${spanText(known)}. `), known.note),
  );
  return [
    column(`Where every view went, ${spanText(app.overview)}`, ledger(coverage)),
    column("Gaps and known breaks", h("p", {}, gapsText(app)), ...breaks),
    column("Provenance", terms(coverage.provenance)),
    ...(copy ? [column("What this copy lacks", ...lacks(copy).map((text) => h("p", "lack", text)))] : []),
  ];
}

export function coverageView(app: App): void {
  const body = h("div", "columns", h("p", "muted", "Loading…"));
  const { refresh } = latestOnly(body, {
    load: api.coverage,
    done: (coverage) => body.replaceChildren(...columns(app, coverage)),
    failed: (message) => body.replaceChildren(failureLine(message, refresh)),
  });
  byId("coverage").append(
    h("h2", {}, "What these numbers cover"),
    body,
    h("p", "credit", credit(app.overview)),
  );
  refresh();
}

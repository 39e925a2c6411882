import { api } from "./api";
import { App } from "./app";
import { FONT_FAMILY } from "./chart/text";
import { byId, retryButton } from "./ui/dom";
import { followUpdates } from "./updates";
import { coverageView } from "./views/coverage";
import { dailyView } from "./views/daily";
import { dayView } from "./views/day";
import { mastheadView, themePicker } from "./views/masthead";
import { overviewView } from "./views/overview";
import { pagesView } from "./views/pages";
import { storiesView } from "./views/stories";
import { storyView } from "./views/story";
import { yearsView } from "./views/years";

const VIEWS = [
  mastheadView,
  overviewView,
  storiesView,
  themePicker,
  dailyView,
  dayView,
  yearsView,
  coverageView,
  storyView,
  pagesView,
];

async function start(): Promise<void> {
  // Labels are measured as they are placed, which needs their font.
  const font = document.fonts.load(`13px ${FONT_FAMILY}`).catch(() => null);
  const [overview] = await Promise.all([api.overview(), font]);
  const app = new App(overview);
  document.querySelector("main")?.removeAttribute("hidden");
  for (const view of VIEWS) view(app);
  followUpdates(overview);
}

start().catch((error: Error) => {
  const retry = retryButton(() => location.reload());
  byId("standfirst").replaceChildren(`The data could not be loaded. ${error.message} `, retry);
});

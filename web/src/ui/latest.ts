/** Loading for a view whose question may change before the answer comes. */
import { connection } from "../api";

interface Steps<Data> {
  load: () => Promise<Data> | Data;
  done: (data: Data) => void;
  failed: (message: string) => void;
}

export interface Loader {
  refresh: () => void;
  /** Set while it loads. */
  pending?: Promise<void> | undefined;
}

/** Runs one load at a time, so that a held key cannot pile up slow requests, and shows only the latest. */
export function latestOnly<Data>(root: HTMLElement, { load, done, failed }: Steps<Data>): Loader {
  let [isOutdated, hasFailed] = [false, false];
  const attempt = async () => load();
  const run = async () => {
    root.ariaBusy = "true";
    let result: PromiseSettledResult<Data>;
    do {
      isOutdated = false;
      [result] = await Promise.allSettled([attempt()]);
    } while (isOutdated);
    loader.pending = undefined;
    root.ariaBusy = "false";
    hasFailed = result.status === "rejected";
    if (result.status === "fulfilled") done(result.value);
    else failed(`This could not be loaded. ${result.reason.message}`);
  };
  const loader: Loader = {
    refresh() {
      isOutdated = true;
      loader.pending ??= run();
    },
  };
  connection.addEventListener("back", () => hasFailed && loader.refresh());
  return loader;
}

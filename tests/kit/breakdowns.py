"""The files and replies that divide a page's views: hours, countries, the clickstream and a country's lists."""

import gzip

from tests.kit.api_server import NO_ROWS, Reply, problem

CURRENT_COUNTRIES = "country_project_page"


def _lines(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()


def clickstream(source, month, rows, database="enwiki"):
    """Each row is a referrer, a title and its clicks."""
    typed = [(prev, curr, "external" if prev.startswith("other-") else "link", n) for prev, curr, n in rows]
    path = f"other/clickstream/{month}/clickstream-{database}-{month}.tsv.gz"
    return source.put(path, gzip.compress(_lines(typed), mtime=0))


def countries(source, day, rows, data_set=CURRENT_COUNTRIES):
    """Each row has the file's own columns: name, code, project, id, title, since 2017 a Wikidata id, and views."""
    return source.put(f"published/datasets/{data_set}/{day}.tsv", _lines(rows))


def country_list(api, code, day, rows):
    """Have the API list a country's day. Each row is a project, a title and its views."""
    year, month, date = day.split("-")
    articles = [
        {"article": title, "project": project, "views_ceil": views, "rank": rank}
        for rank, (project, title, views) in enumerate(rows, 1)
    ]
    item = {"country": code, "access": "all-access", "year": year, "month": month, "day": date, "articles": articles}
    api.fail(f"top-per-country/{code}/all-access/{year}/{month}/{date}", Reply(200, {"items": [item]}), times=10**6)


def no_country_lists(api):
    """Answer as the API does for the lists that it lacks. Call it after `country_list`."""
    api.fail("top-per-country/", problem(404, NO_ROWS), times=10**6)

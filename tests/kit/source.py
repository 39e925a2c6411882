"""A source folder that a test fills by hand. It shares no code with the product's own writers."""

import bz2
import gzip
import hashlib
import json
from dataclasses import dataclass, field

import yaml

from wiki_attention import Project
from wiki_attention.base.reporter import Reporter

DUMP_DATE = "20240201"
_PAGE_START, _PAGE_END = (
    ["page_id", "page_namespace", "page_title"],
    ["page_is_new", "page_random", "page_len"],
)
PAGE_COLUMNS = {
    2010: [*_PAGE_START, "page_restrictions", "page_counter", "page_is_redirect", *_PAGE_END],
    2019: [*_PAGE_START, "page_restrictions", "page_is_redirect", *_PAGE_END, "page_lang"],
    2025: [*_PAGE_START, "page_is_redirect", *_PAGE_END, "page_content_model", "page_lang"],
}
_NAMED_LINKS = [
    "cl_from",
    "cl_to",
    "cl_sortkey",
    "cl_timestamp",
    "cl_sortkey_prefix",
    "cl_collation",
    "cl_type",
]
LINK_COLUMNS = {
    2010: _NAMED_LINKS[:4],
    2019: _NAMED_LINKS,
    2025: [*_NAMED_LINKS, "cl_collation_id", "cl_target_id"],
    2026: [
        "cl_from",
        "cl_sortkey",
        "cl_timestamp",
        "cl_sortkey_prefix",
        "cl_type",
        "cl_collation_id",
        "cl_target_id",
    ],
}
PAGE_LINK_COLUMNS = {
    2010: ["pl_from", "pl_namespace", "pl_title"],
    2019: ["pl_from", "pl_namespace", "pl_title", "pl_from_namespace"],
    2025: ["pl_from", "pl_from_namespace", "pl_namespace", "pl_title", "pl_target_id"],
    2026: ["pl_from", "pl_from_namespace", "pl_target_id"],
}
LAYOUTS = sorted(LINK_COLUMNS)
_FILLERS = {
    "page_random": 1.5e-7,
    "page_lang": None,
    "cl_sortkey": b"\xff),(\n'\\\0",
    "page_restrictions": "",
}
# Spanish Wikipedia's, for `SourceFolder.siteinfo`. Its namespace 104 holds articles.
SPANISH_NAMESPACES = {
    -1: ["Especial", "Special"],
    1: ["Discusión", "Talk"],
    2: ["Usuario", "Usuaria", "User"],
    4: ["Wikipedia", "Project", "WP"],
    14: ["Categoría", "Category"],
    104: ["Anexo", "Apéndice"],
    105: "Anexo discusión",
}


def sql_value(value):
    if value is None or isinstance(value, int | float):
        return b"NULL" if value is None else str(value).encode()
    raw = value if isinstance(value, bytes) else value.encode()
    for plain, escaped in (
        (b"\\", b"\\\\"),
        (b"'", b"\\'"),
        (b'"', b'\\"'),
        (b"\n", b"\\n"),
        (b"\0", b"\\0"),
    ):
        raw = raw.replace(plain, escaped)
    return b"'" + raw + b"'"


def sql_header(table, columns):
    lines = "".join(f"  `{name}` varbinary(255) NOT NULL DEFAULT '',\n" for name in columns)
    return f"CREATE TABLE `{table}` (\n{lines}  PRIMARY KEY (`{columns[0]}`)\n) ENGINE=InnoDB;\n".encode()


def sql_dump(table, columns, rows, row_per_line=False):
    """`rows` are dicts; a column that one lacks gets a filler."""
    tuples = [b"(" + b",".join(sql_value(row.get(c, _FILLERS.get(c, 0))) for c in columns) + b")" for row in rows]
    start, between = (b"\n", b",\n") if row_per_line else (b" ", b",")
    inserts = [
        f"INSERT INTO `{table}` VALUES".encode() + start + between.join(tuples[at : at + 50]) + b";\n"
        for at in range(0, len(tuples), 50)
    ]
    return b"".join([b"-- MySQL dump\n", sql_header(table, columns), *inserts, b"-- Dump completed on 2024-02-01\n"])


@dataclass
class Wiki:
    """Titles are `(namespace, title)` pairs; the methods also take a bare article title."""

    ids: dict = field(default_factory=dict)
    links: list = field(default_factory=list)  # (page id, category)
    redirects: dict = field(default_factory=dict)  # page id -> (namespace, title)
    properties: list = field(default_factory=list)  # (page id, name, value)
    langlinks: list = field(default_factory=list)  # (page id, language, title)
    pagelinks: list = field(default_factory=list)  # (page id, (namespace, title)). Without any there is no table.

    def page(self, title, *categories, id=None, namespace=0, description=None, english=None, **properties):
        """`english` is the title that a language link leads to; a category's gets its prefix here."""
        page_id = self.ids.setdefault((namespace, title), id or max(self.ids.values(), default=999) + 1)
        self.links += [(page_id, name) for name in dict.fromkeys(categories) if (page_id, name) not in self.links]
        if description is not None:
            properties["wikibase-shortdesc"] = description
        self.properties += [(page_id, name, value) for name, value in properties.items()]
        if english is not None:
            self.langlinks.append((page_id, "en", "Category:" * (namespace == 14) + english.replace("_", " ")))
        return page_id

    def category(self, title, *parents, **properties):
        return self.page(title, *parents, namespace=14, **properties)

    def redirect(self, title, target, *categories, **page):
        page_id = self.page(title, *categories, **page)
        self.redirects[page_id] = (0, target) if isinstance(target, str) else target
        return page_id

    def link(self, title, *targets):
        """Link a page to titles, which need not exist."""
        source, *others = ((0, each) if isinstance(each, str) else each for each in (title, *targets))
        self.pagelinks += [(self.ids[source], target) for target in others]

    def _pagelinks_rows(self, layout, targets):
        """In the layout with both forms, rows take turns to have only the title, only the id, and both."""
        namespaces = {id: ns for (ns, _), id in self.ids.items()}
        for number, (id, (ns, title)) in enumerate(self.pagelinks):
            row = {"pl_from": id, "pl_from_namespace": namespaces.get(id, 0), "pl_namespace": ns, "pl_title": title}
            row["pl_target_id"] = targets[ns, title]
            yield row | ([{"pl_target_id": None}, {"pl_title": ""}, {}][number % 3] if layout == 2025 else {})

    def tables(self, layout):
        names = sorted({name for _, name in self.links})
        targets = {(ns, name): 7 * number + 3 + (ns != 14) for ns in (0, 14) for number, name in enumerate(names)}
        for _, target in self.pagelinks:
            targets.setdefault(target, 7 * len(targets) + 5)
        pages = [
            {
                "page_id": id,
                "page_namespace": ns,
                "page_title": title,
                "page_is_redirect": int(id in self.redirects),
            }
            for (ns, title), id in sorted(self.ids.items(), key=lambda item: item[1])
        ]
        links = [
            {"cl_from": id, "cl_to": name, "cl_target_id": targets[14, name] if layout > 2025 else None}
            for id, name in self.links
        ]
        redirects = [
            {"rd_from": id, "rd_namespace": ns, "rd_title": title, "rd_interwiki": ""}
            for id, (ns, title) in self.redirects.items()
        ]
        properties = [{"pp_page": id, "pp_propname": name, "pp_value": value} for id, name, value in self.properties]
        tables = {
            "page": (PAGE_COLUMNS[min(layout, 2025)], pages),
            "categorylinks": (LINK_COLUMNS[layout], links),
            "redirect": (
                ["rd_from", "rd_namespace", "rd_title", "rd_interwiki"][: 3 if layout == 2010 else 4],
                redirects,
            ),
            "page_props": (["pp_page", "pp_propname", "pp_value", "pp_sortkey"], properties),
        }
        if layout >= 2025:
            rows = [{"lt_id": id, "lt_namespace": ns, "lt_title": name} for (ns, name), id in targets.items()]
            tables["linktarget"] = (["lt_id", "lt_namespace", "lt_title"], rows)
        if self.pagelinks:
            tables["pagelinks"] = (PAGE_LINK_COLUMNS[layout], list(self._pagelinks_rows(layout, targets)))
        if self.langlinks:
            columns = ["ll_from", "ll_lang", "ll_title"]
            tables["langlinks"] = (columns, [dict(zip(columns, link, strict=True)) for link in self.langlinks])
        return tables


class Messages(Reporter):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += message + "\n"

    warn = note


class SourceFolder:
    """`home` gets `source/`, `config.yaml` and `themes.yaml`; the product adds `data/`."""

    def __init__(self, home):
        self.home, self.root, self.config = home, home / "source", home / "config.yaml"
        self.processed = home / "data" / "processed"
        self.messages = Messages()

    def put(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        return file

    def dumps(self, wiki, layout=2026, date=DUMP_DATE, name="enwiki", gzipped=True):
        jobs = {}
        for table, (columns, rows) in wiki.tables(layout).items():
            content = sql_dump(table, columns, rows, row_per_line=layout == 2026)
            content = gzip.compress(content, mtime=0) if gzipped else content
            file = self.put(f"{name}/{date}/{name}-{date}-{table}.sql" + ".gz" * gzipped, content)
            entry = {
                "size": len(content),
                "md5": hashlib.md5(content).hexdigest(),
                "sha1": hashlib.sha1(content).hexdigest(),
            }
            jobs[table.replace("_", "") + "table"] = {"status": "done", "files": {file.name: entry}}
        self.put(f"{name}/{date}/dumpstatus.json", json.dumps({"jobs": jobs}).encode())

    def siteinfo(self, names, content=(), case="first-letter", date=DUMP_DATE, name="enwiki"):
        """`names` maps a namespace's number to its local name, or to a list of that and its aliases."""
        names = {number: [each] if isinstance(each, str) else each for number, each in {0: "", **names}.items()}
        namespaces = {
            number: {"id": number, "case": case, "*": local} | ({"content": ""} if number in (0, *content) else {})
            for number, (local, *_) in names.items()
        }
        aliases = [{"id": number, "*": alias} for number, (_, *others) in names.items() for alias in others]
        text = json.dumps({"query": {"namespaces": namespaces, "namespacealiases": aliases}})
        return self.put(
            f"{name}/{date}/{name}-{date}-siteinfo-namespaces.json.gz", gzip.compress(text.encode(), mtime=0)
        )

    def table(self, table, date=DUMP_DATE, name="enwiki"):
        return next((self.root / name / date).glob(f"*-{table}.sql*"))

    def views(self, period, lines, agent="user", level=9):
        """`period` is `2024-01` for a monthly file or `2024-01-05` for a daily one. Lines stay in their order."""
        folder = f"other/pageview_complete/{'monthly/' * (len(period) == 7)}{period[:4]}/{period[:7]}"
        text = b"".join((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines)
        return self.put(f"{folder}/pageviews-{period.replace('-', '')}-{agent}.bz2", bz2.compress(text, level))

    def themes(self, themes, **rules):
        content = yaml.safe_dump({"themes": themes, **rules}, allow_unicode=True, sort_keys=False)
        (self.home / "themes.yaml").write_text(content, encoding="utf-8")

    def project(self, start="2024-01-01", end="2024-01-31", *, pageviews=None, **settings):
        """Write the config and open it."""
        dates = {"start_date": start, "end_date": end, **(pageviews or {})}
        config = {"source": "source", "themes": "themes.yaml", "pageviews": dates, **settings}
        self.config.write_text(yaml.safe_dump(config), encoding="utf-8")
        return Project(self.config, reporter=self.messages)


def row(title, page_id, counts, access="desktop", project="en.wikipedia"):
    """A pageview_complete line. `counts` maps a day of the month, or an hour plus one, to views."""
    encoded = "".join(f"{chr(64 + day)}{count}" for day, count in sorted(counts.items()))
    return f"{project} {title} {page_id or 'null'} {access} {sum(counts.values())} {encoded}"

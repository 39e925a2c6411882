"""Wikimedia's pageviews and Action APIs on loopback, with their documented quirks and with faults on demand.

It shares no code with the product. Titles are kept with spaces, as the Action API gives them.
"""

import gzip
import json
import re
import threading
import time
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from tests.kit.source import Messages
from wiki_attention import Project

CONTACT = "reader@example.org"
NAMESPACES = {-1: "Special", 1: "Talk", 2: "User", 4: "Wikipedia", 14: "Category", 104: "Annex", 118: "Draft"}
NAMESPACES |= {10: "Template", 100: "Portal"}
CONTENT_NAMESPACES = (0, 104)
_NO_DUMPS = str(Path(__file__).parent)  # The default source is Wikimedia's server, which no test may ask.
LINK_CODES = {"no": "nb", "zh-yue": "yue"}
NO_ROWS = (
    "The date(s) you used are valid, but we either do not have data for those date(s), or the project you asked for "
    "is not loaded yet. Please check documentation for more information"
)


def namespace_of(title):
    prefix = title.partition(":")[0] if ":" in title else None
    return next((number for number, name in NAMESPACES.items() if name == prefix), 0)


def _spaced(title):
    return title.replace("_", " ")


def _stamp(moment):
    return datetime.fromisoformat(moment).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class Page:
    id: int
    title: str
    revisions: list  # (timestamp, comment) and perhaps the reply's other fields, the oldest first
    target: str | None = None
    categories: list = field(default_factory=list)
    languages: dict = field(default_factory=dict)  # subdomain -> title
    properties: dict = field(default_factory=dict)
    description: str | None = None
    links: list = field(default_factory=list)  # The titles that it links to.
    text: str = ""

    def edit(self, moment, comment="", **fields):
        self.revisions.append((_stamp(moment), comment, fields))

    def link(self):
        return {"pageid": self.id, "ns": namespace_of(self.title), "title": self.title}


class ApiWiki:
    """One wiki: its pages and moves, and views by title, access, agent and day."""

    def __init__(self):
        self.pages, self.moves, self.main_page, self.last_id = {}, [], "Main Page", 0
        self.counts = defaultdict(lambda: defaultdict(Counter))  # title -> day -> (access, agent) -> views
        self.last_day = self.last_article_day = date.max  # Later days are not loaded yet.
        self.absent_days, self.absent_article_days = set(), set()  # Nor are these, in the totals or by title.
        self.variants = {}  # A title in another script -> the wiki's own spelling.
        self.projects = {}  # A WikiProject's name -> its pages' titles.

    def page(self, title, *categories, id=None, created="2005-01-01", to=None, languages=None, **properties):
        """Add a page, or with `to` a redirect."""
        page_id = id or self.last_id + 1
        in_categories = [f"Category:{_spaced(name)}" for name in categories]
        page = Page(page_id, _spaced(title), [(_stamp(created), "")], to and _spaced(to), in_categories)
        page.languages, page.properties = languages or {}, properties
        self.pages[page.title], self.last_id = page, max(self.last_id, page_id)
        return page

    def move(self, old, new, moment, *, redirect=False):
        """Rename a page. Make moves in the order of time."""
        page = self.pages.pop(old)
        page.title, self.pages[new] = new, page
        self.log_move(page, old, moment)
        if redirect:
            self.page(old, to=new).revisions = page.revisions[-1:]

    def log_move(self, page, old, moment):
        page.revisions.append((_stamp(moment), f"Someone moved page [[{old}]] to [[{page.title}]]: a better name"))
        self.moves.append((old, page.title, _stamp(moment), page.id))

    def view(self, title, by_day, access="desktop", agent="user"):
        for day, views in by_day.items():
            self.counts[_spaced(title)][day][access, agent] += views

    def copy_pages(self, wiki):
        """Take the pages of a `source.Wiki`."""

        def full(namespace, title):
            return f"{NAMESPACES[namespace]}:{title}" if namespace else title

        for key, page_id in wiki.ids.items():
            categories = [name for owner, name in wiki.links if owner == page_id]
            properties = {name: value for owner, name, value in wiki.properties if owner == page_id}
            target = full(*wiki.redirects[page_id]) if page_id in wiki.redirects else None
            page = self.page(full(*key), *categories, id=page_id, to=target, **properties)
            page.links += [full(*linked) for owner, linked in wiki.pagelinks if owner == page_id]

    def series(self, titles, access, agent, first, last):
        """A day has a row if anyone viewed the title, though the slice asked for may be 0."""
        views = Counter()
        for title in titles:
            for day, slices in self.counts.get(title, {}).items():
                if max(first, date(2015, 7, 1)) <= day <= min(last, self.last_day) and any(slices.values()):
                    views[day] += sum(
                        count
                        for (method, who), count in slices.items()
                        if access in (method, "all-access") and agent in (who, "all-agents")
                    )
        return dict(sorted(views.items()))


@dataclass
class Reply:
    status: int
    body: object  # Bytes, or what becomes JSON.
    headers: dict = field(default_factory=dict)
    cut: bool = False  # Whether the connection is dropped halfway.


@dataclass
class Request:
    method: str
    text: str  # The decoded path and parameters.
    agent: str
    time: float = field(default_factory=time.monotonic)


def problem(status, detail):
    return Reply(status, {"detail": detail, "method": "get", "status": status, "type": "about:blank"})


class ApiServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.api = {"pageviews": f"{self.url}/pageviews", "wiki": f"{self.url}/{{project}}/w/api.php"}
        self.wikis = defaultdict(ApiWiki)
        self.requests, self.faults, self.lock = [], [], threading.Lock()
        self.reply_limit, self.top_length, self.delay = 500, 1000, 0
        self.longest_range = 10**6  # In days. For more of one title, the gateway gives up.
        self.active = self.most_active = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def project(self, folder, **settings):
        """Open a project without a config that asks this server. Its reporter keeps what it says in `text`."""
        retry = {"wait": 0.01, "timeout": 5, "give_up_after": 20}
        given = {"api": self.api, "contact": CONTACT, "retry": retry, "source": _NO_DUMPS, **settings}
        return Project(None, folder, reporter=Messages(), **given)

    @property
    def environment(self):
        return {f"WIKI_ATTENTION_API__{name.upper()}": url for name, url in self.api.items()}

    def fail(self, text, reply, times=1):
        """Send `reply` to the next requests that hold `text`. A function is given the right reply to change."""
        self.faults.append([text, reply, times])

    def asked(self, text=""):
        return [each for each in self.requests if text in each.text]

    def handle_error(self, request, client_address):
        """A client that gave up has hung up."""

    def answer(self, request, path, parameters):
        with self.lock:
            self.requests.append(request)
            fault = next((each for each in self.faults if each[0] in request.text and each[2]), None)
            if fault:
                fault[2] -= 1
        if not request.agent or request.agent.startswith("python-"):
            return Reply(403, b"Please set a user-agent.")
        if path.startswith("/pageviews/"):
            reply = self._pageviews(path.split("/")[2:])
        elif re.match("/(wikidata|mediawiki|wikifunctions)/", path):
            reply = Reply(301, b"", {"Location": f"/www.{path[1:]}"})
        elif path == "/www.wikidata/w/api.php" and parameters["action"] == "wbgetentities":
            reply = Reply(200, self._entities(parameters["ids"].split("|"), parameters["sitefilter"]))
        elif (match := re.fullmatch(r"/(?:www\.)?([\w.-]+)/w/api.php", path)) and match[1] in self.wikis:
            reply = Reply(200, _Query(self.wikis[match[1]], parameters, self.reply_limit).reply())
        else:
            reply = Reply(404, b"<html>No such wiki</html>")
        return reply if not fault else fault[1](reply) if callable(fault[1]) else fault[1]

    def _entities(self, ids, site):
        if len(ids) > 50:
            return {"error": {"code": "toomanyvalues", "info": "The limit is 50.", "limit": 50}}
        entities = {item: {"id": item, "missing": ""} for item in ids}
        for project, wiki in self.wikis.items():
            for page in wiki.pages.values():
                if (item := page.properties.get("wikibase_item")) in entities:
                    sitelinks = entities[item].get("sitelinks", {})
                    if project.replace(".wikipedia", "wiki") == site:
                        sitelinks[site] = {"site": site, "title": page.title, "badges": []}
                    entities[item] = {"type": "item", "id": item, "sitelinks": sitelinks}
        return {"entities": entities, "success": 1}

    def _pageviews(self, parts):
        kind, project, access, *rest = map(unquote, parts)
        wiki = self.wikis.get(project) or ApiWiki()
        if (kind, len(rest)) not in (("per-article", 5), ("aggregate", 4), ("top", 3)):
            return problem(404, "invalid route")
        if kind == "top":
            items = self._top(wiki, access, *rest)
        else:
            agent, *title, step, first, last = rest
            if step != "daily" or not re.fullmatch(r"\d{8}(\d\d)?/\d{8}(\d\d)?", f"{first}/{last}") or first > last:
                return problem(400, "start or end timestamp is invalid")
            first, last = date.fromisoformat(first[:8]), date.fromisoformat(last[:8])
            if title and (last - first).days > self.longest_range:
                return Reply(504, b"upstream request timeout")
            last = min(last, wiki.last_article_day) if title else last
            views = wiki.series(map(_spaced, title) if title else wiki.counts, access, agent, first, last)
            common = {"project": project, **({"article": title[0]} if title else {}), "granularity": step}
            items = [
                common | {"timestamp": f"{day:%Y%m%d}00", "access": access, "agent": agent, "views": count}
                for day, count in views.items()
                if day not in (wiki.absent_article_days if title else wiki.absent_days)
            ]
        return Reply(200, {"items": items}) if items else problem(404, NO_ROWS)

    def _top(self, wiki, access, year, month, day):
        first = last = date(int(year), int(month), 1 if day == "all-days" else int(day))
        if day == "all-days":
            last = (first + timedelta(31)).replace(day=1) - timedelta(1)
        sums = Counter(
            {title: sum(wiki.series([title], access, "user", first, last).values()) for title in wiki.counts}
        )
        leading = [(title, views) for title, views in sums.most_common() if views and title != "-"][: self.top_length]
        ranks = {views: rank for rank, (_, views) in reversed(list(enumerate(leading, 1)))}
        listed = [
            {"article": title.replace(" ", "_"), "views": views, "rank": ranks[views]} for title, views in leading
        ]
        return (
            [{"year": year, "month": month, "day": day, "articles": listed}] if listed and last <= wiki.last_day else []
        )


class _Query:
    """One request to the Action API. A limit holds for the whole reply, across its titles."""

    def __init__(self, wiki, parameters, limit):
        self.wiki, self.asked, self.limit = wiki, parameters, limit
        self.result, self.further = defaultdict(list), {}

    def reply(self):
        asked, names = self.asked, self.asked.get("titles", self.asked.get("pageids"))
        assert (asked["action"], asked["format"], asked["formatversion"]) == ("query", "json", "2")
        if any(asked.get(name, "").count("|") >= 50 for name in ("titles", "pageids", "pltitles")):
            return {"error": {"code": "toomanyvalues", "info": "The limit is 50.", "limit": 50}}
        if "rvdir" in asked and "|" in names:
            return {"error": {"code": "invalidparammix", "info": "One page only."}}
        if "cmtitle" in asked and not asked["cmtitle"].startswith("Category:"):
            return {"error": {"code": "invalidcategory", "info": "The category name is not valid."}}
        if asked.get("letitle", "").startswith("fr:"):
            return {"error": {"code": "invalidtitle", "info": "Bad title."}}
        if names is not None:
            self._pages(names.split("|"))
        if asked.get("list") == "categorymembers":
            members = [page.link() for page in self.wiki.pages.values() if _spaced(asked["cmtitle"]) in page.categories]
            self.result["categorymembers"] = self._part("cm", members)
        if asked.get("list") == "logevents":
            moves = [self._move(*move) for move in reversed(self.wiki.moves) if move[0] == _spaced(asked["letitle"])]
            self.result["logevents"] = self._part("le", moves)
        if asked.get("list") == "projectpages":
            if (name := asked["wppprojects"]) not in self.wiki.projects:
                return {"batchcomplete": True, "warnings": {"projectpages": {"warnings": "Project not found."}}}
            pages = [self.wiki.pages[title].link() for title in self.wiki.projects[name]]
            self.result["projects"] = {name: self._part("wpp", pages)}
        if asked.get("meta") == "siteinfo":
            self.result["general"] = {"mainpage": self.wiki.main_page}
            self.result["namespaces"] = {
                number: {"id": number, "case": "first-letter", "name": name, "content": number in CONTENT_NAMESPACES}
                for number, name in {0: "", **NAMESPACES}.items()
            }
        further = {"continue": self.further | {"continue": "||"}} if self.further else {}
        return {"batchcomplete": True, **further, "query": self.result}

    def _part(self, prefix, items):
        if "continue" in self.asked and f"{prefix}continue" not in self.asked:
            return []
        start = int(self.asked.get(f"{prefix}continue", 0))
        limit = self.asked.get(f"{prefix}limit", 10)
        end = start + (self.limit if limit == "max" else int(limit))
        if end < len(items):
            self.further[f"{prefix}continue"] = str(end)
        return items[start:end]

    def _move(self, old, new, moment, page_id):
        holder = self.wiki.pages.get(old)
        return {
            "ns": namespace_of(old),
            "title": old,
            "pageid": holder.id if holder else 0,
            "logpage": page_id,
            "params": {"target_ns": namespace_of(new), "target_title": new},
            "timestamp": moment,
        }

    def _pages(self, names):
        if "pageids" in self.asked:
            titles = {str(page.id): page.title for page in self.wiki.pages.values()}
            self.result["pages"] += [{"pageid": int(name), "missing": True} for name in names if name not in titles]
            names = [titles[name] for name in names if name in titles]
        found = {}
        for title in sorted(set(filter(None, map(self._resolve, names)))):
            page, described = self.wiki.pages.get(title), {"ns": namespace_of(title), "title": title}
            self.result["pages"].append(described)
            if page is None:
                described["special" if described["ns"] < 0 else "missing"] = True
            else:
                described["pageid"], found[title] = page.id, (page, described)
        wanted, everything = self.asked.get("prop", "").split("|"), self.wiki.pages.values()
        lists = {
            ("redirects", "rd"): lambda page: [each.link() for each in everything if each.target == page.title],
            ("langlinks", "ll"): lambda page: [
                self._language_link(code, title)
                for code, title in page.languages.items()
                if self.asked.get("lllang", code) == code
            ],
            ("categories", "cl"): self._categories,
            ("links", "pl"): self._links,
            ("revisions", "rv"): self._revisions,
        }
        for (name, prefix), items_of in lists.items():
            items = [
                (described, item) for page, described in found.values() if name in wanted for item in items_of(page)
            ]
            for described, item in self._part(prefix, items):
                described.setdefault(name, []).append(item)
        for page, described in found.values():
            if "pageprops" in wanted and page.properties and "continue" not in self.asked:
                described["pageprops"] = page.properties
            description = page.description or page.properties.get("wikibase-shortdesc")
            if "description" in wanted and description and "continue" not in self.asked:
                described["description"] = description

    def _categories(self, page):
        hidden = {
            title for title in page.categories if "hiddencat" in getattr(self.wiki.pages.get(title), "properties", ())
        }
        shown = [title for title in page.categories if title not in hidden or self.asked.get("clshow") != "!hidden"]
        return [{"ns": 14, "title": title} for title in shown]

    def _links(self, page):
        wanted = _spaced(self.asked["pltitles"]).split("|") if "pltitles" in self.asked else None
        titles = [title for title in map(_spaced, page.links) if wanted is None or title in wanted]
        return [{"ns": namespace_of(title), "title": title} for title in titles]

    def _language_link(self, subdomain, title):
        url = f"https://{subdomain}.wikipedia.org/wiki/{quote(title.replace(' ', '_'))}"
        return {"lang": LINK_CODES.get(subdomain, subdomain), "url": url, "title": title}

    def _revisions(self, page):
        revisions = [
            {"parentid": number, "timestamp": when, "comment": text, **dict(*fields)}
            for number, (when, text, *fields) in enumerate(sorted(page.revisions, key=lambda each: each[:2]))
        ]
        if "content" in self.asked.get("rvprop", ""):
            return [{"timestamp": revisions[-1]["timestamp"], "slots": {"main": {"content": page.text}}}]
        if self.asked.get("rvdir") == "older":
            return [each for each in reversed(revisions) if each["timestamp"] <= self.asked["rvstart"]]
        first, last = self.asked.get("rvstart", ""), self.asked.get("rvend", "9")
        return [each for each in revisions if first <= each["timestamp"] <= last]

    def _resolve(self, name):
        """Give the title that a name ends at, or None if the reply has no page for it."""
        if re.search(r"[<>\[\]{}]|%[0-9A-F]{2}", name):
            self.result["pages"].append({"title": name, "invalidreason": "Invalid characters.", "invalid": True})
            return None
        title = _spaced(unicodedata.normalize("NFC", name))
        if title.startswith("fr:"):
            self.result["interwiki"].append({"title": title, "iw": "fr"})
            return None
        title = title[0].upper() + title[1:]
        if namespace_of(title):
            prefix, _, rest = title.partition(":")
            title = f"{prefix}:{rest[:1].upper()}{rest[1:]}"
        if title != name:
            self.result["normalized"].append({"fromencoded": False, "from": name, "to": title})
        passed, title = set(), self._convert(title)
        while "redirects" in self.asked and (page := self.wiki.pages.get(title)) and page.target:
            if title in passed:
                return None
            passed.add(title)
            self.result["redirects"].append({"from": title, "to": page.target})
            title = self._convert(page.target)
        return title

    def _convert(self, title):
        if "converttitles" not in self.asked or title not in self.wiki.variants:
            return title
        self.result["converted"].append({"from": title, "to": self.wiki.variants[title]})
        return self.wiki.variants[title]


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        posted = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        query = posted or url.query
        request = Request(self.command, f"{unquote(url.path)}?{unquote(query)}", self.headers.get("User-Agent", ""))
        with server.lock:
            server.active += 1
            server.most_active = max(server.most_active, server.active)
        try:
            time.sleep(server.delay)
            too_long = len(self.path) > 8000
            reply = Reply(414, b"") if too_long else server.answer(request, url.path, dict(parse_qsl(query)))
        finally:
            with server.lock:
                server.active -= 1
        is_json = not isinstance(reply.body, bytes)
        body = json.dumps(reply.body).encode() if is_json else reply.body
        headers = {"Content-Type": "application/json" if is_json else "text/plain", **reply.headers}
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
        self.send_response(reply.status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if reply.cut else body)
        self.close_connection = reply.cut

    def do_POST(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass

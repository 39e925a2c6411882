import pytest

from wiki_attention.base.errors import UsageError
from wiki_attention.formats.user_table import TITLE_HEADINGS, read_user_table

TITLES = ["NaN", "Washington, D.C.", "Beyoncé"]


def read(tmp_path, content, name="list.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_user_table(path, {"title": TITLE_HEADINGS}, {"group": ("group",)}).columns


@pytest.mark.parametrize(
    "text",
    [
        'title,group\nNaN,a\n"Washington, D.C.",\nBeyoncé,b\n',
        "\ufeffGROUP ;Page title;x\r\na;NaN;1\r\n;Washington, D.C.;2\r\n;;\r\nb;Beyonce\u0301;3",
        'My pages\n\nsep=,\n"Title", "Group",\n NaN , a,\n\n"Washington, D.C."\nBeyoncé,b,\n',
        '"Views, 2020",title,group\n1,NaN,a\n2,"Washington, D.C.",\n3,Beyoncé,b\n',
        "| Title | Group |\n|:--|---|\n| NaN | a |\n| Washington, D.C. | |\n| Beyoncé | b |\n",
        "```\narticle\tgroup\rNaN\ta\rWashington, D.C.\t\rBeyoncé\tb\r```",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == {"title": TITLES, "group": ["a", "", "b"]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "NaN \n\nWashington, D.C.\nBeyoncé"),
        ("list.csv", 'NaN,\n"Washington, D.C.",\nBeyoncé,\n,\n'),
        ("list.csv", "My pages\n\nTitle\nNaN\nWashington, D.C.\nBeyoncé\n"),
    ],
)
def test_lists(tmp_path, name, text):
    assert read(tmp_path, text, name) == {"title": TITLES}


def test_titles_that_look_like_headers_or_quoting_are_kept(tmp_path):
    titles = ["Page, Arizona", "Name", '"Heroes"', "1,000", "Title"]
    assert read(tmp_path, "\n".join(titles), "list.txt") == {"title": titles}
    assert read(tmp_path, 'title\tgroup\n"Weird Al" Yankovic\ta\n')["title"] == ['"Weird Al" Yankovic']
    assert read(tmp_path, 'title,group\n"Weird Al" Yankovic,a\n"""Heroes""",b')["title"][1] == '"Heroes"'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("title\n\n", "no rows"),
        ("Otter,a\nStoat,b\n", "no header found"),
        ("title,group\nOtter,a\n,b\n", "line 3: the title is empty"),
        ("title,group\nWashington, D.C.,a\n", "line 2: more cells than the header"),
        ('title,group\n"Otter,a\nStoat",b\n', "line 2: a quotation mark is not closed"),
        ("Beyoncé\n".encode("cp1252"), "byte 6: not UTF-8"),
        ("Otter\nSto\0at\n", "line 2: it holds the control character"),
    ],
)
def test_faults_are_named(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, content)

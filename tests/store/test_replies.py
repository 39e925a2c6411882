"""The file of API replies: its expiry, damage, read-only stores, and commands that share it."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import numpy as np
import pytest

from tests.kit import tree_bytes
from tests.kit.permissions import permissions_enforced
from wiki_attention.base.errors import UsageError
from wiki_attention.online.replies import UNKNOWN, Replies, Series, position
from wiki_attention.sources.api_client import ApiClient
from wiki_attention.store import replies
from wiki_attention.store.replies import EXPIRY_DAYS, ReplyStore

FILE = "api/replies.sqlite"
OTTER = Series("Otter", "all-access", "user")


def january(project):
    return list(project.views("Otter", "2024-01", "2024-01", by="month", online=True).views)


def test_a_reply_expires_however_often_it_was_extended(tmp_path, monkeypatch):
    began = time.time()

    def after(days):
        monkeypatch.setattr(replies.time, "time", lambda: began + days * 86400)
        return ReplyStore(tmp_path)

    after(0).put("key", b"a")
    after(EXPIRY_DAYS - 1).update("key", lambda old: old + b"b")
    assert (after(EXPIRY_DAYS - 1).get("key"), after(EXPIRY_DAYS + 1).get("key")) == (b"ab", None)
    after(EXPIRY_DAYS + 1).put("other", b"c")
    assert after(0).get("key") is None  # The write has deleted it.


def test_updates_at_the_same_time_lose_nothing(tmp_path):
    def count(_):
        ReplyStore(tmp_path).update("key", lambda old: (old or b"") + b"x")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(100)))
    assert ReplyStore(tmp_path).get("key") == b"x" * 100


def test_a_damaged_file_gives_the_right_reply_or_none_and_works_again(tmp_path):
    rng, store = random.Random(1), ReplyStore(tmp_path)
    contents = {number: rng.randbytes(rng.choice([20, 300, 6000])) for number in range(12)}
    for key, content in contents.items():
        store.put(key, content)
    sound, lost = (tmp_path / FILE).read_bytes(), 0
    places = [*range(0, 110, 2), *range(3800, 4096, 7), *rng.sample(range(len(sound)), 60)]
    flipped = [sound[:at] + bytes([sound[at] ^ rng.randrange(1, 256)]) + sound[at + 1 :] for at in places]
    for damaged in [b"", b"text" * 99, sound[:5000], sound[:4096] + bytes(len(sound) - 4096), *flipped]:
        (tmp_path / FILE).write_bytes(damaged)
        found = {key: content for key in contents if (content := store.get(key))}
        assert found.items() <= contents.items()
        store.put(0, b"new")
        assert store.get(0) == b"new"
        lost += len(found) < len(contents)
    assert lost > 30


def test_check_removes_a_file_with_a_changed_reply(small):
    project = small.project()
    project.run()
    root = project.config.paths.intermediate
    ReplyStore(root).put("key", b"12345 views")
    assert project.check()["damaged_caches_removed"] == 0
    (root / FILE).write_bytes((root / FILE).read_bytes().replace(b"12345 views", b"12346 views"))
    assert ReplyStore(root).get("key") is None
    assert project.check()["damaged_caches_removed"] == 1 and "replies.sqlite was damaged" in small.messages.text


def test_a_read_only_store_serves_its_replies_and_new_ones_go_to_the_users_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "user")
    root = tmp_path / "store"
    ReplyStore(root).put("key", b"a")
    before = tree_bytes(root)
    for path in (root, *root.rglob("*")):
        path.chmod(0o555)
    with permissions_enforced():
        assert ReplyStore(root).get("key") == b"a"
        ReplyStore(root).update("key", lambda old: old + b"b")
        assert ReplyStore(root).get("key") == b"ab"
    assert tree_bytes(root) == before and len(list((tmp_path / "user").rglob("replies.sqlite"))) == 1


def test_replies_outlive_a_sweep_and_are_no_place_for_an_output(api, online):
    assert january(online) == [3410]
    online.workspace().sweep()
    api.requests.clear()
    assert january(online) == [3410] and not api.requests
    with pytest.raises(UsageError, match="stored data"):
        online.views("Otter", online=True, chart=online.config.paths.intermediate / "api/otter.png")


@pytest.fixture
def command(online):
    """Open the replies as a new command would."""
    with closing(ApiClient(online.config, online.reporter)) as client:
        yield lambda: Replies(client, ReplyStore(online.config.paths.intermediate), online.reporter, "en.wikipedia")


def extend(replies, last, meanwhile=lambda: None):
    replies.fill([OTTER], np.ones(position(last) + 1, bool), recheck=(), announce=lambda requests: meanwhile())


@pytest.mark.parametrize("other_last", [date(2024, 1, 20), date(2024, 3, 31)])
def test_two_commands_that_extend_one_series_leave_every_day_in_its_place(command, other_last):
    extend(command(), date(2024, 1, 10))
    extend(command(), date(2024, 1, 31), meanwhile=lambda: extend(command(), other_last))
    expected = np.zeros(position(max(other_last, date(2024, 1, 31))) + 1)
    expected[position(date(2024, 1, 1)) :] = 100
    assert np.array_equal(command().cached(OTTER), expected)


def test_days_that_have_gone_from_the_cache_are_not_saved_as_zeros(command, online):
    extend(command(), date(2024, 1, 10))
    extend(command(), date(2024, 1, 31), meanwhile=(online.config.paths.intermediate / FILE).unlink)
    assert set(command().cached(OTTER)[: position(date(2024, 1, 10))]) == {UNKNOWN}
    views = command().views(OTTER, date(2024, 1, 31), np.ones(position(date(2024, 2, 1)), bool))
    assert views.sum() == 3100

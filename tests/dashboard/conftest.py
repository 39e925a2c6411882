import pytest

from tests.dashboard import awkward_wiki
from tests.dashboard.browser import Reader, chromium, live, read_csv, static


# Not for the whole session: while Playwright runs, its event loop is in the way of other tests' own.
@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    return awkward_wiki.write(tmp_path_factory.mktemp("awkward"))


@pytest.fixture(scope="session")
def brief(tmp_path_factory):
    """The same wiki with two themes and five days."""
    return awkward_wiki.write_brief(tmp_path_factory.mktemp("brief"))


@pytest.fixture(scope="package")
def exported(awkward):
    return lambda name: read_csv(awkward.config.paths.processed / name)


@pytest.fixture(scope="package")
def live_address(awkward):
    with live(awkward) as address:
        yield address


@pytest.fixture(scope="package")
def static_address(awkward, tmp_path_factory):
    with static(awkward, tmp_path_factory.mktemp("host")) as address:
        yield address


@pytest.fixture(scope="package")
def mirror_address(mirror):
    with live(mirror) as address:
        yield address


@pytest.fixture
def visit(browser):
    """Makes readers, and fails the test if the browser complained to any of them."""
    readers = []

    def make(address, width=1440, **options):
        page = browser.new_page(
            viewport={"width": width, "height": 900}, reduced_motion="reduce", locale="en-US", **options
        )
        readers.append(Reader(page, address))
        return readers[-1]

    yield make
    for reader in readers:
        reader.page.close()
    assert [complaint for reader in readers for complaint in reader.complaints] == []


@pytest.fixture(params=["live_address", "static_address"])
def reader(request, visit):
    return visit(request.getfixturevalue(request.param))


@pytest.fixture
def live_reader(visit, live_address):
    return visit(live_address)


@pytest.fixture
def mirror_reader(visit, mirror_address):
    return visit(mirror_address)

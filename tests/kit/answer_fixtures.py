import pytest

from tests.answers.wikis import LongWiki, Story
from tests.kit.source import SourceFolder
from wiki_attention.fold import blocks, day_sums, months, reading
from wiki_attention.series import membership
from wiki_attention.store import view_writer


@pytest.fixture(scope="module", params=[0, 5])
def long_wiki(request, tmp_path_factory):
    """Small pieces make this little wiki take the paths of a large one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(view_writer, "_ROW_GROUP_RECORDS", 60)
        patch.setattr(day_sums, "_TILE", 50)
        patch.setattr(months, "_GROUP_ROWS", 32)
        patch.setattr(blocks, "BLOCK", 24)
        patch.setattr(reading, "BLOCK", 24)
        patch.setattr(reading, "_PART_CELLS", 200)
        patch.setattr(reading, "_STRETCH", 2)
        patch.setattr(membership, "_CHUNK", 50)
        patch.setattr(membership, "_SAMPLE_STEP", 2)
        yield LongWiki(SourceFolder(tmp_path_factory.mktemp("long")), request.param)


@pytest.fixture(scope="session")
def _story(tmp_path_factory):
    return Story(SourceFolder(tmp_path_factory.mktemp("story")))


@pytest.fixture
def story(_story):
    """With no messages yet."""
    vars(_story.source.messages).clear()
    _story.source.messages.text = ""
    return _story

from tests.docs.pages import REFERENCE, Reader, text_of


def test_the_examples_run(demo, tmp_path):
    command, rest = text_of(REFERENCE / "charts.md").split("## Options")
    reader = Reader.beside(demo, tmp_path)
    reader.follow(f"{rest}\n```sh\ncd wiki-attention-demo\n```\n{command}")
    assert (reader.folder / "history.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "baking.png").exists() and len(reader.names["views"]) == 366

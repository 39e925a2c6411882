import re
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_the_dashboard_and_the_data_files(tmp_path, monkeypatch):
    monkeypatch.setenv("HATCH_BUILD_NO_HOOKS", "1")  # Installing the checkout has bundled the dashboard already.
    with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"]))) as wheel:
        names = set(wheel.namelist())
        page = wheel.read("wiki_attention/dashboard/static/index.html").decode()
    assets = re.findall(r'(?:src|href)="\./([^"]+)"', page)
    assert {".js", ".css"} <= {Path(asset).suffix for asset in assets}
    assert {f"wiki_attention/dashboard/static/{asset}" for asset in assets} <= names
    files = (path for path in (ROOT / "src").rglob("*") if path.suffix in (".py", ".yaml", ".toml", ".typed"))
    assert {path.relative_to(ROOT / "src").as_posix() for path in files} <= names

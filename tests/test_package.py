import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
FOLDERS = ("firmy_crawler", "spiders", "pipelines", "models")


def test_the_wheel_holds_the_whole_tree_under_one_name(tmp_path):
    """A data file that pyproject.toml does not match would silently vanish."""
    source = tmp_path / "source"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True, capture_output=True
    )
    with ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        assert {"LICENSE", "NOTICE"} <= {Path(name).name for name in wheel.namelist() if "/licenses/" in name}
    assert packed == {name if name.startswith("firmy_crawler/") else f"firmy_crawler/{name}" for name in expected}


def test_extracting_imports_no_heavy_library():
    script = (
        "import sys, firmy_crawler;"
        "firmy_crawler.extract([{'url': 'https://alfa.example/', 'content': 'Tel. 603 418 275'}]);"
        "print(*sorted({'scrapy', 'sklearn', 'sqlalchemy', 'pandas', 'numpy', 'extruct'} & sys.modules.keys()))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split() == []
    )

import shutil

import pytest
import yaml

from test.running import greenhouse, records

# Text that must stay text, in pages, addresses and spreadsheets.
BENCH = '=<img src=x onerror="window.pwned=1">/é'


@pytest.fixture(scope="session")
def season(tmp_path_factory):
    folder = tmp_path_factory.mktemp("season")
    bench = {"name": BENCH, "centre": [2, 0.85], "length": 1.6, "height": 1, "rows": 4}
    site = {"benches": [bench], "simulation": {"empty_share": 0.1}}
    (folder / "site.yaml").write_text(yaml.safe_dump(site))
    options = "--site", folder / "site.yaml", "--out", folder / "data"
    records(greenhouse("demo", "--days", 21, "--json", *options))
    return folder / "data"


@pytest.fixture
def folder(season, tmp_path):
    return shutil.copytree(season, tmp_path / "data")

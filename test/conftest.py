import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--endurance", action="store_true", help="100 kills, and 2,000 captures")


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def lettuce():
    from greenhouse_inspector.crops.lettuce.crop import Lettuce

    return Lettuce()


@pytest.fixture(scope="session")
def postgres():
    from test.postgres import Postgres

    if not (found := sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))):
        pytest.skip("needs Debian's postgresql package")
    server = Postgres(found[-1].parent)
    server.start()
    yield server
    server.stop()
    shutil.rmtree(server.folder)


@pytest.fixture(scope="session")
def flowers_package(tmp_path_factory):
    """Installs the docs' example crop, and gives the environment in which it is found."""
    root, folder = Path(__file__).resolve().parents[1], tmp_path_factory.mktemp("plugin")
    if not (uv := root / ".venv/bin/uv").exists():
        pytest.skip("needs 'make setup'")
    source = shutil.copytree(root / "examples/flowers", folder / "source")
    install = [
        uv,
        "pip",
        "install",
        "--quiet",
        "--no-build-isolation",
        "--python",
        sys.executable,
        "--target",
        folder / "site",
        source,
    ]
    subprocess.run(install, check=True)
    return {
        "PYTHONPATH": os.pathsep.join(
            filter(None, [str(folder / "site"), os.environ.get("PYTHONPATH")])
        )
    }

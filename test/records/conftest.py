import pytest

from greenhouse_inspector.records.store import Store


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    sqlite = request.param == "sqlite"
    place = (
        tmp_path / "odd name?%.sqlite" if sqlite else request.getfixturevalue("postgres").new_url()
    )
    yield (opened := Store(place))
    opened.close()

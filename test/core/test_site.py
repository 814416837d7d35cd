import numpy as np
import pytest

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.site import Bench, read_site

REFERENCE = resource("config/site.yaml").read_text()


def test_the_reference_site_has_two_benches_of_four_rows_across_a_900_mm_aisle():
    site = read_site()
    assert len(site.slots) == 240
    assert site.slot("A-r1-c1").position == pytest.approx([1.1, 0.55, 1.0])
    assert site.slot("B-r4-c30").position == pytest.approx([6.9, -1.15, 1.0])
    assert [bench.gap(np.array([4.0, 0, 0])) for bench in site.benches] == pytest.approx([0.45] * 2)


def test_a_turned_bench_turns_its_slots():
    bench = Bench(name="north-2", height=1, centre=(1, 2), yaw_deg=90, length=0.4, rows=2)
    assert bench.slots()[0].position == pytest.approx([1.1, 1.9, 1.0])


def test_windows_files_read_the_same(tmp_path):
    (tmp_path / "site.yaml").write_bytes(b"\xef\xbb\xbf" + REFERENCE.replace("\n", "\r\n").encode())
    assert read_site(tmp_path / "site.yaml") == read_site()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("spacing:", "spaceing:", "benches.1: unknown setting 'spaceing'; did you mean 'spacing'"),
        ("spacing: 0.2", "spacing: 200", "benches.1.spacing: .* not 200"),
        ("length: 6.0", "length: 6,0", "benches.1.length: .* not '6,0'"),
        ("name: B", "name: A", "two benches are named A"),
        ("-0.85]", "0.9]", "overlaps"),
        ("rows: 4", "rows: 4\n    rows: 5", "'rows' is given twice"),
        ("benches:", "benches: [", "line"),
    ],
)
def test_a_mistake_is_named_in_one_line(tmp_path, old, new, message):
    (tmp_path / "site.yaml").write_text(REFERENCE.replace(old, new))
    with pytest.raises(InputError, match=f"site.yaml: .*{message}") as caught:
        read_site(tmp_path / "site.yaml")
    assert "\n" not in str(caught.value)

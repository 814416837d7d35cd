import re

from greenhouse_inspector.core.crop import crop_named
from greenhouse_inspector.crops.lettuce.traits import TRAITS
from test.running import ROOT


def test_the_docs_list_each_trait_as_it_is_declared():
    page = (ROOT / "docs/records.md").read_text()
    for trait in TRAITS.values():
        low, high = trait.plausible
        assert f"| `{trait.name}` | {trait.unit} | {low:g} to {high:g} | {trait.method} |" in page


def test_the_docs_list_the_other_crops_traits_and_show_the_example_package():
    page = (ROOT / "docs/crops.md").read_text()
    for name in ("canopy", "strawberry", "pests", "apple"):
        for trait in crop_named(name).traits.values():
            assert f"`{trait.name}`" in page
            assert trait.name in ("row", "sightings") or f"| {trait.method} |" in page
    for name in ("pyproject.toml", "flowers.py"):
        assert (ROOT / "examples/flowers" / name).read_text() in (
            ROOT / "docs/training.md"
        ).read_text()


def test_the_docs_show_the_subscriber_that_the_tests_run():
    assert (ROOT / "examples/listen.py").read_text() in (ROOT / "docs/ros.md").read_text()


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for target, heading in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
            if heading:
                titles = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
                assert heading in [
                    re.sub(r"[^\w ]", "", t).lower().replace(" ", "-") for t in titles
                ]

import re

from greenhouse_inspector.crops.lettuce.traits import TRAITS
from test.running import ROOT


def test_the_docs_list_each_trait_as_it_is_declared():
    page = (ROOT / "docs/records.md").read_text()
    for trait in TRAITS.values():
        low, high = trait.plausible
        assert f"| `{trait.name}` | {trait.unit} | {low:g} to {high:g} | {trait.method} |" in page


def test_the_docs_show_the_subscriber_that_the_tests_run():
    assert (ROOT / "examples/listen.py").read_text() in (ROOT / "docs/ros.md").read_text()


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target, heading in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
            if heading:
                titles = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
                assert heading in [
                    re.sub(r"[^\w ]", "", t).lower().replace(" ", "-") for t in titles
                ]

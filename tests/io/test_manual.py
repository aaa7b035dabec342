import re

from tests.test_docs import run_page


def test_the_page_runs_and_each_example_of_a_format_is_read_as_that_format(load):
    text, _ = run_page("docs/formats.md")
    section = text[text.index("## Networks") : text.index("### Tables")]
    examples = re.findall(r"(?m)^\| `(\w+)` \| .* \| `(.*)` \|$", section)
    assert len(examples) == 13
    for format, example in examples:
        content = example.replace("`<br>`", "\n") + "\n"
        shown, told = load(content, f"x.{format}"), load(content, format=format)
        assert shown.edges.tolist() == told.edges.tolist() != []

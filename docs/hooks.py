"""What MkDocs needs beyond its settings: the reference, links to source files, and one check."""

import ast
import re
from pathlib import Path

from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
REFERENCE = "<!-- Every public name, with its docstring. -->"

# A public name goes under the first heading whose pattern matches its module.
SECTIONS = {
    "Fitting": r"api\.(fit|result|batch)|answers|support\.estimate",
    "Histories and groups": r"api\.(history|groups)",
    "Tails, humps and structure": r"api\.(shape|hump|structure)|shape|snapshot|measure",
    "Data": r"io|network|api\.data",
    "Models and growth": r"models|engine",
    "Plots": r"report",
    "The paper": r"paper",
    "Running and errors": r"[a-z]",
}

_LINK_OUT_OF_DOCS = re.compile(r"\]\(\.\./([^)#]+)[^)]*\)")
_FETCH = re.compile(r"""(?:\bsrc=|<link[^>]*href=|url\(|@import )["']?(?:https?:)?//[^"' )]+""")


def on_files(files, config):
    """Publish, as plain text, each file of the repository to which a page links."""
    pages = files.documentation_pages()
    for path in {path for page in pages for path in _LINK_OUT_OF_DOCS.findall(page.content_string)}:
        content = (ROOT / path).read_text(encoding="utf-8").encode("utf-8-sig")
        files.append(File.generated(config, _published(path), content=content))


def on_page_markdown(markdown, **_):
    markdown = _LINK_OUT_OF_DOCS.sub(lambda link: f"]({_published(link[1])})", markdown)
    return markdown.replace(REFERENCE, _reference()) if REFERENCE in markdown else markdown


def on_post_build(config):
    for path in Path(config.site_dir).rglob("*"):
        if path.suffix in (".html", ".css") and (found := _FETCH.search(path.read_text("utf-8"))):
            raise PluginError(f"{path.name} would fetch from another host: {found[0]}")


def _published(path):
    return f"source/{path.lstrip('.')}.txt"


def _reference():
    sections = {heading: [] for heading in SECTIONS}
    for line in ast.parse((ROOT / "src/edgesat/__init__.pyi").read_text("utf-8")).body:
        for heading, pattern in SECTIONS.items():
            if re.match(pattern, line.module):
                sections[heading] += [(line.module, alias.name) for alias in line.names]
                break
    blocks = []
    for heading, names in sections.items():
        blocks.append(f"## {heading}")
        functions_first = sorted(names, key=lambda pair: (pair[1][0].isupper(), pair[1]))
        blocks += [f"::: edgesat.{module}.{name}" for module, name in functions_first]
    return "\n\n".join(blocks)

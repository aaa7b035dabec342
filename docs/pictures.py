"""Redraw the manual's images: the gallery, from its own code, and the README's pictures."""

import re
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image

import edgesat as es

DOCS = Path(__file__).parent

with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
    page = (DOCS / "gallery.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
    result = es.fit(es.example("lesmis"), rng=1, progress=True)
    es.plot_networks(result).figure.savefig("fit.png", dpi=130)
    es.hump(es.grow(1000, p="1/24", m=2, rng=1), rng=1).figure().savefig("hump.png", dpi=110)
    for path in Path().rglob("*.png"):
        # A small palette makes each file about a quarter of the size.
        Image.open(path).convert("RGB").quantize(32).save(DOCS / path, optimize=True)

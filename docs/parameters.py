"""In the reference, show a model's `parameter(meaning, default)` as its default and its meaning."""

import ast

import griffe


class Parameters(griffe.Extension):
    def on_attribute_instance(self, *, node, attr, **_):
        call = getattr(node, "value", None)
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "parameter":
            meaning, *default = call.args
            attr.docstring = griffe.Docstring(ast.literal_eval(meaning), parent=attr)
            attr.value = ast.unparse(default[0]) if default else None

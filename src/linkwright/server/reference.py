"""The OpenAPI schema as a page that works offline."""

from collections.abc import Iterator
from html import escape
from typing import Any

from linkwright.formats import html

_STYLE = """
h3 { font: 600 1rem ui-monospace, monospace; margin: 1.4rem 0 .2rem } p { margin: .2rem 0 }
td { padding: .15rem 1.2rem .15rem 0; vertical-align: top } td:first-child { font-family: ui-monospace, monospace }
"""


def reference_page(openapi: dict[str, Any]) -> str:
    return html.page_start("linkwright API", _STYLE) + "\n".join(_parts(openapi)) + html.PAGE_END


def _parts(openapi: dict[str, Any]) -> Iterator[str]:
    yield '<h1>linkwright API</h1><p>As OpenAPI: <a href="openapi.json">openapi.json</a>. <a href="./">Try it</a>.</p>'
    section = None
    for path, methods in openapi["paths"].items():
        operation = next(iter(methods.values()))
        if section != (section := operation["tags"][0]):
            yield f"<h2>{escape(section)}</h2>"
        query = "&amp;".join(f"{parameter['name']}=…" for parameter in operation.get("parameters", ()))
        yield f"<h3>{', '.join(sorted(methods)).upper()} {path}{query and '?' + query}</h3>"
        yield f"<p>{escape(operation.get('description', ''))}</p>"
        for verb, message in (("Takes", operation.get("requestBody", {})), ("Returns", operation["responses"]["200"])):
            if schema := message.get("content", {}).get("application/json", {}).get("schema"):
                yield f"{verb} {_type(schema)}."
    yield "<h2>Shapes</h2>"
    for name, shape in openapi["components"]["schemas"].items():
        yield f'<h3 id="{name}">{name}</h3><table>'
        for field, schema in shape["properties"].items():
            optional = "" if field in shape.get("required", ()) else "?"
            yield f"<tr><td>{field}{optional}<td>{_type(schema)}<td>{escape(schema.get('description', ''))}"
        yield "</table>"


def _type(schema: dict[str, Any]) -> str:
    if name := schema.get("$ref", "").rpartition("/")[2]:
        return f'<a href="#{name}">{name}</a>'
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "prefixItems" in schema:
        return f"[{', '.join(map(_type, schema['prefixItems']))}]"
    return f"list of {_type(schema['items'])}" if "items" in schema else str(schema.get("type", "any"))

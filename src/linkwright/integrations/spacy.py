"""The spaCy component: `nlp.add_pipe("linkwright", config={"kb": ...})`."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from linkwright.results import Entity, Mention

if TYPE_CHECKING:
    from linkwright.linker import Linker

NIL = "NIL"  # as spaCy's own linker marks it
_KEY = "linkwright"
_LABELS = {"person": "PERSON", "organisation": "ORG", "place": "LOC", "work": "WORK_OF_ART", "other": "MISC"}


class LinkerComponent:
    """Links the entities that a document has, or finds its own where nothing has looked for any."""

    def __init__(self, linker: "Linker", find: bool | None = None) -> None:
        self.linker, self.find = linker, find

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        remaining = iter(docs)
        while batch := list(islice(remaining, batch_size)):
            given: list[Doc] = []
            blank: list[Doc] = []
            for doc in batch:
                finds = not doc.has_annotation("ENT_IOB") if self.find is None else self.find
                (blank if finds else given).append(doc)
            if given:
                spans = [[(span.start_char, span.end_char) for span in doc.ents] for doc in given]
                links = self.linker.link_batch([doc.text for doc in given], spans)
                for doc, mentions in zip(given, links.mentions(), strict=True):
                    _annotate(doc, dict(zip(doc.ents, mentions, strict=True)))
            if blank:
                links = self.linker.link_batch([doc.text for doc in blank])
                for doc, mentions in zip(blank, links.mentions(), strict=True):
                    _annotate(doc, _spans_of(doc, mentions))
            yield from batch


def _spans_of(doc: Doc, mentions: list[Mention]) -> dict[Span, Mention]:
    """Entities are whole tokens, and spaCy's may be longer than ours."""
    spans = {}
    for mention in mentions:
        kind = mention.entity.type if mention.entity else "other"
        span = doc.char_span(mention.start, mention.end, _LABELS.get(kind, kind.upper()), alignment_mode="expand")
        if span is not None:
            spans[span] = mention
    return {span: spans[span] for span in filter_spans(spans)}


def _annotate(doc: Doc, linked: dict[Span, Mention]) -> None:
    # Plain values, since a document travels between processes as msgpack.
    stored = doc.user_data[_KEY] = {}
    for span, mention in linked.items():
        entity = mention.entity
        fields = entity and [getattr(entity, name) for name in Entity.__match_args__]
        stored[_place(span)] = [mention.score, fields]
        span.kb_id_ = entity.id if entity else NIL
    doc.set_ents(list(linked), default="unmodified" if doc.has_annotation("ENT_IOB") else "outside")


def _place(span: Span) -> str:
    return f"{span.start_char}-{span.end_char}"


def _stored(span: Span) -> Any:
    return span.doc.user_data.get(_KEY, {}).get(_place(span), (None, None))


Span.set_extension("link_score", getter=lambda span: _stored(span)[0], force=True)
Span.set_extension("link_entity", getter=lambda span: (fields := _stored(span)[1]) and Entity(*fields), force=True)


@Language.factory("linkwright", assigns=["doc.ents", "token.ent_kb_id"])
def make_component(
    nlp: Language,
    name: str,
    kb: str | None = None,
    pipeline: str = "default",
    min_score: float | None = None,
    types: list[str] | None = None,
    concepts: bool | None = None,
    nil: bool | None = None,
    only: str | list[str] | None = None,
    find: bool | None = None,
) -> LinkerComponent:
    # spaCy imports this module for every pipeline, also those that do not link.
    from linkwright.linker import Linker

    settings: dict[str, Any] = {"min_score": min_score, "types": types, "concepts": concepts, "nil": nil, "only": only}
    given = {name: value for name, value in settings.items() if value is not None}
    return LinkerComponent(Linker(kb, pipeline, **given), find)

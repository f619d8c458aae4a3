"""What one request may hold. Each limit is far above ordinary use, and its refusal names it."""

from collections.abc import Iterable

from starlette.exceptions import HTTPException

BODY_BYTES = 10_000_000
BATCH = 1_000  # texts, queries or ids
SPANS = 100_000
NESTING = 200  # that of pydantic's JSON parser, and held for Turtle too
CANDIDATES = 100
LISTED_CHARACTERS = 20_000_000  # times top_k
EXPLAINED_CHARACTERS = 50_000
FORM_FIELDS = 100
IRI_CHARACTERS = 2_000
_SPAN_CHARACTERS = 30  # a given span counts as the stretch of text that would hold a mention


def check(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise HTTPException(413, f"the limit is {limit:,} {what}")


def check_spans(spans: Iterable[tuple[int, int]]) -> None:
    """The reply quotes each span, so many long ones that overlap would make it quadratic."""
    lengths = [end - start for start, end in spans]
    check(len(lengths), SPANS, "spans in a request")
    check(sum(lengths), BODY_BYTES, "characters in all spans together")


def check_candidates(characters: int, spans: int, top_k: int | None) -> None:
    """Each candidate is a whole entity, so a long text with many of them would make a reply of gigabytes."""
    check(
        (characters + _SPAN_CHARACTERS * spans) * (top_k or 0),
        LISTED_CHARACTERS,
        "for characters times listed candidates",
    )

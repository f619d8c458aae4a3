"""The shapes of the JSON API. Requests are checked against them; replies are only described by them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, Strict

from linkwright.results import Entity
from linkwright.server import limits

Offset = Annotated[int, Strict(), Field(ge=0, le=limits.BODY_BYTES)]
Spans = Annotated[list[tuple[Offset, Offset]], Field(max_length=limits.SPANS, fail_fast=True)]
_SPANS = "Link just these [start, end] pairs, in code points with the end exclusive"


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pipeline: str | None = Field(None, max_length=100, description="One of those that /api/kb lists")
    min_score: float | None = Field(None, ge=0, le=1, description="Leave out links that score less")
    types: list[str] | None = Field(None, max_length=100, description="Keep only entities of these types")
    concepts: bool | None = Field(None, description="Link common nouns as well as names")
    top_k: int | None = Field(None, ge=0, le=limits.CANDIDATES, description="List this many candidates of a mention")
    nil: bool | None = Field(None, description="Report names that are not in the KB too")

    def overrides(self) -> dict[str, Any]:
        given = self.model_fields_set & _OPTIONS
        return {name: value for name in given if (value := getattr(self, name)) is not None}


_OPTIONS = set(Options.model_fields)


class LinkRequest(Options):
    text: str = Field(examples=["Nokia left Espoo."])
    spans: Spans | None = Field(None, description=_SPANS)


class Document(BaseModel):
    id: str | Annotated[int, Field(ge=-(2**63), lt=2**63)] | None = Field(None, description="By default its position")
    text: str = Field(examples=["Nokia left Espoo."])
    spans: Spans | None = Field(None, description=_SPANS + "; for every document or for none")


class BatchRequest(Options):
    documents: list[Document] = Field(max_length=limits.BATCH, fail_fast=True)


class InterpretRequest(Options):
    text: str = Field(examples=["total recall movie"])


class ExplainRequest(LinkRequest):
    text: str = Field(max_length=limits.EXPLAINED_CHARACTERS, examples=["Nokia left Espoo."])
    query: bool = Field(False, description="Read the text as a search query")


class Candidate(BaseModel):
    entity: Entity
    score: float


class Mention(BaseModel):
    start: int
    end: int
    text: str
    entity: Entity | None = Field(description="null for a name that is not in the KB")
    score: float
    candidates: list[Candidate] = Field([], description="With top_k")
    nil_id: str | None = Field(None, description="Shared by the mentions of one name that is not in the KB")


class Linked(BaseModel):
    mentions: list[Mention]


class LinkedDocument(Linked):
    id: str | int


class LinkedBatch(BaseModel):
    documents: list[LinkedDocument]


class Interpretation(Linked):
    score: float


class Interpreted(BaseModel):
    interpretations: list[Interpretation]


class ExplainedCandidate(Candidate):
    evidence: dict[str, float | None] = Field(description="What the pipeline measured")
    reasons: list[tuple[str, float]] = Field(description="What moved the score most, in log-odds")


class ExplainedMention(Mention):
    candidates: list[ExplainedCandidate]  # type: ignore[assignment]


class Explained(BaseModel):
    mentions: list[ExplainedMention]
    edges: list[tuple[str, str]] = Field(description="Ids of candidates that the KB's graph connects")


class Health(BaseModel):
    status: str
    kb: str = Field(description="The KB's id")


class About(BaseModel):
    name: str
    pipeline: str = Field(description="The one used unless a request names another")
    pipelines: list[str]
    manifest: dict[str, Any]


class Error(BaseModel):
    error: str

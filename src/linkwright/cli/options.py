"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

KB = Annotated[
    str | None,
    Option("--kb", metavar="KB", help="A KB's folder or name. [default: $LINKWRIGHT_KB, else the small starter KB]"),
]
Pipeline = Annotated[
    str, Option("--pipeline", metavar="NAME", help="default, prior, seznam, nus, nus-ls, nus-rfs or nus-cfs.")
]
MinScore = Annotated[
    float | None, Option("--min-score", metavar="P", help="Leave out links that score less. [default: the pipeline's]")
]
Types = Annotated[
    list[str] | None,
    Option("--types", metavar="A,B", help="Keep these types: person, organisation, place, work, event, or your own."),
]
Concepts = Annotated[bool, Option("--concepts", help="Link common nouns too, not only names.")]
TopK = Annotated[int | None, Option("--top-k", metavar="K", help="Also give each mention's K best candidates.")]
Nil = Annotated[bool, Option("--nil", help="Also report the names that the KB lacks.")]
Only = Annotated[
    Path | None, Option("--only", metavar="FILE", help="Answer only with these entities: titles, ids or entity.tsv.")
]
Ner = Annotated[
    str | None, Option("--ner", metavar="MODEL", help="Recognise names with a Hugging Face model, by name or folder.")
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="The input's encoding, such as cp1252. [default: UTF-8]")
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="FIELD=HEADER", help="Say which column of a table holds a field, as in name=Product."),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Documents = Annotated[
    Path | None, Option("--documents", metavar="FOLDER", help="The texts, for ERD's long track and for TAC.")
]
Queries = Annotated[
    Path | None, Option("--queries", metavar="FILE", help="The queries, for ERD's short track and for a TAC key.")
]
FreebaseIds = Annotated[
    Path | None,
    Option("--freebase-ids", metavar="FILE", help="A table that turns the gold's Freebase ids into titles."),
]

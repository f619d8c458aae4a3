"""Names and their types from a Hugging Face token-classification model, for any pipeline."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from threading import Lock
from typing import Any

import numpy as np

from linkwright.errors import InputError, require
from linkwright.kb.schema import EVENT, ORGANISATION, OTHER, PERSON, PLACE, WORK
from linkwright.kernels import Array
from linkwright.stages.batch import SPOT, WHOLE_RUN, Batch, Stage
from linkwright.stages.given import spot_given, spots_at

RECOGNISED = "recognised"
NAMED = np.dtype([(name, np.int32) for name in ("document", "start", "end", "first", "last", "type")])
# The labels of CoNLL, OntoNotes and WNUT. Any other is a name of the type "other".
_TYPES = {
    **dict.fromkeys(("PER", "PERSON"), PERSON),
    **dict.fromkeys(("ORG", "ORGANIZATION", "ORGANISATION", "CORPORATION", "GROUP"), ORGANISATION),
    **dict.fromkeys(("LOC", "LOCATION", "GPE", "FAC"), PLACE),
    **dict.fromkeys(("WORK_OF_ART", "CREATIVE-WORK"), WORK),
    "EVENT": EVENT,
}
_NOT_NAMES = ["O", "DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"]
_LONGEST_WINDOW = 512  # word pieces; an eighth of each window overlaps the next
_ONE_AT_A_TIME = Lock()  # a tokenizer cannot be shared between threads, and torch uses every core anyway


def with_recogniser(stages: Sequence[Stage], model: str | os.PathLike[str]) -> list[Stage]:
    if spot_given not in stages:
        raise InputError("ner needs a pipeline that holds the stage spot_given, which the recogniser follows")
    after = stages.index(spot_given) + 1
    recognise = Recognise(os.path.expanduser(model))  # noqa: PTH111 - a Path would respell a model's name on Windows
    with _ONE_AT_A_TIME:
        _tagger(recognise.model)  # now, so that a server with a wrong model does not start
    return [*stages[:after], recognise, *stages[after:-1], FavourRecognised(), stages[-1]]


@dataclass(frozen=True)
class Recognise:
    """Finds the names, and makes a spot of each that has none."""

    model: str

    def __call__(self, batch: Batch) -> Batch:
        named = batch.passed[RECOGNISED] = self._names(batch)
        if batch.spans is None:
            new = spots_at(batch, named[~np.isin(_extents(named), _extents(batch.spots))])
            new["flags"] = WHOLE_RUN
            spots = np.concatenate((batch.spots, new[new["last"] > new["first"]]), dtype=SPOT)
            batch.spots = spots[np.argsort(spots["first"], kind="stable")]
        return batch

    def _names(self, batch: Batch) -> Array:
        rows = []
        with _ONE_AT_A_TIME:
            tagger = _tagger(self.model)
            for document, (text, offset) in enumerate(zip(batch.texts, batch.text.bounds.tolist(), strict=False)):
                # Half a surrogate pair, which the tokenizer refuses, becomes one question mark.
                for name in tagger(text.encode(errors="replace").decode()) if text.strip() else ():
                    kind = _TYPES.get(name["entity_group"].upper(), OTHER)
                    rows.append((document, offset + name["start"], offset + name["end"], 0, 0, kind))
        named, tokens = np.array(rows, NAMED), batch.tokens.rows
        named["first"] = np.searchsorted(tokens["end"], named["start"], "right")
        named["last"] = np.searchsorted(tokens["start"], named["end"])
        named = named[named["last"] > named["first"]]  # markup has no tokens
        named["start"], named["end"] = tokens["start"][named["first"]], tokens["end"][named["last"] - 1]
        distinct: Array = named[np.unique(_extents(named), return_index=True)[1]]
        return distinct


@dataclass(frozen=True)
class FavourRecognised:
    """The recogniser says which spans are mentions, and the pipeline which entity each means."""

    trust: float = 0.5  # how far a recognised span's chance of being a mention moves towards 1
    others: float = 0.7  # the share of its score that any other span keeps

    def __call__(self, batch: Batch) -> Batch:
        if batch.spans is None:
            spots = batch.spots
            recognised, chances = is_recognised(batch), spots["score"].copy()
            raised = chances + self.trust * (1 - chances)
            gains = np.divide(raised, chances, out=np.ones_like(raised), where=chances > 0)
            factors = np.where(recognised, gains, self.others)
            batch.candidates["score"] *= factors[batch.candidates["spot"]]
            spots["score"] = np.where(recognised, raised, chances * self.others)
            if batch.evidence is not None:
                batch.evidence["recognised"] = recognised[batch.candidates["spot"]]
        return batch


def is_recognised(batch: Batch) -> Array:
    return np.isin(_extents(batch.spots), _extents(batch.passed[RECOGNISED]))


def _extents(spans: Array) -> Array:
    extents: Array = spans["first"].astype(np.int64) << 32 | spans["last"]
    return extents


@lru_cache(maxsize=2)
def _tagger(model: str) -> Any:
    require("torch", "ner")
    transformers = require("transformers", "ner")
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(model, trust_remote_code=False)
        if not any(name.endswith("ForTokenClassification") for name in config.architectures or ()):
            raise ValueError("it was not trained to label tokens")
        tokenizer = transformers.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        positions = getattr(config, "max_position_embeddings", _LONGEST_WINDOW)
        window = tokenizer.model_max_length = min(tokenizer.model_max_length, positions, _LONGEST_WINDOW)
        return transformers.pipeline(
            "token-classification",
            model,
            tokenizer=tokenizer,
            trust_remote_code=False,
            aggregation_strategy="first",
            stride=window // 8,
            ignore_labels=_NOT_NAMES,
        )
    except (OSError, ValueError, import_module("safetensors").SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{model}: this cannot be loaded as a Hugging Face token-classification model ({cause})"
        ) from error

"""Hash tables of one number a slot: 35 bits of the key, a flag, and a row. The key's top bits choose the slot."""

from typing import Any

import numpy as np

from linkwright.kernels import Array, helper, signed, tight_kernel
from linkwright.text.keys import extended
from linkwright.text.tokens import EMPTY_KEY, with_letter

LONGER = 1 << 28  # some name goes on from this key
ROW = LONGER - 1
_VALUE_BITS = np.uint64(29)
_LOAD = 0.62  # a miss, the usual case, then ends within one cache line

# Wiki titles and the ids of rows are hashed apart, since a row's id may also be a redirect.
AS_TITLE, AS_ID = 1, 2


def empty_slots(keys: int) -> Array:
    return np.zeros(int(keys / _LOAD) + 1, np.uint64)


@helper
def home(slots: Array, key: Any) -> int:
    return int((key >> np.uint64(32)) * np.uint64(len(slots)) >> np.uint64(32))


@helper
def _fingerprint(key: Any) -> Any:
    return (key | np.uint64(1)) << _VALUE_BITS


@helper
def place_of(slots: Array, key: Any) -> int:
    """The key's slot, or the empty one where it would go."""
    at = signed(home(slots, key))
    for _ in range(len(slots)):
        if slots[at] == 0 or (slots[at] ^ _fingerprint(key)) >> _VALUE_BITS == 0:
            break
        at = at + 1 if at + 1 < len(slots) else 0
    return int(at)


@helper
def find(slots: Array, added: Array, key: Any) -> int:
    """The row and the flag, or 0."""
    slot = slots[place_of(slots, key)]
    if len(added):
        slot = added[place_of(added, key)] or slot
    return int(signed(slot) & (LONGER | ROW))


@tight_kernel
def insert(slots: Array, keys: Array, values: Array) -> None:
    """A key keeps the first row that it is given, and gathers flags."""
    for at in range(len(keys)):
        place = place_of(slots, keys[at])
        value = values[at] & LONGER if signed(slots[place]) & ROW else values[at]
        slots[place] |= _fingerprint(keys[at]) | np.uint64(value)


def find_all(slots: Array, added: Array, keys: Array) -> Array:
    values = np.empty(len(keys), np.int32)
    _find_all(slots, added, np.ascontiguousarray(keys), values)
    return values


def id_keys(utf8: Array, bounds: Array, kind: int) -> Array:
    keys = np.empty(len(bounds) - 1, np.uint64)
    _id_keys(utf8, bounds, kind, keys)
    return keys


@tight_kernel
def _find_all(slots: Array, added: Array, keys: Array, values: Array) -> None:
    for at in range(len(keys)):
        values[at] = find(slots, added, keys[at])


@tight_kernel
def _id_keys(utf8: Array, bounds: Array, kind: int, keys: Array) -> None:
    for text in range(len(keys)):
        key = EMPTY_KEY
        for at in range(bounds[text], bounds[text + 1]):
            key = with_letter(key, signed(utf8[at]))
        keys[text] = extended(np.uint64(kind), key)

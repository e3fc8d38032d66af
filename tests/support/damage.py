"""Ways to damage a good file, for Hypothesis to choose from."""

import re
from typing import NamedTuple

from hypothesis import strategies as st

# What a count or an offset is most often wrong as.
_EDGES = [0, 1, 0x7F, 0x80, 0xFF, 0x200, 0x2000, 0xFFFF, 0x20000, 2**31 - 1, 2**31, 2**32 - 1]
_SCRAPS = st.binary(min_size=1, max_size=4) | st.sampled_from(
    [number.to_bytes(4, "little") for number in _EDGES]
)


class Damage(NamedTuple):
    """Call it with the file's content. A position counts from its end if it is negative."""

    edits: list  # of (position, the change in length, the new bytes)
    length: int | None

    def __call__(self, content):
        data = bytearray(content)
        for position, growth, scrap in self.edits:
            at = position % (len(data) or 1)
            data[at : at + max(len(scrap) - growth, 0)] = scrap
        return bytes(data[: self.length])


class TextDamage(NamedTuple):
    """The same for a text, word by word."""

    edits: list  # of (which word, how many go, what comes in their place)

    def __call__(self, text):
        pieces = re.split(r"(\s+)", text)
        for position, count, scrap in self.edits:
            at = 2 * position % (len(pieces) + 1)
            pieces[at : at + count] = [scrap]
        return "".join(pieces)


def _positions(reach):
    """Hypothesis's own integers would crowd around 0."""
    return st.randoms(use_true_random=True).map(lambda chance: chance.randrange(-reach // 8, reach))


def damage(reach, *, resizes=True):
    """A few edits in the first `reach` bytes or near the end, and perhaps a cut."""
    growths = st.sampled_from([0, 0, 0, 0, 0, 1, -1] if resizes else [0])
    edits = st.lists(st.tuples(_positions(reach), growths, _SCRAPS), min_size=1, max_size=4)
    lengths = st.one_of(st.none(), st.none(), st.none(), _positions(reach))
    return st.builds(Damage, edits, lengths if resizes else st.none())


def text_damage(words, reach):
    """A few of the first `reach` words become one of `words`, a number or anything."""
    numbers = st.sampled_from([*_EDGES, -1, 2**63 - 1]).flatmap(
        lambda number: st.sampled_from([str(number), hex(number)])
    )
    scraps = st.sampled_from(words) | numbers | st.text(max_size=3)
    edit = st.tuples(_positions(reach).map(abs), st.sampled_from([1, 1, 1, 0, 3]), scraps)
    return st.builds(TextDamage, st.lists(edit, min_size=1, max_size=3))

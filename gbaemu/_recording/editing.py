"""Cutting recordings, and joining them."""

import itertools

from gbaemu._base.errors import RecordingError
from gbaemu._machine.changes import Call, Hold, Load, Return
from gbaemu._recording.timeline import MAX_FRAMES, UNFINISHED, Check, Entry, Moment, Timeline


def _refuse_cut_call(timeline: Timeline, cut: Moment) -> None:
    marks = [entry for entry in timeline.entries if isinstance(entry.what, Call | Return)]
    for first, second in itertools.pairwise(marks):
        if isinstance(second.what, Return) and first.at < cut <= second.at:
            raise RecordingError(f"frame {cut} is in the middle of a call: cut elsewhere")


def cut(timeline: Timeline, first: int, last: int | None) -> Timeline:
    """Return the part between two frame ends; without `last`, up to the recording's own end."""
    begin, end = Moment(first), timeline.end if last is None else Moment(last)
    kept = [e for e in timeline.entries if begin <= e.at and (last is None or e.at < end)]
    _refuse_cut_call(timeline, begin)
    if last is not None:
        _refuse_cut_call(timeline, end)
        at_end = (entry for entry in timeline.entries if entry.at == end)
        kept += itertools.takewhile(lambda entry: isinstance(entry.what, Check), at_end)
    held = [e.what for e in timeline.entries if e.at < begin and isinstance(e.what, Hold)]
    entries = [Entry(Moment(0), hold) for hold in held[-1:]]
    entries += [Entry(Moment(at.frame - first, at.cycle), what) for at, what in kept]
    return Timeline(
        tuple(entries),
        Moment(end.frame - first, end.cycle),
        timeline.rom_sha1,
        None if first else timeline.start,
        {k: v for k, v in timeline.notes.items() if k != UNFINISHED or last is None},
    )


def join(first: Timeline, second: Timeline) -> Timeline:
    """Return one after the other. If the second has a starting state, that is loaded between."""
    if len({first.rom_sha1, second.rom_sha1} - {None}) > 1:
        raise RecordingError(
            f"the recordings are of two ROMs, with SHA-1 {first.rom_sha1} and {second.rom_sha1}"
        )
    seam = first.end
    if seam.frame + second.end.frame > MAX_FRAMES:
        raise RecordingError(f"together they are longer than a recording's {MAX_FRAMES:,} frames")

    def later(at: Moment) -> Moment:
        return Moment(seam.frame + at.frame, at.cycle + (0 if at.frame else seam.cycle))

    between = [Entry(seam, Load(second.start))] if second.start else []
    if not any(at == Moment(0) and isinstance(what, Hold) for at, what in second.entries):
        between.append(Entry(seam, Hold(0)))
    return Timeline(
        (*first.entries, *between, *(Entry(later(at), what) for at, what in second.entries)),
        later(second.end),
        first.rom_sha1 or second.rom_sha1,
        first.start,
        {k: v for k, v in {**second.notes, **first.notes}.items() if k != UNFINISHED},
    )

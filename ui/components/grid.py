"""The glyph grid (Suschnigg et al. 2020, section 6.1)."""

import time
from collections.abc import Callable

from rigwatch.core.actions.grid import CycleScores, Glyphs
from rigwatch.ui.components import mount, packed


def glyph_grid(
    cycles: CycleScores,
    glyphs: Glyphs,
    chosen_number: int,
    on_choose: Callable[[int], None],
    on_reference: Callable[[str], None],
) -> None:
    """`on_choose` gets a cycle's id, and `on_reference` a range such as "5-14"."""
    rows = glyphs.rows
    leading = [cycles.leading[row] for row in rows]
    names = {name: at for at, name in enumerate(dict.fromkeys(leading))}
    data = {
        "detectors": [{"title": own.title, "question": own.question} for own in cycles.detectors],
        "channels": list(names),
        "chosen": chosen_number,
        # Makes each run's data new, so that the choice is applied even if nothing else changed.
        "drawn": time.time(),
        "columns": {
            "id": packed(cycles.ids[rows], "i4"),
            "number": packed(cycles.numbers[rows]),
            "first": packed(glyphs.firsts),
            "last": packed(glyphs.lasts),
            "count": packed(glyphs.counts, "i4"),
            "scores": packed(glyphs.scores.clip(-1e30, 1e30), "f4"),
            "ensemble": packed(glyphs.ensemble, "f4"),
            "severity": packed(glyphs.severity),
            "leading": packed([names[name] for name in leading], "i4"),
            "reference": packed(cycles.in_reference[rows], "u1"),
            "tagged": packed(cycles.tagged[rows], "u1"),
        },
    }
    mount("grid", "grid", data, choose=on_choose, reference=on_reference)

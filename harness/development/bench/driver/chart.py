"""Our lead over each peer, as bars on a logarithmic axis that start at 1×."""

import math
from collections.abc import Iterator, Sequence

from .figures import Figure, Figures
from .markdown import number
from .plan import TITLES, WORKERS, WORKLOADS, Family
from .targets import workers_text

COLOURS = {"go": "#0072b2", "fiber": "#e69f00", "tokio": "#009e73", "shuttle": "#cc79a7"}
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 760, 170, 700, 80, 12, 10


def groups(figures: Figures, chosen: Sequence[str]) -> Iterator[tuple[str, dict[str, Figure]]]:
    for name in chosen:
        family = WORKLOADS[name].family
        for workers in WORKERS if family in (Family.SPEED, Family.SEARCH) else ():
            if leads := {peer: lead for peer in COLOURS if (lead := figures.lead(name, peer, workers))}:
                yield f"{name}, {workers_text(workers)}" if family is Family.SPEED else name, leads


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">{words}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def chart(figures: Figures, chosen: Sequence[str]) -> str:
    rows = list(groups(figures, chosen))
    powers = [math.log2(value) for _, leads in rows for lead in leads.values() for value in lead.rounds]
    least, most = math.floor(min([-1, *powers])), math.ceil(max([1, *powers]))
    height = TOP + sum(len(leads) * BAR + GAP for _, leads in rows)

    def x_of(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - least) / (most - least)

    shapes = [box(0, 0, WIDTH, height, "#fff")]
    shapes.append(text(LEFT, 20, "The peer's time divided by twinrun's. Right of 1×, twinrun is faster.", size=14))
    for index, (peer, colour) in enumerate(COLOURS.items()):
        shapes += [box(LEFT + 120 * index, 32, BAR, BAR, colour), text(LEFT + 120 * index + 18, 42, TITLES[peer])]
    for power in range(least, most + 1):
        shapes.append(box(x_of(2.0**power), TOP - 8, 1, height - TOP + 8, "#ddd" if power else "#222"))
        shapes.append(text(x_of(2.0**power), TOP - 13, f"{2.0**power:g}×", "middle"))

    y = TOP
    for label, leads in rows:
        shapes.append(text(LEFT - 12, y + len(leads) * BAR / 2 + 4, label, "end"))
        for peer, lead in leads.items():
            start, end = sorted((x_of(1), x_of(lead.median)))
            low, high = x_of(min(lead.rounds)), x_of(max(lead.rounds))
            shapes.append(box(start, y, end - start, BAR - 1, COLOURS[peer]))
            shapes.append(box(low, y + BAR / 2 - 1, high - low, 1, "#222"))
            shapes.append(text(max(end, high) + 4, y + BAR - 3, f"{number(lead.median)}×", size=10))
            y += BAR
        y += GAP
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif">'
    return "\n".join([opening, *shapes, "</svg>\n"])

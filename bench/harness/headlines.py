"""The README's chart and table, from the records of the real recipes and of the Arm model."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from . import markdown, svg
from .record import Record
from .rounds import is_loss, is_tie, ratios


class Epochs(NamedTuple):
    first: str
    warm: str


Records = Mapping[str, Record]
# A recipe's contenders, each with its images a second in every round.
Rates = Mapping[str, Sequence[float]]

PAGE, ARM_PAGE = "recipes", "arm-samples"
# The figure for the size of the photos. "PEER, GB" is that of the files converted for a peer.
GIGABYTES = "GB"
# The contenders that are not peers.
STOCK = "PyTorch's DataLoader"
LOADER = Epochs("Lanefeed's DataLoader, first epoch", "Lanefeed's DataLoader, warm")
ACCELERATE = Epochs("`accelerate`, first epoch", "`accelerate`, warm")


def over_stock(rates: Rates, name: str) -> float:
    return median(ratios(rates[name], rates[STOCK]))


def fastest_peer(rates: Rates) -> str | None:
    peers = (name for name in rates if name not in (STOCK, *LOADER, *ACCELERATE))
    return max(peers, key=lambda name: over_stock(rates, name), default=None)


def figure(rates: Rates, name: str) -> str:
    tie = is_tie(ratios(rates[name], rates[STOCK]))
    return f"{over_stock(rates, name):.1f}×" + (" (a tie)" if tie else "")


def lanefeed_figure(rates: Rates, name: str) -> str:
    """It says so wherever Lanefeed is not clearly ahead of the fastest peer."""
    if peer := fastest_peer(rates):
        lead = ratios(rates[name], rates[peer])
        if is_tie(lead) or is_loss(lead):
            return f"{figure(rates, name)} ({'ties with' if is_tie(lead) else 'behind'} the peer)"
    return figure(rates, name)


def accelerate_figures(rates: Rates) -> str:
    """A remark that holds for both epochs stands once."""
    first, warm = (lanefeed_figure(rates, name) for name in ACCELERATE)
    number, _, remark = first.partition(" ")
    if remark and remark == warm.partition(" ")[2]:
        return f"{number}, then {warm.removesuffix(')')} in both)"
    return f"{first}, then {warm}"


def conversions(record: Record) -> str:
    """A sentence for each peer in the table that cannot read the photos as they are."""
    named = dict.fromkeys(map(fastest_peer, record.rates.values()))
    return " ".join(
        f"{peer} first needs the JPEGs converted into a file of its own, of {size:.1f} GB."
        for peer in named
        if (size := record.figures.get(f"{peer}, {GIGABYTES}"))
    )


def recipe_blocks(record: Record, pages: str) -> list[str]:
    rows = []
    for recipe, rates in record.rates.items():
        peer = fastest_peer(rates)
        ours = [*(lanefeed_figure(rates, name) for name in LOADER), accelerate_figures(rates)]
        rows.append([recipe, *ours, f"{peer}, {figure(rates, peer)}" if peer else ""])
    about = f"""Each figure is a speed-up over {STOCK}, from JPEG files to float32 batches, at
        Lanefeed's default settings. The first two columns are for Lanefeed's own DataLoader, and
        the third has the same two epochs with `accelerate`. All were timed on
        {record.figures[GIGABYTES]:.1f} GB of distinct JPEGs, made from {record.facts["photos"]}.
        {conversions(record)} The host was {record.facts["hardware"]}.
        [The benchmark's page]({pages}/{PAGE}.md) has the method, the spreads and every peer."""
    heads = ["recipe", "first epoch", "warm", "with `accelerate`", "the fastest peer"]
    return [markdown.table(heads, rows), markdown.paragraph(about)]


def arm_sentence(record: Record, pages: str) -> str:
    def span(epoch: str) -> str:
        cases = record.figures.items()
        values = [value for case, value in cases if "Neoverse" in case and case.endswith(epoch)]
        return f"{min(values):.1f}× to {max(values):.1f}×"

    return markdown.paragraph(f"""On the Arm cores of Graviton 2, 3 and 4, three of these recipes
        are [modelled, not measured]({pages}/{ARM_PAGE}.md), to run at {span("first")} Pillow's
        speed in the first epoch, and at {span("warm")} warm.""")


def headline_table(records: Records, pages: str) -> str:
    """`pages` is the path to docs/performance/ from the file that will hold it."""
    blocks = recipe_blocks(records[PAGE], pages) if PAGE in records else []
    if ARM_PAGE in records:
        blocks.append(arm_sentence(records[ARM_PAGE], pages))
    return "\n\n".join(blocks)


def recipe_bars(rates: Rates) -> list[svg.Bar]:
    """Their lengths are the speed-ups."""
    bars = [svg.Bar(STOCK, 1, "1×", svg.GREY)]
    if peer := fastest_peer(rates):
        bars.append(svg.Bar(peer, over_stock(rates, peer), figure(rates, peer), svg.ORANGE))
    for name, colour in zip(LOADER, (svg.LIGHT_BLUE, svg.BLUE), strict=True):
        shown = name.replace("'s DataLoader", "")
        bars.append(svg.Bar(shown, over_stock(rates, name), lanefeed_figure(rates, name), colour))
    return bars


def headline_chart(records: Records) -> str | None:
    """A panel for each recipe, in two columns, all at one scale."""
    if PAGE not in records:
        return None
    panels = {recipe: recipe_bars(rates) for recipe, rates in records[PAGE].rates.items()}
    width, height, name_width, letter_width, top = 430, 6 * svg.ROW_HEIGHT, 165, 8, 78
    room = width - name_width - 10
    every_bar = [bar for bars in panels.values() for bar in bars]
    scale = min((room - letter_width * len(bar.label)) / bar.length for bar in every_bar)

    title = f"Speed-up over {STOCK}"
    key = "Longer is faster. The orange bar is the fastest of the other libraries that were tried."
    parts = [svg.text(10, 26, title, 'font-size="17" font-weight="bold"'), svg.text(10, 46, key)]
    for number, (recipe, bars) in enumerate(panels.items()):
        scaled = [bar._replace(length=scale * bar.length) for bar in bars]
        x, y = number % 2 * width, top + number // 2 * height
        parts += svg.bar_panel(x, y, recipe, scaled, name_width)
    rows = (len(panels) + 1) // 2
    return svg.picture(2 * width, top + rows * height - svg.ROW_HEIGHT, 13, parts)

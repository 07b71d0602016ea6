"""One benchmark's page in docs/performance/."""

import argparse
import datetime
from collections.abc import Iterable, Sequence

from . import machine, markdown, photos
from .load import active_isa
from .paths import PAGES
from .prose import MODELLED
from .record import Record
from .summary import write_summary
from .targets import Bound, Target
from .versions import build_versions, wheel_versions

ORIGIN = """`{command}` writes this page. The overview
[explains its terms](../performance.md#how-to-read-the-pages), and lists
[the hardware and versions](../performance.md#hardware-and-versions)."""


class Page:
    def __init__(
        self,
        name: str,
        title: str,
        options: argparse.Namespace,
        *,
        modelled: bool = False,
        wheel: bool = False,
        isa: str = "",
    ) -> None:
        facts = {"date": datetime.date.today().isoformat()}
        if not modelled:
            facts |= {"hardware": machine.hardware(), "instruction set": isa or active_isa()}
        facts["system"] = machine.system()
        if "photos" in options:
            facts["photos"] = photos.describe(options.photos)
        facts |= wheel_versions() if wheel else build_versions("arm" if modelled else "release")
        architecture = None if modelled else machine.ARCHITECTURE
        self.record = Record(name, title, options.command, architecture, facts)
        self.print_only: bool = options.print_only
        self.check: bool = options.check
        self.blocks = [markdown.paragraph(MODELLED)] if modelled else []
        self.charts: dict[str, str] = {}
        self.targets: list[Target] = []

    def heading(self, title: str) -> None:
        self.blocks.append(f"## {title}")

    def text(self, text: str) -> None:
        """Wraps each paragraph afresh."""
        self.blocks += map(markdown.paragraph, text.split("\n\n"))

    def bullets(self, *items: str) -> None:
        self.blocks.append(markdown.bullets(items))

    def table(self, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self.blocks.append(markdown.table(heads, rows))

    def chart(self, caption: str, svg: str) -> None:
        file = f"{self.record.name}.svg"
        self.charts[file] = svg
        self.blocks.append(f"![{caption}]({file})")

    def target(
        self,
        what: str,
        bound: Bound,
        limit: float,
        unit: str,
        measured: float | dict[str, float],
        reason: str = "",
    ) -> None:
        """For `--check` alone. `measured` is one figure, or one for each case."""
        cases = measured if isinstance(measured, dict) else {"": measured}
        self.targets.append(Target(what, bound, limit, unit, cases, reason))

    def publish(self) -> None:
        """Prints the page, saves it, brings the summary up to date, and judges it if asked to."""
        record = self.record
        origin = markdown.paragraph(ORIGIN.format(command=record.command))
        text = markdown.document([f"# {record.title}", origin, *self.blocks])
        print(text)
        print("; ".join(f"{fact}: {value}" for fact, value in record.facts.items()))
        if self.check:
            print("", *(target.verdict() for target in self.targets), sep="\n")
        if not self.print_only:
            record.save()
            for file, content in {f"{record.name}.md": text, **self.charts}.items():
                (PAGES / file).write_text(content, encoding="utf-8")
            write_summary()
        missed = [target.what for target in self.targets if target.missed()]
        if self.check and missed:
            raise SystemExit(f"{record.command} missed: {'; '.join(missed)}")

"""What the summary needs of a page. It is kept as JSON, so that one benchmark can run alone."""

import json
from dataclasses import asdict, dataclass, field, fields

from .paths import RECORDS


@dataclass
class Record:
    name: str
    title: str
    command: str
    # Of the host that was timed. A modelled page has none.
    architecture: str | None
    # Hardware, data and versions.
    facts: dict[str, str]
    # For the headline table.
    figures: dict[str, float] = field(default_factory=dict)
    # For each recipe and contender, its images a second in every round.
    rates: dict[str, dict[str, list[float]]] = field(default_factory=dict)

    def save(self) -> None:
        RECORDS.mkdir(parents=True, exist_ok=True)
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False)
        (RECORDS / f"{self.name}.json").write_text(text + "\n", encoding="utf-8")


def read_record(name: str) -> Record | None:
    path = RECORDS / f"{name}.json"
    if not path.exists():
        return None
    saved = json.loads(path.read_text(encoding="utf-8"))
    return Record(**{each.name: saved[each.name] for each in fields(Record) if each.name in saved})

"""Puts the report's advice in terms of the DataLoader's arguments."""

import re
from dataclasses import replace

from .._report import Report

_NAMES = {
    "threads": "num_workers",
    "prefetch": "prefetch_factor",
    "its max_bytes": "index_max_bytes",
}
_ADVICE = re.compile(rf"\b(raise|lower) ({'|'.join(_NAMES)})\b")


def _renamed(text: str) -> str:
    return _ADVICE.sub(lambda match: f"{match[1]} {_NAMES[match[2]]}", text)


def in_own_terms(report: Report) -> Report:
    return replace(
        report,
        verdict=_renamed(report.verdict),
        index_advice=_renamed(report.index_advice),
        _text=_renamed(report._text),
    )

"""What a check concludes."""

from typing import NamedTuple

# From best to worst. A submission's verdict is that of its worst finding.
VERDICTS = ("correct", "different", "wrong", "broken")


class Finding(NamedTuple):
    verdict: str
    text: str


def correct(text: str) -> Finding:
    return Finding("correct", text)


def different(text: str) -> Finding:
    return Finding("different", text)


def wrong(text: str) -> Finding:
    return Finding("wrong", text)


def broken(text: str) -> Finding:
    return Finding("broken", text)


def verdict_of(findings: list[Finding]) -> str:
    return max((finding.verdict for finding in findings), key=VERDICTS.index)

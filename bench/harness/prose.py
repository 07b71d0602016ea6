"""Sentences that several pages share, and those that must follow from what was measured."""

from collections.abc import Mapping, Sequence

from .rounds import is_loss, is_tie, speed_up

MODELLED = """**Every figure here is [modelled](../arm.md#the-cycle-model), not measured.** A
simulated core estimates the cycles of the real aarch64 program.
[The model's error](model-accuracy.md) says how far to trust such an estimate."""


def small_set(threads: str = "one thread") -> str:
    """For a page whose speed-ups are not those of a training job."""
    return f"""These times are for {threads}, on a small set of photos that the CPU's caches may
    hold. For the speed of a whole job, on a large set and at default settings, see
    [the training recipes](recipes.md)."""


def listed(names: Sequence[str]) -> str:
    """With semicolons, if a name has a comma of its own."""
    if any("," in name for name in names):
        return "; ".join(names)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def standing(ours: str, theirs: str, speed_ups: Mapping[str, Sequence[float]]) -> str:
    """Names each case in which `ours` is not the faster."""
    lost = [case for case, values in speed_ups.items() if is_loss(values)]
    tied = [case for case, values in speed_ups.items() if is_tie(values)]
    if len(lost) == len(speed_ups):
        return f"**{ours} is slower than {theirs} in every case here.**"
    sentences = []
    if lost:
        sentences.append(f"**{ours} is slower than {theirs} for {listed(lost)}.**")
    if tied:
        sentences.append(f"{ours} ties with {theirs} for {listed(tied)}.")
    if not sentences:
        return f"{ours} is faster than {theirs} in every case here."
    if len(lost) + len(tied) < len(speed_ups):
        sentences.append(f"{ours} is faster in the other cases.")
    return " ".join(sentences)


def bold_ratio(values: Sequence[float]) -> str:
    """For a cell that holds other figures too."""
    middle, _, rest = speed_up(values).partition(" ")
    return f"**{middle}×** {rest}"

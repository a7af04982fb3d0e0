"""A scorecard as text."""

from evaluator.cleanup import STEPS
from evaluator.cli.terminal import say
from evaluator.sandbox.verdicts import SCORED_VERDICTS
from evaluator.scoring import Scorecard
from evaluator.statistics.wording import percent
from evaluator.text import counted, first_few, printable

BELOW_THRESHOLD = 1
_IDS_SHOWN = 5


def as_text(card: Scorecard, ks: list[int], *, cleaned: bool) -> str:
    verdicts = card.verdicts
    lines = [
        f"{card.benchmark.title}, {'cleaned' if cleaned else 'as submitted'}: "
        f"{counted(verdicts.total(), 'sample')} for {len(card.tallies)} of "
        f"{len(card.benchmark.problems)} problems",
        "",
    ]
    for k in ks:
        score = card.score(k)
        interval = f"95% interval {percent(score.low)} to {percent(score.high)}"
        lines.append(f"  {f'pass@{k}':<14}{percent(score.value):>7}%   {interval}")
        if (base := card.base_score(k)) is not None:
            lines.append(f"  {'  base tests':<14}{percent(base):>7}%")
    lines += ["", *card.warnings, ""] if card.warnings else [""]
    lines += [
        f"  {verdict.label:<14}{verdicts[verdict]:>7,}"
        for verdict in SCORED_VERDICTS
        if verdicts[verdict]
    ]
    lines += _failures(card)
    if card.steps:
        lines += ["", "Clean-up"]
        lines += [f"  {count:>7,}  {STEPS[step]}" for step, count in card.steps.most_common()]
    if card.benchmark.has_diagrams:
        lines += ["", "pass@1 by task type"]
        lines += [f"  {percent(score):>6}%  {name}" for name, score in card.by_topic().items()]
    if card.benchmark.about:
        lines += ["", f"{card.benchmark.about} {card.benchmark.caveat}".rstrip()]
    if left_out := list(card.benchmark.left_out):
        lines += ["", f"Left out of the score as faulty: {first_few(left_out, _IDS_SHOWN)}."]
    if card.missing:
        names = first_few(card.missing, _IDS_SHOWN)
        lines += ["", f"Partial: not comparable with a full run. No samples for {names}."]
    return "\n".join(map(printable, lines))


def _failures(card: Scorecard) -> list[str]:
    lines = []
    for kind, heading in (("form", "The reply's form is at fault"), ("code", "The code is wrong")):
        if groups := [group for group in card.failures_by_cause if group.kind == kind]:
            lines += ["", f"{heading:<42}Samples  Points  For example"]
        for group in groups:
            examples = ", ".join(group.examples[:2])
            lines.append(f"  {group.label:<40}{group.count:>7,}{group.points:>8.1f}  {examples}")
            if kind == "form":
                lines.append(f"    {group.advice}")
    return lines


def check_threshold(score: float, k: int, threshold: float, lacks: str) -> int:
    """Return the exit status for --fail-under. A partial file never meets it."""
    if not lacks and round(score, 12) >= threshold:
        return 0
    reason = f"the file lacks {lacks}" if lacks else f"pass@{k} is {score:.4f}"
    say(f"--fail-under {threshold:g} is not met: {reason}.")
    return BELOW_THRESHOLD

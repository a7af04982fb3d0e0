"""Holds an upload for staff if its answers are the references, or those of listed submissions."""

import logging
from functools import lru_cache

from django.conf import settings
from django.db.models import Q
from django.dispatch import receiver

from evaluator.benchmarks import Benchmark
from evaluator.measures import copying
from leaderboard.benchmarks import files, registry
from leaderboard.configuration.logs import event
from leaderboard.measures.models import Measure
from leaderboard.submissions.deleting import deleted
from leaderboard.submissions.flag import Flag, FlagKind, Source
from leaderboard.submissions.managing import edited
from leaderboard.submissions.models import Origin, Submission, Visibility

logger = logging.getLogger(__name__)
_SOURCES_SHOWN, _PROBLEMS_SHOWN = 8, 20
_REFERENCES = "the reference solutions"
_MEASURES_PER_QUERY = 20


def _set_flag(submission_id: int, flag: Flag | None) -> None:
    is_copy = flag and flag.kind is FlagKind.COPY
    original = Submission.objects.filter(key=flag.sources[0].key) if flag and is_copy else None
    Submission.objects.filter(pk=submission_id).update(
        flag_record=flag and flag.as_record(), copy_of=original and original.first()
    )
    if flag:
        fields = event("flagged", submission=submission_id, kind=flag.kind)
        logger.warning("Flagged a submission. %s", flag, extra=fields)


def clear(submission_id: int, kind: FlagKind) -> None:
    Submission.objects.filter(pk=submission_id, flag_record__kind=kind).update(flag_record=None)


def hold_for_review(submission_id: int, flag: Flag) -> None:
    _set_flag(submission_id, flag)
    listed = Submission.objects.filter(pk=submission_id, visibility=Visibility.LISTED)
    listed.update(visibility=Visibility.REVIEW)


def copied(submission: Submission, benchmark: Benchmark, traces: copying.Traces) -> Flag | None:
    if (share := copying.mostly_unreadable(traces)) is not None:
        return Flag(FlagKind.UNREADABLE, share)
    originals, others = _originals(submission, benchmark)
    others |= _references(benchmark)
    # A copy of a file for Hard must not hide among answers to the rest of the full set.
    parts = (other for other in registry.judged_on(benchmark) if other.part_of is benchmark)
    in_parts = [{task: traces[task] for task in part.outline if task in traces} for part in parts]
    flags = (_overlapping(own, originals, others) for own in (traces, *in_parts))
    return next(filter(None, flags), None)


def _overlapping(
    traces: copying.Traces, originals: dict[str, Submission], others: dict[str, copying.Traces]
) -> Flag | None:

    def sources(found: copying.Overlap[str]) -> list[Source]:
        listed = (key for key in found.shares if key in originals)
        return [Source(key, originals[key].title, found.shares[key]) for key in listed]

    def evidence(found: copying.Overlap[str], only: str = "") -> dict[str, str]:
        places = list(found.found_in.items())[:_PROBLEMS_SHOWN]
        return {
            task_id: f"also in {originals[key].title if key in originals else _REFERENCES}"
            for task_id, key in places
            if only in ("", key)
        }

    passing = copying.overlap(traces, others)
    for found in (passing, copying.overlap(traces, others, with_failing=True)):
        if found.is_copy:
            nearest, share = next(iter(found.shares.items()))
            if nearest not in originals:
                return Flag(FlagKind.REFERENCES, share)
            return Flag(FlagKind.COPY, share, sources(found)[:1], evidence(found, nearest))
    if passing.is_stitched:
        shown = sources(passing)[:_SOURCES_SHOWN]
        return Flag(FlagKind.STITCHED, passing.with_any, shown, evidence(passing))
    return None


def _originals(
    submission: Submission, benchmark: Benchmark
) -> tuple[dict[str, Submission], dict[str, copying.Traces]]:
    """Return the listed submissions by key, other than earlier attempts at its own row."""
    # Whatever was uploaded after it was screened cannot be its original.
    could_be_original = Q(pk__lt=submission.pk) | Q(owner=None) if submission.is_screened else Q()
    listed = Submission.objects.filter(
        could_be_original,
        benchmark__in=[other.name for other in registry.judged_on(benchmark.part_of or benchmark)],
        visibility=Visibility.LISTED,
    )
    originals = {
        other.key: other
        for other in listed.select_related("model", "owner").order_by("pk")
        if other.row_key != submission.row_key
    }
    measures = Measure.objects.filter(
        kind=Measure.Kind.MEMORISATION, is_done=True, submission__in=listed
    ).order_by("pk")
    traces: dict[str, copying.Traces] = {}
    # A row's attempts are one file, under its newest's key, or they would seem to copy each other.
    newest = {other.row_key: key for key, other in originals.items()}
    # In pages, and not by a server-side cursor, which PgBouncer's transaction pooling would break.
    pks = list(measures.values_list("pk", flat=True))
    for start in range(0, len(pks), _MEASURES_PER_QUERY):
        page = measures.filter(pk__in=pks[start : start + _MEASURES_PER_QUERY])
        for key, theirs in page.values_list("submission__key", "fingerprints"):
            if key in originals:
                row = newest[originals[key].row_key]
                traces[row] = copying.together(traces.get(row, {}), theirs)
    return originals, traces


def _references(benchmark: Benchmark) -> dict[str, copying.Traces]:
    """Return the references' traces. A flag must say nothing of those with hidden tests."""
    if benchmark.hides_tests:
        return {}
    loaded = filter(files.is_here, filter(None, (benchmark, registry.companion_of(benchmark))))
    return {f"references of {source.name}": _traces_of_references(source) for source in loaded}


@lru_cache(maxsize=8)
def _traces_of_references(benchmark: Benchmark) -> copying.Traces:
    return copying.traces_of_references(benchmark.problems.values())


@receiver(edited)
def _screen_again(submission: Submission, **_: object) -> None:
    """Screen it again, since its original may now be listed or go by another name."""
    original = submission.copy_of
    # Nobody forges their own work by sending it again, once the first is off the board.
    is_own_again = original is not None and (
        original.row_key == submission.row_key
        or (original.owner_id == submission.owner_id and original.visibility != Visibility.LISTED)
    )
    if submission.origin != Origin.UPLOADED or (submission.flag and not is_own_again):
        return
    flag = _copied_now(submission)
    if flag or is_own_again:
        _set_flag(submission.pk, flag)


@receiver(deleted)
def _screen_owners_copies_again(submission_ids: list[int], **_: object) -> None:
    """Screen the owner's copies again, since a flag falls with its owner's own original."""
    gone = set(Submission.with_deleted.filter(pk__in=submission_ids).values_list("owner", "key"))
    owners = {owner for owner, _ in gone if owner}
    for held in Submission.objects.filter(owner__in=owners, flag_record__isnull=False):
        if not held.flag or not any((held.owner_id, one.key) in gone for one in held.flag.sources):
            continue
        _set_flag(held.pk, flag := _copied_now(held))
        if flag is None and not settings.REVIEW:  # Only the flag kept it waiting.
            waiting = Submission.objects.filter(pk=held.pk, visibility=Visibility.REVIEW)
            waiting.update(visibility=Visibility.LISTED)


def _copied_now(submission: Submission) -> Flag | None:
    screened = submission.measures.filter(kind=Measure.Kind.MEMORISATION, is_done=True).last()
    benchmark = registry.find(submission.benchmark_id)
    return copied(submission, benchmark, screened.fingerprints) if screened and benchmark else None

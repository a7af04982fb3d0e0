"""From a received file to a submission, for the upload page, the API and the catalogue alike."""

import logging
from pathlib import PurePath
from typing import IO, Any

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.dispatch import Signal

from leaderboard.accounts.models import User
from leaderboard.accounts.rate_limits import LimitReached
from leaderboard.accounts.text_fields import NameField
from leaderboard.benchmarks import registry
from leaderboard.configuration.logs import event
from leaderboard.quotas import allowance
from leaderboard.submissions import drafts, managing, storage
from leaderboard.submissions.models import Series, Submission, Upload
from leaderboard.submissions.naming import series_named

logger = logging.getLogger(__name__)
# Sent with `submission`, in the transaction that makes it. Judging listens, and queues it.
accepted = Signal()


def receive(
    file: IO[bytes],
    owner: User,
    benchmark: str,
    choices: dict[str, str],
    submit_as: dict[str, Any] | None = None,
) -> Upload | Submission:
    """Store a file, and return its draft or what its owner already made of the same file.

    With a blank benchmark, the file is to show which it answers.
    """
    earlier: Upload | Submission | None = None
    if submit_as and submit_as.get("series"):
        submit_as = submit_as | {"series": series_named(submit_as["series"], owner).name}

    def is_first(draft: Upload) -> bool:
        nonlocal earlier
        # Of copies that arrive together, each must see whichever was completed before it.
        User.objects.locked(owner.pk)
        earlier = _earlier_draft(draft) or earlier_submission(draft)
        if isinstance(earlier, Upload) and earlier.awaits_its_step:  # The later word stands.
            earlier.submit_as = submit_as
            earlier.save(update_fields=["submit_as"])
            if earlier.state == Upload.State.READY:
                submit_unattended(earlier)
        return earlier is None

    draft = storage.store_draft(
        file,
        PurePath(file.name).name,
        owner=owner,
        benchmark=benchmark or registry.DEFAULT.name,
        is_guess=not benchmark,
        choices=choices,
        submit_as=submit_as,
        admit=is_first,
    )
    return earlier or draft


def _same_file(draft: Upload) -> QuerySet[Upload]:
    """Return its owner's other uploads of the file. Others' would reveal who holds which file."""
    alike = Q(benchmark=draft.benchmark_id)
    if draft.is_guess:
        alike |= Q(is_guess=True)
    same = Upload.objects.filter(alike, owner=draft.owner, sha256=draft.sha256, **draft.choices)
    return same.exclude(pk=draft.pk)


def _earlier_draft(draft: Upload) -> Upload | None:
    """Return the same file that is still on its way, as after a double click."""
    on_its_way = (Upload.State.WAITING, Upload.State.READING, Upload.State.READY)
    same = _same_file(draft).filter(state__in=on_its_way, submission=None)
    if place := draft.place_in_series:
        same = same.filter(submit_as__series=place[0], submit_as__step=place[1])
    return same.filter(submit_as__isnull=draft.submit_as is None).first()


def earlier_submission(draft: Upload) -> Submission | None:
    same = Submission.objects.filter(upload__in=_same_file(draft))
    if place := draft.place_in_series:
        # Only the newest at a step stands for it, so an older file that is sent again is new.
        at_step = Submission.objects.filter(owner=draft.owner, series__name=place[0], step=place[1])
        newest = at_step.order_by().values("benchmark").annotate(newest=Max("pk"))
        same = same.filter(pk__in=newest.values("newest"))
    given_up = same.filter(
        Q(evaluations__status="cancelled", evaluations__is_main=True)
        | Q(evaluations__status="failed"),
        evaluations__is_rejudge=False,
    )
    return same.exclude(pk__in=given_up).last()


@transaction.atomic
def accept(upload: Upload, details: dict[str, Any]) -> Submission | None:
    """Make a ready draft a submission, and queue it. A second call returns the first's.

    Raises LimitReached, and then leaves the draft as it was.
    """
    ready = Upload.objects.select_for_update().filter(pk=upload.pk, state=Upload.State.READY)
    if ready.first() is None:
        return None
    submission = Submission.objects.filter(upload=upload).first()
    if submission is None:
        submission = _submission_of(upload, details)
        allowance.charge(submission.owner, submission.pk, upload.sample_count)
        accepted.send(Submission, submission=submission)
        fields = event("accepted", submission=submission.pk, samples=upload.sample_count)
        logger.info("Accepted %s", submission, extra=fields)
    return submission


def _submission_of(upload: Upload, details: dict[str, Any]) -> Submission:
    """Make its submission. A catalogue file joins its snapshot's, whose address then lasts."""
    source, usage = details.get("source"), upload.findings.get("usage") or None
    waiting = Submission.objects.filter(source=source, upload=None).first() if source else None
    if waiting:
        waiting.upload, waiting.usage = upload, usage
        waiting.save(update_fields=["upload", "usage"])
        return waiting
    return Submission.objects.create(
        **managing.resolve(details, upload.owner, upload.owner),
        upload=upload,
        key=upload.key,
        owner=upload.owner,
        benchmark_id=upload.benchmark_id,
        usage=usage,
        # Only an upload can be forged.
        is_screened=upload.owner is None or "asked" in details,
        cpu_budget=allowance.cpu_budget(upload.owner, upload.sample_count),
    )


@transaction.atomic
def submit_unattended(opened: Upload) -> None:
    """Submit a draft whose details came with it. What they leave out, the file may say."""
    # Its owner may have changed who can see it while it was being read.
    ready = Upload.objects.select_for_update().filter(pk=opened.pk, state=Upload.State.READY)
    draft = ready.first()
    if draft is None or draft.awaits_its_step:
        return
    details = dict(draft.submit_as or {})
    if "model_id" not in details:
        if place := draft.place_in_series:
            details["model_name"] = details["model_name"] or "{} step {}".format(*place)
        names = details["model_name"], draft.findings["model"], PurePath(draft.file_name).stem
        tidied = (NameField().to_python(name)[:100] for name in names)
        details["model_name"] = next(filter(None, tidied), "Unnamed model")
        details["prompt_style"] = details["prompt_style"] or draft.findings["prompt_style"]
        if details["temperature"] is None:
            details["temperature"] = draft.findings["temperature"]
    try:
        accept(draft, details)
    except LimitReached as refusal:
        if drafts.close(draft, Upload.State.OVER_QUOTA, [str(refusal)]):
            storage.delete_samples(draft)


@transaction.atomic
def confirm_steps(series: Series, steps: dict[str, int]) -> None:
    """Give checkpoints their steps, by their drafts' keys, and so let them be judged."""
    for draft in series.locked_drafts():
        if draft.awaits_its_step and draft.key in steps:
            del draft.submit_as["is_step_unconfirmed"]
            draft.submit_as["step"] = steps[draft.key]
            draft.save(update_fields=["submit_as"])
            submit_unattended(draft)


def submit_all_unattended() -> None:
    """Submit the drafts whose reader died just after reading them."""
    ready = Upload.objects.filter(submission=None, state=Upload.State.READY)
    for draft in ready.filter(submit_as__isnull=False):
        submit_unattended(draft)

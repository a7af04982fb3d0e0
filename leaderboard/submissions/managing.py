"""What owners and staff do to a submission: edit, list, withdraw and delete it."""

import logging
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from leaderboard.accounts.models import User
from leaderboard.configuration.logs import event
from leaderboard.submissions.models import Model, Submission, Visibility, release_upload
from leaderboard.submissions.naming import model_named

logger = logging.getLogger(__name__)
edited = Signal()


def resolve(
    details: dict[str, Any], owner: User | None, editor: User | None, *, exact: bool = False
) -> dict[str, Any]:
    """A submission's fields, from the details that someone typed."""
    fields = dict(details)
    if "model_name" in fields:
        name, organisation = fields.pop("model_name"), fields.pop("organisation", "")
        fields["model_id"] = model_named(name, organisation, owner, exact=exact).pk
    wants_listing = fields.get("visibility", Visibility.LISTED) == Visibility.LISTED
    if wants_listing and settings.REVIEW and editor and not editor.is_staff:
        fields["visibility"] = Visibility.REVIEW
    return fields


@transaction.atomic
def edit(submission: Submission, details: dict[str, Any], editor: User) -> None:
    """Staff approved what they saw, so any change to a listed one is reviewed again."""
    current = Submission.objects.select_for_update().filter(pk=submission.pk)
    if (before := current.values().first()) is None:
        return
    fields = resolve(details, submission.owner, editor, exact=True)
    is_same = all(dict(before)[name] == fields[name] for name in fields.keys() - {"visibility"})
    if details["visibility"] == Visibility.LISTED:
        fields["review_note"] = ""
        if is_same and before["visibility"] == Visibility.LISTED:
            return
        is_held = before["flag"] and before["visibility"] != Visibility.LISTED
        if is_held or (before["visibility"] == Visibility.REVIEW and editor != submission.owner):
            fields["visibility"] = Visibility.REVIEW  # Correcting it is not approving it.
    current.update(**fields, updated_at=timezone.now())
    forget_unused_model(before["model_id"])
    edited.send(Submission, submission=current.get())
    submission.refresh_from_db()


def withdraw(submission: Submission) -> None:
    """Takes it off the board, or out of review. Its link goes on working."""
    shown = Submission.objects.filter(visibility__in=(Visibility.LISTED, Visibility.REVIEW))
    shown.filter(pk=submission.pk).update(visibility=Visibility.LINK, updated_at=timezone.now())


def review(submission: Submission, seen: datetime, *, approve: bool, note: str = "") -> bool:
    """False if it has changed since the reviewer saw it."""
    waiting = Submission.objects.filter(visibility=Visibility.REVIEW, updated_at=seen)
    decided = waiting.filter(pk=submission.pk).update(
        visibility=Visibility.LISTED if approve else Visibility.LINK,
        review_note="" if approve else note or "No reason was given.",
        updated_at=timezone.now(),
    )
    if decided:
        fields = event("reviewed", submission=submission.pk, approved=approve)
        logger.info("%s %s", "Listed" if approve else "Declined", submission, extra=fields)
    return bool(decided)


@transaction.atomic
def delete(submission: Submission) -> None:
    """It is gone for everyone at once. The sweeper stops its judging and removes its rows."""
    release_upload(submission)
    Submission.objects.filter(pk=submission.pk).update(
        is_deleted=True, visibility=Visibility.PRIVATE, source=None, updated_at=timezone.now()
    )
    logger.info("Deleted %s", submission, extra=event("deleted", submission=submission.pk))


def forget_unused_model(model_id: int) -> None:
    Model.objects.filter(pk=model_id, submissions=None).exclude(owner=None).delete()

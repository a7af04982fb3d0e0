"""What owners and staff do to a submission: edit, list, share and withdraw it."""

from typing import Any

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone

from leaderboard.accounts import notices
from leaderboard.accounts.models import User
from leaderboard.forms.seen import Conflict
from leaderboard.submissions.models import FormerSlug, Model, Series, Submission, Visibility
from leaderboard.submissions.naming import model_named, series_named

# Sent with `submission` when its owner asks to list it, or renames it. Measures screen it again.
edited = Signal()
# The rest of a run's submission is a record of what the site asked.
EDITABLE_OF_A_RUN = ("visibility", "notes")


def resolve(
    details: dict[str, Any], owner: User | None, editor: User | None, *, exact: bool = False
) -> dict[str, Any]:
    """Return a submission's fields, from the details that someone typed."""
    fields = dict(details)
    if "model_name" in fields:
        name, organisation = fields.pop("model_name"), fields.pop("organisation", "")
        fields["model_id"] = model_named(name, organisation, owner, exact=exact).pk
    if "series" in fields:
        name = fields.pop("series")
        fields["series_id"] = series_named(name, owner).pk if name and owner else None
        fields["step"] = fields["step"] if fields["series_id"] else None
    wants_listing = fields.get("visibility", Visibility.LISTED) == Visibility.LISTED
    if wants_listing and editor and editor.needs_review:
        fields["visibility"] = Visibility.REVIEW
    return fields


def locked(submission: Submission) -> Submission | None:
    """Return it as it now stands, locked until the transaction ends, or None if it is deleted."""
    return Submission.objects.select_for_update(no_key=True).filter(pk=submission.pk).first()


@transaction.atomic
def edit(submission: Submission, details: dict[str, Any], editor: User) -> None:
    """Change its details. Staff approved what they saw, so a listed one is reviewed again."""
    if (before := locked(submission)) is None:
        return
    row = Submission.objects.filter(pk=submission.pk)
    if before.asked:
        details = {name: details[name] for name in EDITABLE_OF_A_RUN}
    if before.second_try_of and details["visibility"] != Visibility.PRIVATE:
        raise Conflict("A second try stays private, since its replies may quote a hidden test.")
    fields = resolve(details, submission.owner, editor, exact=True)
    visibility = fields.pop("visibility")
    is_same = all(getattr(before, name) == value for name, value in fields.items())
    if is_same and details["visibility"] == before.visibility:
        return
    row.update(**fields)
    after = row.get()
    is_renamed = after.model_id != before.model_id
    if is_renamed:
        _forward_address(before, after.model_id)
    forget_unused_model(before.model_id)
    if details["visibility"] == Visibility.LISTED:
        if before.visibility != Visibility.LISTED or is_renamed:
            edited.send(Submission, submission=after)
            after.refresh_from_db()  # Screening it again may have changed its flag.
        # Staff who listed it have seen the flag that it had then.
        was_flag_seen = before.visibility == Visibility.LISTED and after.flag == before.flag
        is_held = after.flag and not was_flag_seen
        is_correction = before.visibility == Visibility.REVIEW and editor != submission.owner
        if is_held or is_correction:  # Correcting it is not approving it.
            visibility = Visibility.REVIEW
        row.update(review_decision="", review_note="", listing_asked_at=timezone.now())
    row.update(visibility=visibility)
    submission.refresh_from_db()
    tell_if_taken_down(submission, before.visibility, editor)


def _forward_address(before: Submission, model_id: int) -> None:
    """Lead the address of a renamed submission's model to its new model."""
    if Submission.objects.listed().filter(model=before.model_id).exists():
        return
    FormerSlug.objects.filter(model=before.model_id).update(model=model_id)
    # The address of one of the site's own models is not for a user to lead elsewhere.
    if before.visibility == Visibility.LISTED and (before.model.owner_id or not before.owner_id):
        FormerSlug.objects.update_or_create(slug=before.model.slug, defaults={"model_id": model_id})


def tell_if_taken_down(submission: Submission, visibility_before: str, editor: User) -> None:
    if (
        visibility_before in Submission.LISTED_OR_WAITING
        and submission.visibility != visibility_before
    ):
        if visibility_before == Visibility.LISTED:
            tell_owner(submission, editor, "took your submission of {} off the leaderboard")
        elif submission.visibility != Visibility.LISTED:
            tell_owner(submission, editor, "did not list your submission of {}")


def tell_owner(submission: Submission, editor: User, deed: str, path: str = "") -> None:
    if submission.owner and submission.owner != editor:
        who = "Staff" if editor.is_staff else "The benchmark’s owner"
        text = f"{who} {deed.format(submission.model.name)}."
        notices.tell(submission.owner, text, path or submission.get_absolute_url())


@transaction.atomic
def withdraw(submission: Submission, editor: User) -> bool:
    """Take it off the board or out of review, and keep its link. False if it was in neither."""
    current = locked(submission)
    if current is None or current.visibility not in Submission.LISTED_OR_WAITING:
        return False
    Submission.objects.filter(pk=current.pk).update(visibility=Visibility.LINK)
    before, current.visibility = current.visibility, Visibility.LINK
    tell_if_taken_down(current, before, editor)
    return True


def earlier_attempt(submission: Submission) -> Submission | None:
    """Return the listed one that would take its row on the board, if it left the board now."""
    if submission.visibility != Visibility.LISTED:
        return None
    same_name = Q(model=submission.model_id) | Q(model__name__iexact=submission.model.name)
    listed = Submission.objects.listed().filter(same_name, benchmark=submission.benchmark_id)
    whole = listed.filter(
        evaluations__is_main=True, evaluations__published=True, evaluations__complete=True
    )
    newest_first = whole.select_related("model", "owner").order_by("-created_at", "-pk")
    attempts = [other for other in newest_first if other.row_key == submission.row_key]
    return attempts[1] if len(attempts) > 1 and attempts[0] == submission else None


def news_of_attempt(earlier: Submission) -> str:
    return f"An earlier attempt of {earlier.title} is listed, and now stands on the leaderboard."


@transaction.atomic
def share_series(series: Series, visibility: str) -> None:
    """Set its checkpoints' visibility. One that is on the board, or on its way there, stays so."""
    unlisted = (Visibility.PRIVATE, Visibility.LINK)
    # Drafts first. One that is becoming a submission just now is waited for, and then found below.
    for draft in series.locked_drafts():
        if draft.submit_as["visibility"] in unlisted:
            draft.submit_as["visibility"] = visibility
            draft.save(update_fields=["submit_as"])
    Submission.objects.filter(series=series, visibility__in=unlisted).update(visibility=visibility)


def forget_unused_model(model_id: int) -> None:
    Model.objects.filter(pk=model_id, submissions=None).exclude(owner=None).delete()

"""`seen`, for a form that edits something: its facts are the values that its fields start from."""

from typing import TypeVar

from django import forms
from django.http import HttpRequest

from leaderboard.forms import seen

Form = TypeVar("Form", bound=forms.Form)


def seal_of(form: forms.Form) -> str:
    return seen.seal(_facts(form))


def refuse_if_stale(request: HttpRequest, form: Form) -> Form | None:
    """Return the form to show again, if its subject has changed since its page was drawn.

    That keeps what the user typed, except that each field that changed has its current value.
    """
    if not (change := seen.what_changed(request, _facts(form))):
        return None
    form.data = data = request.POST.copy()
    for field in form:
        if field.name in form.initial and seen.what_changed(request, _fact(field)):
            is_blank = field.initial is None or field.initial is False
            data.setlist(field.name, [] if is_blank else [field.initial])
    remedy = (
        "Check it, choose your file again, and save." if request.FILES else "Check it, and save."
    )
    form.add_error(None, f"{change} The form now shows the current value. {remedy}")
    return form


def _facts(form: forms.Form) -> dict[str, object]:
    edited = (field for field in form if field.name in form.initial)
    return {name: value for field in edited for name, value in _fact(field).items()}


def _fact(field: forms.BoundField) -> dict[str, object]:
    return {f"“{field.label}”": field.initial}

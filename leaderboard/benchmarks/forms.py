import re
from dataclasses import replace
from typing import Any

from django import forms
from django.conf import settings

from evaluator.benchmarks import problem_file
from evaluator.benchmarks.team_problems import Row
from evaluator.benchmarks.team_settings import TeamSettings
from evaluator.errors import BadInput
from leaderboard.accounts.models import User
from leaderboard.accounts.text_fields import NameField, NotesField
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import StoredBenchmark

MAX_FILE_BYTES, MAX_PROBLEMS = problem_file.MAX_BYTES, 2000
# No team's benchmark may pass for a relative of the site's own.
_RESERVED = registry.DEFAULT.name
# An id becomes part of an address.
_TASK_ID = re.compile(r"\w[\w .+-]*(?:/\w[\w .+-]*)*(?<! )")


class BenchmarkForm(forms.Form):
    """For a new benchmark, or for changes to `stored`."""

    title = NameField(max_length=60)
    name = forms.RegexField(
        r"\A[a-z][a-z0-9-]*\Z",
        max_length=40,
        help_text="For addresses and --benchmark, such as team-tasks. It cannot be changed.",
        error_messages={
            "invalid": "Use small letters, digits and hyphens, starting with a letter."
        },
    )
    file = forms.FileField(
        label="Problems file",
        help_text="JSONL with task_id, prompt, entry_point, canonical_solution and test. Up to "
        f"{MAX_PROBLEMS:,} problems and {MAX_FILE_BYTES >> 20} MB.",
    )
    about = NotesField(
        label="Description", max_length=1000, required=False, widget=forms.Textarea({"rows": 2})
    )
    hides_tests = forms.BooleanField(
        label="Hide the tests",
        initial=True,
        required=False,
        help_text="Nobody then sees the tests, the references or why a sample failed. A test that "
        "a prompt shows is not hidden.",
    )
    members = forms.CharField(
        max_length=5000,
        required=False,
        help_text="The usernames of those who may see it and submit to it, besides you and staff.",
    )
    is_public = forms.BooleanField(label="Open it to everyone", required=False)
    owner = forms.CharField(
        max_length=150,
        required=False,
        help_text="To hand it over, name its new owner. You then stay on as a member.",
    )

    def __init__(self, *args: Any, stored: StoredBenchmark | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        if stored:
            del self.fields["name"]
            self.fields["file"].required = False
            self.fields["file"].label = "New problems file"
            if "lost_file" in self.data:
                self._ask_about_lost_file()
        else:
            del self.fields["owner"]

    def note_lost_file(self, name: str) -> None:
        """Make the next Save insist on the file. A browser drops it from a form that is refused."""
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["lost_file"] = name
        self._ask_about_lost_file()
        if "file" not in self.errors:
            self.add_error("file", f"Nothing was saved. Choose {name} again.")

    def _ask_about_lost_file(self) -> None:
        self.fields["lost_file"] = forms.CharField(widget=forms.HiddenInput)
        self.fields["without_file"] = forms.BooleanField(
            label="Save without a new file", required=False
        )
        self.order_fields(["title", "file", "without_file"])

    def clean(self) -> None:
        lost_file = self.cleaned_data.get("lost_file")
        if lost_file and "file" not in self.files and not self.cleaned_data["without_file"]:
            self.add_error("file", f"Nothing was saved. Choose {lost_file} again.")
        is_unhiding = (
            "name" not in self.fields
            and self.initial["hides_tests"]
            and not self.cleaned_data["hides_tests"]
        )
        if is_unhiding and "file" not in self.files:
            self.add_error("hides_tests", "To show hidden tests, upload their file again.")

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if (
            name.startswith(_RESERVED)
            or name in ("custom", "new", registry.OVERALL_NAME)
            or name in registry.built_in()
        ):
            raise forms.ValidationError("That name is kept for the site’s own use.")
        if StoredBenchmark.objects.filter(name=name).exists():
            raise forms.ValidationError("That name is taken.")
        return name

    def clean_title(self) -> str:
        title: str = self.cleaned_data["title"]
        if re.sub(r"[\W_]", "", title.casefold()).startswith(_RESERVED):
            raise forms.ValidationError("That could be taken for one of the public benchmarks.")
        return title

    def clean_members(self) -> list[User]:
        names = set(self.cleaned_data["members"].replace(",", " ").split())
        users = {name: User.objects.named(name) for name in sorted(names)}
        if unknown := [name for name, user in users.items() if user is None]:
            raise forms.ValidationError(f"Nobody here is called {', '.join(unknown)}.")
        return list(filter(None, users.values()))

    def clean_owner(self) -> User | None:
        if not (name := self.cleaned_data["owner"]):
            return None
        if (user := User.objects.named(name)) is None:
            raise forms.ValidationError(f"Nobody here is called {name}.")
        if not user.is_active and name != self.initial["owner"]:
            raise forms.ValidationError(
                f"The account of {user} is deactivated, so it cannot own it."
            )
        return user

    def clean_file(self) -> tuple[TeamSettings, list[Row]] | None:
        if (file := self.files.get("file")) is None:
            return None
        try:
            content = problem_file.unpacked(file.read(MAX_FILE_BYTES + 1), MAX_FILE_BYTES)
            asked, rows = problem_file.read(content, most=MAX_PROBLEMS)
        except BadInput as error:
            raise forms.ValidationError(error.faults) from None
        for row in rows:
            if not _TASK_ID.fullmatch(row["task_id"]):
                raise forms.ValidationError(
                    f"{row['task_id']!r} cannot be part of an address. Write ids like team/1."
                )
            if not row["canonical_solution"].strip():
                raise forms.ValidationError(
                    f"{row['task_id']} has no canonical_solution, by which its tests are checked."
                )
        return _within_limits(asked), rows


def _within_limits(asked: TeamSettings) -> TeamSettings:
    """Lower what a file leaves open to the operator's limit, and refuse it if it asks for more."""
    usual = TeamSettings().limits(uses_pytest=True)
    lowered: dict[str, Any] = {}
    for name, usual_amount, most in (
        ("cpu_seconds", usual.cpu_seconds, settings.MAX_TEST_SECONDS),
        ("memory_mb", usual.memory_bytes >> 20, settings.MAX_TEST_MEMORY_MB),
    ):
        amount = getattr(asked, name)
        if amount is None and usual_amount > most:
            lowered[name] = most
        elif amount is not None and amount > most:
            raise forms.ValidationError(
                f'"{name}" is {amount:g}, and this site’s operator allows {most} at most.'
            )
    return replace(asked, **lowered)

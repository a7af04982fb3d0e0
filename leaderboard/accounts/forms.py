from typing import Any

from allauth.account import forms as allauth
from django import forms
from django.conf import settings

from leaderboard.accounts.models import User

_MOST_ACCOUNTS_OF_ONE_ADDRESS = 5


def _without_placeholders(form: forms.Form) -> None:
    for field in form.fields.values():
        field.widget.attrs.pop("placeholder", None)


class SignUpForm(allauth.SignupForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        _without_placeholders(self)
        name = self.fields["username"]
        name.help_text = "Shown beside your submissions. Up to 30 letters, digits and . - _"
        if email := self.fields.get("email"):
            email.label = "Email address"
            email.help_text = "Only for resetting your password. Nobody else sees it."


class LoginForm(allauth.LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        _without_placeholders(self)
        self.fields["password"].help_text = ""

    def add_prefix(self, field_name: str) -> str:
        """Give the field the name that it has at sign-up, by which a browser fills it in."""
        return "username" if field_name == "login" else field_name


class ResetForm(allauth.ResetPasswordForm):  # type: ignore[misc]
    def clean_email(self) -> str:
        """Find only the accounts whose current address it is, and which may have a password."""
        if not settings.SENDS_EMAIL:
            raise forms.ValidationError("This site sends no mail.")
        address: str = self.cleaned_data["email"]
        users = User.objects.filter(email__iexact=address, is_active=True).order_by("pk")
        with_password = [user for user in users if not user.has_only_single_sign_on]
        self.users = with_password[:_MOST_ACCOUNTS_OF_ONE_ADDRESS]
        # The mail goes to the address as it is stored, and not to one that only looks like it.
        return self.users[0].email if self.users else address


class TokenForm(forms.Form):
    name = forms.CharField(label="Name", max_length=60, help_text="Such as “nightly CI”.")

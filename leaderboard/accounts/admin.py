from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest
from django.utils.html import format_html

from evaluator.text import counted
from leaderboard.accounts.models import Token, User
from leaderboard.forms.admin import CarefulAdmin, ForAllStaff

_ALLOWANCES = ("unmetered", "may_add_benchmarks", "may_run_models")
# Providers come from the environment alone, and an address is the user's own field.
admin.site.unregister([Group, EmailAddress, SocialAccount, SocialApp, SocialToken])


@admin.register(Group)
class GroupAdmin(CarefulAdmin, auth_admin.GroupAdmin):
    pass


class TokenInline(admin.TabularInline):  # type: ignore[type-arg]
    model = Token
    readonly_fields = ["name", "ending", "created_at", "used_at"]

    def has_add_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class _UserChangeForm(UserChangeForm):  # type: ignore[type-arg]
    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        others = User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk)
        if "username" in self.changed_data and others.exists():
            raise ValidationError("Another user has that name, in small letters or capitals.")
        return name


@admin.register(User)
class UserAdmin(ForAllStaff, auth_admin.UserAdmin):  # type: ignore[type-arg]
    """Any member of staff may add a user, and set an ordinary user's allowances.

    Passwords, email addresses and permissions need more, since each is a way into an account.
    """

    fieldsets = [
        *(auth_admin.UserAdmin.fieldsets or ()),
        ("Leaderboard", {"fields": _ALLOWANCES}),
    ]
    form = _UserChangeForm
    inlines = [TokenInline]
    unwatched_fields = ("last_login",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        is_ordinary = obj is None or not (obj.is_staff or obj.is_superuser)
        return _manages_accounts(request) or (request.user.is_staff and is_ordinary)

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        if obj is None or _manages_accounts(request):
            return super().get_fieldsets(request, obj)
        return [(None, {"fields": ["username", "is_active", *_ALLOWANCES]})]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return [] if obj is None or _manages_accounts(request) else ["username"]

    def user_change_password(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        if not _manages_accounts(request):
            raise PermissionDenied
        return super().user_change_password(request, *args, **options)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Say in a few words what goes. Django would load every verdict in order to list it."""
        users = list(objs)
        lost = list(map(_with_all_that_is_lost, users))
        advice = (
            'The benchmark <a href="{}">{}</a>, which others may use. Give it a new owner first.'
        )
        in_the_way = [
            format_html(advice, benchmark.get_absolute_url(), benchmark)
            for user in users
            for benchmark in user.benchmarks.all()
        ]
        return lost, {"users": len(users)}, set(), in_the_way


def _with_all_that_is_lost(user: User) -> str:
    submissions = counted(user.submissions.count(), "submission")
    listed = user.submissions.filter(visibility="listed").count()
    runs = counted(user.runs.count(), "run")
    return (
        f"{user}, with {submissions} ({listed:,} listed on the leaderboard), "
        f"{user.series.count():,} series, and {runs} with the replies and the record of spending. "
        "To keep these, make the account inactive instead"
    )


def _manages_accounts(request: HttpRequest) -> bool:
    return request.user.has_perm("accounts.change_user")

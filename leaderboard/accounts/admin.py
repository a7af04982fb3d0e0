from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.http import HttpRequest

from leaderboard.accounts.models import Token, User


class TokenInline(admin.TabularInline):  # type: ignore[type-arg]
    model = Token
    readonly_fields = ["name", "ending", "created_at", "used_at"]

    def has_add_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    fieldsets = [
        *(auth_admin.UserAdmin.fieldsets or ()),
        ("Leaderboard", {"fields": ["unmetered", "may_add_benchmarks"]}),
    ]
    inlines = [TokenInline]

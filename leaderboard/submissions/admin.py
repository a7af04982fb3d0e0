from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from leaderboard.accounts.current_user import signed_in
from leaderboard.forms.admin import CarefulAdmin, ForAllStaff
from leaderboard.submissions import deleting, managing
from leaderboard.submissions.models import FormerSlug, Model, Submission, Upload


class MadeByTheSite(CarefulAdmin):
    """For rows that only an upload or a worker can make."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


class ReadOnly(MadeByTheSite):
    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Model)
class ModelAdmin(ForAllStaff):
    list_display = ["name", "organisation", "owner", "parameters_b", "release_date", "output_price"]
    list_filter = ["open_weights", "organisation"]
    list_select_related = ["owner"]
    search_fields = ["name", "organisation"]
    autocomplete_fields = ["owner"]
    prepopulated_fields = {"slug": ["name"]}
    ordering = ["name"]

    def save_model(self, request: HttpRequest, obj: Model, form: Any, change: bool) -> None:
        if {"input_price", "output_price"} & set(form.changed_data):
            obj.is_price_from_staff = True
            if "priced_on" not in form.changed_data:
                obj.priced_on = timezone.localdate()
        super().save_model(request, obj, form, change)
        if change and "slug" in form.changed_data:
            FormerSlug.objects.update_or_create(slug=form.initial["slug"], defaults={"model": obj})


@admin.register(Submission)
class SubmissionAdmin(MadeByTheSite):
    list_display = ["model", "owner", "benchmark", "visibility", "created_at"]
    list_filter = ["visibility", "benchmark"]
    list_select_related = ["model", "owner"]
    search_fields = ["key", "model__name", "owner__username"]
    autocomplete_fields = ["model"]
    readonly_fields = ["upload", "owner", "benchmark", "created_at"]

    def get_readonly_fields(self, request: HttpRequest, obj: Submission | None = None) -> list[str]:
        as_asked = ["model", "temperature", "prompt_style"] if obj and obj.asked else []
        return [*self.readonly_fields, *as_asked]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """List only the submissions. Django would load every verdict in order to list it."""
        return [str(obj) for obj in objs], {"submissions": len(objs)}, set(), []

    def save_model(self, request: HttpRequest, obj: Submission, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        managing.tell_if_taken_down(obj, form.initial["visibility"], signed_in(request))

    def delete_model(self, request: HttpRequest, obj: Submission) -> None:
        deleting.delete(obj, signed_in(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Submission]) -> None:
        for submission in queryset:
            deleting.delete(submission, signed_in(request))


@admin.register(Upload)
class UploadAdmin(ReadOnly):
    list_display = ["file_name", "owner", "state", "sample_count", "size", "created_at"]
    list_filter = ["state"]
    list_select_related = ["owner"]
    view_on_site = False

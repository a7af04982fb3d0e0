"""The same care for Django's admin, whose edit pages would otherwise save whatever they showed."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from leaderboard.forms import seen


class CarefulAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """The base of every model's admin. It refuses an edit from a stale page."""

    change_form_template = "admin/careful_change_form.html"
    # Columns that change by themselves, and that no decision rests on.
    unwatched_fields: tuple[str, ...] = ()

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> HttpResponse:
        if row := options.get("obj"):
            stored = self.model._base_manager.get(pk=row.pk)
            context["seen"] = request.POST.get("seen") or seen.seal(self._facts(stored))
            for field in context["adminform"].form.fields.values():
                field.widget.attrs["autocomplete"] = "off"
        return super().render_change_form(request, context, *args, **options)

    @transaction.atomic
    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **options: Any
    ) -> HttpResponse:
        row = self.get_object(request, object_id) if request.method == "POST" else None
        if row and self.has_change_permission(request, row):
            current = self.model._base_manager.select_for_update().filter(pk=row.pk).first()
            change = seen.what_changed(request, self._facts(current)) if current else ""
            if change:
                messages.warning(request, f"{change} This is how it stands now.")
                return HttpResponseRedirect(request.get_full_path())
        return super().change_view(request, object_id, *args, **options)

    def _facts(self, row: Model) -> seen.Facts:
        fields = [*row._meta.concrete_fields, *row._meta.many_to_many]
        return {
            f"“{field.verbose_name}”": field.value_from_object(row)
            for field in fields
            if field.editable and field.name not in self.unwatched_fields
        }


class ForAllStaff(CarefulAdmin):
    """Open to any member of staff, with no further permission."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

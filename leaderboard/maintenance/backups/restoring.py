"""Fills an empty database from a backup: with all of it, or with none."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import DateField, Model

from leaderboard.maintenance import schema
from leaderboard.maintenance.backups import layout

# Migrating fills these by itself, so their rows do not show that a site is in use.
_MADE_BY_DJANGO = ("auth_permission", "django_content_type", "django_migrations")
_ROWS_PER_WRITE, _BYTES_PER_WRITE = 2000, 8 * 2**20


def restore_backup(path: Path) -> int:
    """Restore the backup, migrate it, and return the number of rows."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(layout.MANIFEST))
            tables = _build_schema(manifest)
            with transaction.atomic():
                _fill(archive, manifest["tables"], tables)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise CommandError(
            f"{path} is damaged, or is not a backup ({error!s:.100}). Nothing was restored."
        ) from None
    call_command("migrate", verbosity=0, interactive=False)
    return sum(table["rows"] for table in manifest["tables"].values())


def _build_schema(manifest: dict[str, Any]) -> dict[str, type[Model]]:
    executor = schema.executor()
    graph = executor.loader.graph
    had = [(app, name) for app, name in manifest["migrations"]]
    if manifest["format"] > layout.FORMAT or not set(had) <= graph.nodes.keys():
        raise CommandError("That backup is from a later version. Upgrade, and then restore it.")
    with connection.cursor() as cursor:
        for table in set(connection.introspection.table_names()) - set(_MADE_BY_DJANGO):
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchone():
                place = "DATABASE_URL at a new database"
                if settings.EMBEDDED_DATABASE:
                    place = "LEADERBOARD_HOME at a new folder"
                raise CommandError(
                    f"The database is not empty, and a restore never overwrites. Point {place}."
                )
    later = executor.loader.applied_migrations.keys() - set(had)
    for app in {app for app, _ in later}:
        last = max((name for own, name in had if own == app), default=None)
        MigrationExecutor(connection).migrate([(app, last)])
    executor = MigrationExecutor(connection)
    executor.migrate([node for node in had if not set(graph.node_map[node].children) & set(had)])
    return layout.tables(executor.loader.project_state(had).apps)


def _fill(archive: zipfile.ZipFile, listed: dict[str, Any], tables: dict[str, type[Model]]) -> None:
    with connection.cursor() as cursor:
        for table in _MADE_BY_DJANGO[:2]:
            cursor.execute(f"DELETE FROM {table}")
        for name, model in tables.items():
            if _fill_table(archive, name, listed[name]["columns"], model) != listed[name]["rows"]:
                raise ValueError(f"{name} lacks rows")
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)


def _fill_table(archive: zipfile.ZipFile, name: str, columns: list[str], model: type[Model]) -> int:
    fields = layout.columns(model)
    for field in fields.values():
        if isinstance(field, DateField):  # The class is this restore's own copy.
            field.auto_now = field.auto_now_add = False
    count = 0
    with archive.open(f"{name}.jsonl") as member:
        while lines := member.readlines(_BYTES_PER_WRITE):
            rows = (zip(columns, json.loads(line), strict=True) for line in lines)
            objects = [
                model(**{column: layout.from_json(fields[column], value) for column, value in row})
                for row in rows
            ]
            count += len(model._base_manager.bulk_create(objects, _ROWS_PER_WRITE))
    return count

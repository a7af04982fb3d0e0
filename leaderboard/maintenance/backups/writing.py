"""Makes a backup of one moment, while the site runs."""

import json
import os
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from django.db import connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from evaluator.home import replacing
from leaderboard.maintenance.backups import layout

_ALIAS = "backup"
# Few, since a row may hold a megabyte.
_ROWS_PER_FETCH = 25


def write_backup(path: Path) -> int:
    """Write a backup that only its owner can read, and return the number of rows."""
    scratch = tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-")
    with scratch as folder, replacing(path) as draft:
        draft.touch(mode=0o600, exist_ok=False)
        with draft.open("wb") as file, _one_moment(Path(folder)):
            rows = _write(file)
            file.flush()
            os.fsync(file.fileno())
    return rows


@contextmanager
def _one_moment(folder: Path) -> Iterator[None]:
    reader = connection.copy(_ALIAS)
    if connection.vendor == "sqlite":
        # Reading the site's own file would keep its writers out for as long as that took.
        connection.ensure_connection()
        reader.settings_dict["NAME"] = folder / "copy.sqlite3"
        with closing(sqlite3.connect(reader.settings_dict["NAME"])) as copy:
            connection.connection.backup(copy)
    connections[_ALIAS] = reader
    try:
        with transaction.atomic(_ALIAS):
            if reader.vendor == "postgresql":
                reader.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    finally:
        reader.close()
        del connections[_ALIAS]


def _write(file: IO[bytes]) -> int:
    # By the database's own schema, so that a backup can be made between an upgrade's two steps.
    loader = MigrationLoader(connections[_ALIAS])
    applied = sorted(loader.applied_migrations)
    tables = layout.tables(loader.project_state(applied).apps)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        written = {name: _write_table(archive, name, model) for name, model in tables.items()}
        manifest = {
            "format": layout.FORMAT,
            "made_at": timezone.now().isoformat(),
            "migrations": applied,
            "tables": written,
        }
        archive.writestr(layout.MANIFEST, json.dumps(manifest))
    return sum(table["rows"] for table in written.values())


def _write_table(archive: zipfile.ZipFile, name: str, model: type[Model]) -> dict[str, Any]:
    columns, count = list(layout.columns(model)), 0
    rows = model._base_manager.using(_ALIAS).order_by("pk").values_list(*columns)
    with archive.open(f"{name}.jsonl", "w", force_zip64=True) as member:
        for row in rows.iterator(_ROWS_PER_FETCH):
            member.write(json.dumps(row, default=layout.to_json).encode() + b"\n")
            count += 1
    return {"columns": columns, "rows": count}

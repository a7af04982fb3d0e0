from django.core.management import call_command
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def create_table(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    call_command(
        "createcachetable", "accounts_cache", database=schema_editor.connection.alias, verbosity=0
    )


class Migration(migrations.Migration):
    """Makes the table in which django-allauth keeps its rate limits."""

    atomic = False
    dependencies = [("accounts", "0003_may_run_models")]
    operations = [migrations.RunPython(create_table, migrations.RunPython.noop)]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("library", "0005_packages_and_settings")]

    operations = [
        migrations.RenameField("version", "needs_room", "needs_full_sandbox"),
        migrations.AlterField(
            "version",
            "needs_full_sandbox",
            models.BooleanField(default=False, help_text="It may use the full sandbox."),
        ),
    ]

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("submissions", "0008_flags_as_data")]

    operations = [migrations.RemoveField(model_name="submission", name="flag")]

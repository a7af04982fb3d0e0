from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("catalogue", "0004_more_reported_scores")]

    operations = [migrations.RenameField("reportedscore", "origin", "reported_by")]

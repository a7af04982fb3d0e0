from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from leaderboard.pages import answers, board, compare, health, submission, upload

admin.site.site_header = admin.site.site_title = "HumanEval Leaderboard"

urlpatterns = [
    path("", board.board, name="board"),
    path("compare/", compare.compare, name="compare"),
    path("upload/", upload.upload, name="upload"),
    path("upload/example/", upload.try_example, name="try-example"),
    path("upload/example.jsonl", upload.download_example, name="download-example"),
    path("upload/prompts.jsonl", upload.download_prompts, name="download-prompts"),
    path("upload/<slug:key>/field/", upload.choose_field, name="choose-field"),
    path("upload/<slug:key>/", upload.draft, name="draft"),
    path("upload/<slug:key>/status/", upload.draft_status, name="draft-status"),
    path("upload/<slug:key>/discard/", upload.discard, name="discard-draft"),
    path("submissions/", submission.own_submissions, name="own-submissions"),
    path("submissions/<slug:key>/", submission.submission, name="submission"),
    path("submissions/<slug:key>/progress/", submission.progress, name="progress"),
    path("submissions/<slug:key>/retry/", submission.retry, name="retry"),
    path("submissions/<slug:key>/answers/<path:task_id>", answers.answers, name="answers"),
    path("accounts/", include("leaderboard.accounts.urls")),
    path("admin/", admin.site.urls),
    path("favicon.ico", RedirectView.as_view(url="/static/icon.svg"), name="favicon"),
    path("healthz", health.healthz, name="healthz"),
]

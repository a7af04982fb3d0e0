from leaderboard.submissions.models.keys import new_key
from leaderboard.submissions.models.model import FormerSlug, Model, parameters_field
from leaderboard.submissions.models.submission import (
    Origin,
    Series,
    Submission,
    SubmissionQuerySet,
    Visibility,
)
from leaderboard.submissions.models.upload import Chunk, Sample, Upload

__all__ = [
    "Chunk",
    "FormerSlug",
    "Model",
    "Origin",
    "Sample",
    "Series",
    "Submission",
    "SubmissionQuerySet",
    "Upload",
    "Visibility",
    "new_key",
    "parameters_field",
]

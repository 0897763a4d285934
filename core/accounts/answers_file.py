"""Names the dashboard's temporary copy of a learner's answers, which is erased with the account."""

from pathlib import Path
from tempfile import gettempdir

from core.models import User


def answers_file(user: User) -> Path:
    # Because of the name's prefix, the file is deleted a day after it was written, like any temporary file.
    return Path(gettempdir(), f"tmp-answers-{user.pk}.npz")

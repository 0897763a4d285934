"""Describes jobs to admins, who may know what a job does but not what is in a learner's collection."""

from core.jobs.running import CRASHED, UNEXPECTED
from core.models import Job
from core.writes.failures import DISK_FULL

TITLES = {
    "import": "Importing a file",
    "preview_import": "Previewing an import",
    "change_note_type": "Changing a note type",
    "act_on_cards": "Changing many cards",
    "undo_change": "Undoing a change of many cards",
    "check_media": "Checking media",
    "remove_media": "Removing unused media",
    "replan": "Moving cards for a plan",
    "undo_import": "Undoing an import",
    "export": "Exporting",
    "optimize": "Tuning the schedule",
    "replay": "Updating cards after a change of settings",
    "rebuild_context": "Updating the predictions",
    "reschedule": "Moving due dates",
    "apply_retention": "Moving due dates for a new target",
    "revert_retention": "Putting due dates back after a target was undone",
    "forecast": "Working out the study time for each target",
    "downscale": "Fading unread cards",
    "compare": "Comparing memory models",
    "redate": "Moving imported reviews to the right days",
    "delete_account": "Erasing a deleted account",
    "deliver_to_class": "Sending a deck to a class",
    "update_class_decks": "Updating a pupil’s class decks",
    "sync": "Syncing with Anki",
    "set_passwords": "Setting the passwords of new pupils",
}
STATUSES: dict[str, str] = dict(Job.Status.choices) | {Job.Status.QUEUED.value: "Waiting"}
_SERVER_FAULTS = (DISK_FULL, CRASHED, UNEXPECTED)
_BAD_FILE = "The file or its options could not be used. Only the learner sees the details."
_BAD_DATA = "This could not be done with the learner’s cards or request. Only the learner sees the details."


def title_of(job: Job) -> str:
    return TITLES.get(job.kind) or job.kind.replace("_", " ").capitalize()


def kind_of_error(job: Job) -> str:
    """Return a fixed sentence about the job's error, because the error may quote the learner's text."""
    if not job.error:
        return ""
    fault = next((each for each in _SERVER_FAULTS if each in job.error), None)
    return fault or (_BAD_FILE if job.kind in ("import", "preview_import") else _BAD_DATA)

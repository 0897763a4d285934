from core.accounts.groups import add_member, remove_member
from core.accounts.services import change_settings
from core.jobs.running import run_in_this_process
from core.models import Group, Job, Note
from tests.support.learner import Learner


def finish_all_jobs():
    while job := Job.objects.unfinished().order_by("pk").first():
        job = run_in_this_process(job, lambda *_: None)
        assert job.status == "done", (job.kind, job.error)


def notes_of(learner):
    """Return the learner's notes that are not deleted, by guid."""
    notes = Note.objects.owned_by(learner.user).live().select_related("note_type")
    return {note.guid: note for note in notes}


def schedules_of(learner):
    columns = ("phase", "due_day", "due_ms", "stability", "reps", "flag", "suspended")
    return {pk: rest for pk, *rest in learner.cards.values_list("pk", *columns)}


class School:
    """A teacher who is no admin, with one class. Its methods finish the jobs that they start."""

    def __init__(self, name="7b", teacher=None):
        self.teacher = teacher or Learner(f"teacher-of-{name}", zone="Europe/Berlin")
        change_settings(self.teacher.user, may_make_classes=True)
        self.group = Group.objects.get(pk=self.teacher.post("groups/", {"name": name}, status=201)["id"])
        self.url, self.share = f"/classes/{self.group.pk}/", None

    def admit(self, pupil, **columns):
        pupil = Learner(pupil, zone="Europe/Berlin") if isinstance(pupil, str) else pupil
        add_member(self.group, pupil.user, **columns)
        finish_all_jobs()
        return pupil

    def remove(self, pupil):
        remove_member(self.group, pupil.user)

    def hand_out(self, deck="Deck", **settings):
        data = {"deck": self.teacher.deck(deck), "group": self.group.pk, **settings}
        self.share = self.teacher.post("shares/", data, status=201)["id"]
        finish_all_jobs()

    def publish(self, **options):
        self.teacher.post(f"shares/{self.share}/publish/", options)
        finish_all_jobs()

    def configure(self, **settings):
        self.teacher.patch(f"shares/{self.share}/", settings)
        finish_all_jobs()

    def report(self):
        return self.teacher.get(f"shares/{self.share}/report/")


def edit(learner, guid, tags=None, **fields):
    data = {"fields": fields} | ({} if tags is None else {"tags": tags})
    return learner.patch(f"notes/{notes_of(learner)[guid].pk}/", data)


def card_of(learner, guid, ord=0):
    return learner.cards.get(note__guid=guid, ord=ord)


def redesign(learner, note_type, **design):
    """In `fields` and `templates`, a number stands for the entry that is at this position now."""
    for column in design.keys() & {"fields", "templates"}:
        entries = getattr(note_type, column)
        design[column] = [
            {"ord": each, "name": entries[each]["name"]} if isinstance(each, int) else each
            for each in design[column]
        ]
    reply = learner.client.patch(f"/api/v1/note-types/{note_type.pk}/", design)
    assert reply.status_code in (200, 202), reply.content
    finish_all_jobs()

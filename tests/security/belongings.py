"""Creates one object of every kind whose id can appear in a route."""

from uuid import uuid4

from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile

from classes.models import CardLink, FieldConflict
from collection.exporting.exports import start_export
from collection.importing.uploads import receive_file
from core.accounts import joining
from core.accounts.groups import add_member
from core.jobs.running import run_in_this_process
from core.models import ApiToken, Card, Group, Import, Invitation, Job, MediaFile, Membership, ParameterSet
from integrations.sync.models import Device
from scheduling.retention.changing import change_retention
from tests.support.files import ANKI
from tests.support.learner import AGAIN
from tests.support.school import School, card_of, edit

# This word is in the learner's deck, note, tag and file names, so no reply to another user may contain it.
PRIVATE = "confidential"


def create_owned_objects(learner):
    """Give the learner one object of each kind, and return the ids in the form that `url_of` takes."""
    user = learner.user
    learner.import_file(ANKI / "current.apkg")
    imported = Import.objects.owned_by(user).get()
    note = learner.note(PRIVATE, tags=[PRIVATE], Front=PRIVATE, Back=PRIVATE)
    card, deck = note["cards"][0], learner.get(f"decks/{learner.deck(PRIVATE)}/")
    learner.post("decks/", {"name": "Reading", "mode": "reading"}, status=201)
    reading_card = learner.new_card("Reading")
    learner.post("accesses/", {"accesses": [{"card": reading_card, "key": str(uuid4())}]})
    holiday = {"kind": "holiday", "first_day": "2027-01-01", "last_day": "2027-01-01"}
    export = run_in_this_process(start_export(user, "text", None), lambda *_: None)
    return {
        "decks": deck["id"],
        "presets": deck["preset"],
        "notes": note["id"],
        "note-types": note["note_type_id"],
        "cards": card,
        "reading_card": reading_card,
        "searches": learner.post("searches/", {"name": PRIVATE, "q": PRIVATE}, status=201)["id"],
        "changes": learner.act("flag", [card], flag=1)["id"],
        "practice": learner.post("study/practice/", {}, status=201)["id"],
        "plans": learner.post("plans/", holiday, status=201)["id"],
        "reviews": learner.answer(card)["review"]["id"],
        "version": Card.objects.get(pk=card).version,
        "parameter-sets": ParameterSet.objects.owned_by(user).latest("pk").pk,
        "tokens": ApiToken.objects.owned_by(user).get().pk,
        "devices": Device.objects.create(owner=user, name=PRIVATE, digest=uuid4().hex, login_generation=0).pk,
        "call": "meta",
        "import": imported.pk,
        "imports": imported.pk,
        "upload": receive_file(user, ContentFile(b"a,b\nc,d\n", f"{PRIVATE}.csv")).pk,
        "exports": export.pk,
        "jobs": export.pk,
        "job": export.pk,
        "learner": user.pk,
        "user": user.pk,
        "content_type_id": ContentType.objects.get_for_model(user).pk,
        "digest": MediaFile.objects.owned_by(user).first().digest,
        "chart": "failing",
        "page": "studying",
        "app_label": "core",
    } | dict.fromkeys(["secret", "token", "key", "name", "url", "unknown"], "wrong")


def create_group(name, admin, learner, manager):
    """Create a group with a retention change and an invitation, and return the ids of all three."""
    group = Group.objects.create(name=name)
    group.memberships.create(user=learner.user, role=Membership.Role.LEARNER)
    group.memberships.create(user=manager.user, role=Membership.Role.MANAGER)
    change = change_retention(admin.user, group, {"value": 0.85}, now_ms=0)
    joining.create_invitation(group, 1, admin.user)
    return {"group": group.pk, "change": change.pk, "invitation": Invitation.objects.latest("pk").pk}


def hand_out_deck(group_id, teacher, pupil):
    """Give the group's pupil a deck, in which they forget a card, report it, and edit a corrected field."""

    def deliver(reply):
        run_in_this_process(Job.objects.get(pk=reply["job"]), lambda *_: None)
        return reply

    add_member(Group.objects.get(pk=group_id), teacher.user, Membership.Role.TEACHER)
    guid = teacher.note("Handed out::Part", Front="handed out")["guid"]
    deck = teacher.deck("Handed out")
    share = deliver(teacher.post("shares/", {"deck": deck, "group": group_id}, status=201))["id"]
    pupil.answer(card := card_of(pupil, guid).pk, AGAIN)
    pupil.post(f"cards/{card}/mistake/", {"text": "A mistake"}, status=201)
    edit(pupil, guid, Back=PRIVATE)
    edit(teacher, guid, Back="corrected")
    deliver(teacher.post(f"shares/{share}/publish/"))
    edit(teacher, guid, Front="unpublished")
    conflict = FieldConflict.objects.owned_by(pupil.user).get()
    return {"shares": share, "shared_deck": deck, "pupil": pupil.user.pk, "choices": conflict.pk}


def make_class_card(learner, card_id):
    """Put the learner in a class, and make this card of theirs the copy of its one card."""
    school = School()
    school.teacher.note("Theirs")
    school.hand_out("Theirs")
    CardLink.objects.filter(copy__pupil=school.admit(learner).user).update(card=card_id)

"""Creates one object of every kind whose id can appear in a route."""

from uuid import uuid4

from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile

from collection.exporting.exports import start_export
from collection.importing.uploads import receive_file
from core.accounts import joining
from core.jobs.running import run_in_this_process
from core.models import ApiToken, Card, Group, Import, Invitation, MediaFile, Membership, ParameterSet
from scheduling.retention.changing import change_retention
from tests.support.files import ANKI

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
    } | dict.fromkeys(["secret", "token", "name", "url", "unknown"], "wrong")


def create_group(name, admin, learner, manager):
    """Create a group with a retention change and an invitation, and return the ids of all three."""
    group = Group.objects.create(name=name)
    group.memberships.create(user=learner.user, role=Membership.Role.LEARNER)
    group.memberships.create(user=manager.user, role=Membership.Role.MANAGER)
    change = change_retention(admin.user, group, {"value": 0.85}, now_ms=0)
    joining.create_invitation(group, 1, admin.user)
    return {"group": group.pk, "change": change.pk, "invitation": Invitation.objects.latest("pk").pk}

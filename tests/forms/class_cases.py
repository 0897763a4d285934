"""The cases for the forms of classes. The admin teaches Bob's group, and becomes a pupil where needed."""

from classes.models import ClassAccount, FieldConflict, Mistake, Share, SharedNote
from classes.people import codes
from classes.people.accounts import add_pupils
from core.basics.days import to_date
from core.models import Group, Membership, User
from tests.forms.cases import OFF, PASSWORD, Case
from tests.support.school import School, edit, finish_all_jobs, notes_of, redesign


def class_cases(admin, bob, ids):
    yield from _teachers_cases(admin, bob, ids)
    yield from _pupils_cases(admin)


def _teachers_cases(admin, bob, ids):
    group, share = Group.objects.get(pk=ids["group"]), f"/classes/shares/{ids['shares']}/"
    pupils, release = f"/classes/{group.pk}/pupils/", f"release-{admin.deck('Handed out::Part')}"

    def may_make_classes():
        return User.objects.get(username="bob").may_make_classes

    def own_class():
        return Group.objects.get(name="Own")

    def make_own_class():
        admin.post(
            f"groups/{admin.post('groups/', {'name': 'Own'}, status=201)['id']}/members/",
            {"username": "admin", "teacher": True},
            status=201,
        )

    def share_with_two_classes():
        make_own_class()
        admin.post("shares/", {"deck": ids["shared_deck"], "group": own_class().pk}, status=201)
        admin.post(f"shares/{ids['shares']}/publish/")
        edit(admin, SharedNote.objects.first().guid, Back="right")

    def make_account():
        add_pupils(admin.user, group, ["Ann"])
        finish_all_jobs()
        seeds.append(ClassAccount.objects.get().password_seed)

    seeds = []
    yield Case("/manage/people/", "Let bob make classes", is_stored=may_make_classes)
    yield Case(
        "/manage/people/",
        "Stop bob",
        is_stored=lambda: not may_make_classes(),
        before=lambda: User.objects.filter(username="bob").update(may_make_classes=True),
    )
    yield Case(
        "/classes/",
        "Make the class",
        {"name": "Own"},
        lambda: admin.user.memberships.filter(group__name="Own").exists(),
    )
    yield Case(pupils, "Make a class code", is_stored=lambda: codes.code_of(group))
    yield Case(
        pupils,
        "End this code",
        is_stored=lambda: not codes.code_of(group),
        before=lambda: codes.make_code(group, admin.user),
    )
    yield Case(
        pupils,
        "Make the accounts",
        {"names": "Ann Lee"},
        lambda: group.memberships.filter(name="Ann Lee").exists(),
    )
    for button, entries, is_stored in (
        ("Rename", {"name": "Renamed"}, lambda: Group.objects.filter(name="Renamed").exists()),
        ("Delete", {"is_sure": "on"}, lambda: not Group.objects.filter(name="Own").exists()),
    ):
        yield Case(
            lambda: f"/classes/{own_class().pk}/pupils/", button, entries, is_stored, before=make_own_class
        )
    yield Case(
        lambda: f"{pupils}{User.objects.get(username='ann').pk}/",
        "Make a new password",
        is_stored=lambda: ClassAccount.objects.get().password_seed not in seeds,
        before=make_account,
    )
    yield Case(
        f"{pupils}{bob.user.pk}/", "Remove this pupil", is_stored=lambda: not bob.user.memberships.exists()
    )
    yield Case(f"/classes/{group.pk}/inbox/", "Mark as done", is_stored=lambda: Mistake.objects.get().is_done)
    settings = {"new_per_day": "7", "exam_day": "2026-05-01", "exam_goal": "95"}
    yield Case(share, "Save the settings", settings | {release: "2026-04-20"}, shows_all_but=())
    yield Case(
        lambda: f"/classes/{own_class().pk}/hand-out/?deck={ids['decks']}",
        "Hand out the deck",
        settings | {"also": str(group.pk)},
        lambda: (
            [
                (each.new_per_day, str(to_date(each.exam_day)))
                for each in Share.objects.filter(deck=ids["decks"])
            ]
            == [(7, "2026-05-01")] * 2
        ),
        before=make_own_class,
    )
    yield Case(share, "Stop sharing", is_stored=lambda: not Share.objects.active().exists())
    yield Case(
        f"{share}publish/",
        "Publish",
        {"learn_again": SharedNote.objects.get().guid, "also": OFF},
        lambda: (
            [note.share_id for note in SharedNote.objects.filter(relearn_version__gt=0)] == [ids["shares"]]
        ),
        before=share_with_two_classes,
    )


def _pupils_cases(admin):
    made = {}

    def make_class():
        school = made["school"] = School()
        made["guid"] = school.teacher.note("Theirs", Front="dog", Back="Hunt")["guid"]
        made["code"] = str(codes.make_code(school.group, school.teacher.user))
        school.hand_out("Theirs")

    def join():
        make_class()
        made["school"].admit(admin)

    def conflict(removes_field=False):
        join()
        teacher = made["school"].teacher
        edit(admin, made["guid"], Back="mine")
        if removes_field:
            template = {"ord": 0, "name": "Card", "question": "{{Front}}", "answer": "."}
            redesign(teacher, notes_of(teacher)[made["guid"]].note_type, fields=[0], templates=[template])
        else:
            edit(teacher, made["guid"], Back="Hund")
        made["school"].publish()

    def has_chosen(*fields):
        return lambda: (
            not FieldConflict.objects.owned_by(admin.user).exists()
            and notes_of(admin)[made["guid"]].fields == list(fields)
        )

    def delete_the_note():
        join()
        admin.act("delete", "deck:Theirs")

    def has_the_note():
        finish_all_jobs()
        return made["guid"] in notes_of(admin)

    def is_member(**columns):
        return lambda: Membership.objects.filter(
            group=made["school"].group, role="learner", **columns
        ).exists()

    def link():
        return f"/class/{made['code']}/"

    account = {
        "name": "Ann Lee",
        "username": "ann",
        "password1": PASSWORD,
        "password2": PASSWORD,
        "timezone": "Asia/Tokyo",
    }
    yield Case(
        link,
        "Join",
        account,
        is_member(name="Ann Lee", user__timezone="Asia/Tokyo"),
        before=make_class,
        is_logged_in=False,
    )
    yield Case(link, "Join", {"name": "Me"}, is_member(name="Me", user=admin.user), before=make_class)
    yield Case("/classes/", "Leave the class", is_stored=lambda: not is_member()(), before=join)
    yield Case("/classes/", "Get it back", is_stored=has_the_note, before=delete_the_note)
    yield Case("/classes/choices/", "Use the teacher", is_stored=has_chosen("dog", "Hund"), before=conflict)
    yield Case(
        "/classes/choices/",
        "Drop it",
        is_stored=has_chosen("dog"),
        before=lambda: conflict(removes_field=True),
    )

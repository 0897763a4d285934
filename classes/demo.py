"""Adds the demo's simulated class. No person gave its answers or wrote its report of a mistake."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from django.db import transaction

from classes.delivery.edition import Edition
from classes.delivery.updating import update_copy
from classes.mistakes import link_of, report_mistake
from classes.models import Share
from classes.people.classes import create_class
from classes.people.names import unused_variant
from classes.publishing.changes import unpublished_changes
from classes.publishing.saving import save_changes
from collection.demo.decks import EXAM_DECK, STUDIED_DECKS
from collection.demo.simulation import Simulation
from collection.demo.source import demo_source
from collection.formats.options import ImportOptions
from collection.formats.records import CardRecord, NoteRecord, Source
from collection.importing.importer import import_source
from core.accounts.groups import add_member
from core.accounts.services import change_settings, create_user
from core.basics.days import Day
from core.collection_rules.decks import find_deck
from core.models import Card, Group, Import, Membership, User
from core.text.names import unused_name

CLASS_USERNAMES = "^simulated-(teacher|pupil)"
_DAYS_OF_TERM, _DAYS_TO_EXAM = 40, 18


class _Habit(NamedTuple):
    days_absent: int  # The pupil has not studied for this many days.
    share_begun: float
    forgetting_speed: float


_PUPILS = (
    _Habit(0, 0.85, 0.7),
    _Habit(0, 0.8, 1.0),
    _Habit(0, 0.75, 1.4),
    _Habit(1, 0.8, 0.9),
    _Habit(2, 0.7, 1.8),
    _Habit(0, 0.25, 1.2),
    _Habit(12, 0.55, 1.5),
    _Habit(0, 0, 1),
)


def simulated_teacher(*, now_ms: int) -> User:
    """Return the teacher of the simulated class, which is made if it is missing."""
    teachers = User.objects.filter(
        is_simulated=True, is_active=True, memberships__role=Membership.Role.TEACHER
    )
    return teachers.first() or _create_class(now_ms)


@transaction.atomic
def _create_class(now_ms: int) -> User:
    teacher = _simulated_user("simulated-teacher")
    today = teacher.calendar.day_of(now_ms)
    source = _exam_deck(demo_source(teacher.calendar, today))
    _import(teacher, source, now_ms)
    group = create_class(
        unused_name("Simulated class", Group.objects.values_list("name", flat=True)), teacher
    )
    pupils = [_simulated_user(f"simulated-pupil-{number + 1}") for number in range(len(_PUPILS))]
    for number, (pupil, habit) in enumerate(zip(pupils, _PUPILS, strict=True), 1):
        add_member(group, pupil, name=f"Simulated pupil {number}")
        _import(pupil, replace(source, notes=_studied(source, pupil, habit, today, seed=number)), now_ms)
    share = Share(
        teacher=teacher, group=group, deck=find_deck(teacher, EXAM_DECK), exam_day=today + _DAYS_TO_EXAM
    )
    save_changes(unpublished_changes(share), (), now_ms)
    edition = Edition(share)
    for pupil in pupils:
        update_copy(edition, pupil, lambda _: None)
    hardest = Card.objects.owned_by(pupils[2]).order_by("-lapses", "pk")[0]
    report_mistake(
        link_of(pupils[2], hardest.pk), "A simulated report: I do not understand this card.", now_ms=now_ms
    )
    return teacher


def _simulated_user(name: str) -> User:
    user = create_user(unused_variant(name), password=None)
    change_settings(user, is_simulated=True)
    return user


def _exam_deck(source: Source) -> Source:
    """Return the notes of the demo's exam deck, without any progress."""
    names = {deck.name for deck in STUDIED_DECKS if deck.name.startswith(EXAM_DECK)}
    notes = [
        replace(
            note,
            cards=[
                CardRecord(card.source_id, ord=card.ord, deck=card.deck, new_position=position)
                for card in note.cards
            ],
        )
        for position, note in enumerate(source.notes)
        if note.cards[0].deck in names
    ]
    return replace(source, notes=notes, decks=[])


def _studied(source: Source, pupil: User, habit: _Habit, today: Day, seed: int) -> list[NoteRecord]:
    simulation = Simulation(pupil.calendar, today - habit.days_absent, seed)
    days, notes = [day for day in simulation.study_days if day > today - _DAYS_OF_TERM], list(source.notes)
    Random(0).shuffle(notes)  # The class takes the subdecks side by side.
    begun = round(habit.share_begun * len(notes))
    for index, note in enumerate(notes[:begun]):
        # A note is about as hard for every pupil, so that the class has cards that it often forgets.
        speed = habit.forgetting_speed * Random(note.guid).lognormvariate(0, 0.6)
        cards = [
            replace(
                simulation.studied_card(
                    days[index * len(days) // begun], forgetting_speed=speed, answer_seconds=11
                ),
                source_id=card.source_id,
                ord=card.ord,
                deck=card.deck,
            )
            for card in note.cards
        ]
        notes[index] = replace(note, cards=cards)
    return notes


def _import(user: User, source: Source, now_ms: int) -> None:
    entry = Import.objects.create(owner=user, file_name="A simulated deck")
    import_source(entry, source, ImportOptions(), now_ms=now_ms, report=lambda *_: None)

"""Pupils' reports of mistakes on cards, which arrive in the teacher's inbox."""

from django.db.models import QuerySet

from classes.models import CardLink, Mistake, Share
from core.basics.errors import UserError
from core.models import Card, Group, User
from core.writes.writer import writing

MAX_LENGTH, MAX_OPEN_PER_PUPIL = 1000, 100


def link_of(pupil: User, card_id: int) -> CardLink | None:
    """Return what ties the pupil's card to one of their classes, or None if it is not from a class."""
    card = Card.objects.owned_by(pupil).live().get(pk=card_id)
    links = card.class_links.filter(copy__share__in=Share.objects.received_by(pupil), is_withdrawn=False)
    return links.select_related("copy__share__group").order_by("pk").first()


def report_mistake(link: CardLink | None, text: str, *, now_ms: int) -> Mistake:
    """Store the report. The same words about the same card count once."""
    if link is None:
        raise UserError("This card is not from one of your classes, so there is no teacher to tell.")
    pupil = link.copy.pupil
    with writing(pupil):
        waiting = Mistake.objects.filter(share=link.copy.share, pupil=pupil, is_done=False)
        if same := waiting.filter(card=link.shared_card_id, text=text).first():
            return same
        if waiting.count() >= MAX_OPEN_PER_PUPIL:
            raise UserError(f"{MAX_OPEN_PER_PUPIL} of your reports are still waiting for your teacher.")
        return Mistake.objects.create(
            share=link.copy.share,
            card_id=link.shared_card_id,
            pupil=pupil,
            text=text,
            version=link.version,
            created_ms=now_ms,
        )


def inbox(teacher: User, group: Group) -> QuerySet[Mistake]:
    shares = Share.objects.owned_by(teacher).filter(group=group)
    return Mistake.objects.filter(share__in=shares).select_related("card__note", "pupil", "share")

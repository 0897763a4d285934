from core.domain.errors import Conflict
from core.models import Card, Review, User
from core.vocabulary import ReviewKind
from core.writes.chunks import locked
from scheduling.card_state.replaying import replay_cards
from scheduling.context_records.updating import unfollow
from scheduling.study.answering import restore
from scheduling.study.consequences import undo_consequences


def undo_review(user: User, review_id: int) -> Card:
    """Take back a card's latest row. The row stays, marked, so that a retry cannot bring it back."""
    with locked(user) as user:
        review = Review.objects.owned_by(user).get(pk=review_id)
        if review.key is None:
            raise Conflict("Imported history cannot be undone row by row.")
        card = Card.objects.live().with_content().get(pk=review.card_id)
        if review.undone:
            return card
        if card.reviews.not_undone().filter(at_ms__gt=review.at_ms).exists():
            raise Conflict("Only a card’s latest review can be undone.")
        review.undone = True
        review.save(update_fields=["undone"])
        if review.kind == ReviewKind.PRACTICE:
            return card
        restored = restore(card, review)
        undo_consequences(card, review)
        if review.kind == ReviewKind.ANSWER:
            unfollow(user, card, review)
        card.version += 1
        card.save(update_fields={*restored, "suspended", "version"})
        replay_cards(user, [card.pk])  # Not restored, since the weights may have changed meanwhile.
        card.refresh_from_db(fields=Card.MEMORY_FIELDS)
        return card

from core.domain.errors import Conflict
from core.models import Card, Review, User
from core.vocabulary import ReviewKind
from core.writes.writer import writing
from scheduling.card_state.replaying import replay_cards
from scheduling.context_records.updating import unfollow
from scheduling.study.leeches import unmark_leech
from scheduling.study.sibling_burying import unbury_siblings


def undo_review(user: User, review_id: int) -> Card:
    """Take back a card's latest row. The row stays, marked, so that a retry cannot bring it back."""
    with writing(user) as writer:
        review = Review.objects.owned_by(user).get(pk=review_id)
        if review.key is None:
            raise Conflict("Imported history cannot be undone row by row.")
        card = Card.objects.live().with_content().get(pk=review.card_id)
        if review.undone:
            return card
        if card.reviews.not_undone().filter(at_ms__gt=review.at_ms).exists():
            raise Conflict("Only a card’s latest review can be undone.")
        writer.assign(review, undone=True)
        if review.kind == ReviewKind.PRACTICE:
            return card
        vars(card).update(review.card_before)
        unbury_siblings(writer, review)
        unmark_leech(writer, card, review)
        if review.kind == ReviewKind.ANSWER:
            unfollow(writer, card, review)
        writer.save(card, {*review.card_before, "suspended"})
        replay_cards(writer, [card.pk])  # Not restored, since the weights may have changed meanwhile.
        card.refresh_from_db(fields=Card.MEMORY_FIELDS)
        return card

from django.conf import settings
from django.utils.module_loading import import_string

from core.basics.errors import Conflict
from core.models import Card, Review, User
from core.vocabulary import ReviewKind
from core.writes.writer import writing
from scheduling.card_state.replaying import replay_cards
from scheduling.context_model_stats.updating import undo_record_update
from scheduling.retention.locks import check_may_undo_review
from scheduling.study.leeches import unmark_leech
from scheduling.study.sibling_burying import unbury_siblings


def undo_review(user: User, review_id: int) -> Card:
    """Undo a card's latest review and return the card.

    The review is marked as undone instead of deleted, so that a client that resends the answer cannot apply
    it again.
    """
    with writing(user) as writer:
        review = Review.objects.owned_by(user).get(pk=review_id)
        if not review.undone:
            import_string(settings.BEFORE_UNDOING_REVIEW)(writer, review)
        if review.key is None:
            raise Conflict("An imported answer cannot be undone on its own. Undo the whole import instead.")
        card = Card.objects.live().with_content().get(pk=review.card_id)
        if review.undone:
            return card
        if Review.objects.not_undone().not_in_the_future().filter(card=card, at_ms__gt=review.at_ms).exists():
            raise Conflict("Only a card’s latest review can be undone.")
        check_may_undo_review(user, review)
        writer.assign(review, undone=True)
        if review.kind == ReviewKind.PRACTICE:
            return card
        review.restore_card(card)
        unbury_siblings(writer, review)
        unmark_leech(writer, card, review)
        if review.kind == ReviewKind.ANSWER:
            undo_record_update(writer, card, review)
        writer.save(card, Review.MANUAL_CARD_FIELDS)
        # The memory state is replayed instead of restored, because the weights may have changed since the
        # review.
        replay_cards(writer, [card.pk])
        card.refresh_from_db(fields=Card.MEMORY_FIELDS)
        return card

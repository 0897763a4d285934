"""Serves the API for sending many answers that had to wait."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.fields import InstantField
from core.api.parsing import validated
from core.basics.days import now_ms
from core.basics.errors import UserError
from core.models import Review, User
from core.vocabulary import Rating
from core.web.requests import user_of
from scheduling.models import Practice
from scheduling.study.answering import MAX_BATCH, answer_batch
from scheduling.study.recording import Answer

_ID_RANGE: dict[str, Any] = {"min_value": 0, "max_value": 2**63 - 1}


class BatchAnswerSerializer(serializers.Serializer[Any]):
    card = serializers.IntegerField(source="card_id", **_ID_RANGE)
    rating = serializers.IntegerField(min_value=1, max_value=4)
    key = serializers.UUIDField(help_text="Yours to choose. An answer sent again with it counts once.")
    answered_at = InstantField(source="answered_at_ms", help_text="Any past time.")
    duration_ms = serializers.IntegerField(min_value=0, default=0)
    offer = serializers.CharField(source="signed_next_states", required=False, allow_blank=True)
    practice = serializers.IntegerField(
        default=None, allow_null=True, help_text="The practice that it is part of.", **_ID_RANGE
    )


class AnswerBatchSerializer(serializers.Serializer[Any]):
    answers = serializers.ListField(child=BatchAnswerSerializer(), max_length=MAX_BATCH)


class _UncheckedBatchSerializer(serializers.Serializer[Any]):
    """Checks only the list, because a fault in one answer must not refuse the others."""

    answers = serializers.ListField(child=serializers.DictField(), max_length=MAX_BATCH)


class AnswerResultSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(allow_null=True, help_text="As it was sent.")
    status = serializers.CharField(help_text="`stored`, also if the key was known, or `refused`.")
    review = serializers.IntegerField(required=False, help_text="The id of the review, if it is stored.")
    reason = serializers.CharField(required=False, help_text="Why the answer was refused.")


class AnswerResultsSerializer(serializers.Serializer[Any]):
    results = AnswerResultSerializer(many=True, help_text="In the order of the request.")


@extend_schema(request=AnswerBatchSerializer, responses=AnswerResultsSerializer)
@api_view(["POST"])
def answer_many(request: Request) -> Response:
    """Store up to 1,000 answers that were given earlier, in any order. One refusal does not stop the rest."""
    user, sent = user_of(request), validated(_UncheckedBatchSerializer, request.data)["answers"]
    reader = _AnswerReader(user)
    read = [reader.read(each) for each in sent]
    stored = answer_batch(user, [each for each in read if isinstance(each, Answer)], now_ms=now_ms())
    outcomes = (stored[each.key] if isinstance(each, Answer) else each for each in read)
    return Response({"results": list(map(_result, sent, outcomes))})


class _AnswerReader:
    def __init__(self, user: User) -> None:
        self._serializer = BatchAnswerSerializer()  # One serves all answers, because setting it up is slow.
        self._own_practices = Practice.objects.owned_by(user).defer("card_ids")
        self._practices: dict[int | None, Practice | None] = {}

    def read(self, sent: dict[str, Any]) -> Answer | UserError:
        try:
            data = self._serializer.run_validation(sent)
        except serializers.ValidationError as error:
            problems: Any = error.detail
            return UserError(" ".join(f"{field}: {texts[0]}" for field, texts in problems.items()))
        if (pk := data["practice"]) is not None:
            if pk not in self._practices:
                self._practices[pk] = self._own_practices.filter(pk=pk).first()
            if self._practices[pk] is None:
                return UserError("The practice that this answer was part of has ended.")
        return Answer(**data | {"rating": Rating(data["rating"]), "practice": self._practices.get(pk)})


def _result(sent: dict[str, Any], outcome: Review | Exception) -> dict[str, Any]:
    key = sent["key"] if isinstance(sent.get("key"), str) else None
    if isinstance(outcome, Review):
        return {"key": key, "status": "stored", "review": outcome.pk}
    return {"key": key, "status": "refused", "reason": str(outcome)}

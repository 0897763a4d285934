"""The API endpoints that apply an action to any number of cards, and that list and undo changes."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.request import Request
from rest_framework.response import Response

from collection.editing import bulk, replacing
from collection.editing.actions import CARD_ACTIONS, Action, earlier_outcome, start_action, start_undoing
from core.api.fields import InstantField, NameOrIdField, SearchField
from core.api.jobs import JobSerializer
from core.api.parsing import validated
from core.basics.days import now_ms
from core.basics.errors import InvalidInput
from core.models import Card, Change, Job, User
from core.models.lookups import id_in
from core.web.requests import user_of
from scheduling.card_state.searching import find_cards


class ReplacementSerializer(serializers.Serializer[Any]):
    find = serializers.CharField(trim_whitespace=False, max_length=replacing.MAX_LENGTH)
    replace = serializers.CharField(trim_whitespace=False, max_length=replacing.MAX_LENGTH, allow_blank=True)
    field = serializers.CharField(required=False, allow_blank=True, help_text="By default, all fields.")
    mode = serializers.ChoiceField(
        [each.value for each in replacing.Mode],
        required=False,
        help_text="By default `text`, which leaves HTML alone. With `regex`, `$1` is the first group.",
    )
    match_case = serializers.BooleanField(required=False)


class TypeMappingSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        def positions(**options: Any) -> serializers.ListField:
            position = serializers.IntegerField(min_value=0, max_value=32_767, allow_null=True)
            return serializers.ListField(child=position, **options)

        return {
            "source": serializers.IntegerField(help_text="Only the notes of this note type are changed."),
            "target": NameOrIdField(),
            "fields": positions(
                help_text="For each field of `target`, the position of the one that fills it."
            ),
            "templates": positions(
                default=list,
                help_text="For each template of `target`, the `ord` of the card that it keeps. "
                "With a cloze type as `target`, cards keep their `ord`.",
            ),
        }


class BulkSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField(
        list(CARD_ACTIONS),
        help_text="`delete`, `replace`, `change_type` and the tag actions apply to whole notes.",
    )
    q = SearchField(required=False, help_text="All cards that match. Give this or `cards`.")
    cards = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1), required=False
    )
    except_cards = serializers.ListField(
        child=serializers.IntegerField(), default=list, help_text="These are left out of the selection."
    )
    siblings = serializers.BooleanField(default=False, help_text="Also the other cards of their notes.")
    key = serializers.UUIDField(
        default=None, help_text="A key that you choose. If you send the same key again, nothing more changes."
    )
    at = InstantField(
        default=None, allow_null=True, help_text="For a `bury` that had to wait: it ends with that study day."
    )
    days = serializers.CharField(
        required=False, help_text="For `set_due`: `0`, `3-7`, or `5!` to set the interval too."
    )
    flag = serializers.IntegerField(
        required=False, min_value=0, max_value=7, help_text="For `flag`; 0 is none."
    )
    deck = serializers.IntegerField(required=False, help_text="For `move`.")
    tags = serializers.ListField(child=serializers.CharField(), required=False, allow_empty=False)
    replacement = ReplacementSerializer(required=False, help_text="For `replace`.")
    mapping = TypeMappingSerializer(required=False, help_text="For `change_type`.")


class ChangeSerializer(serializers.ModelSerializer[Change]):
    at = InstantField(source="created_ms")

    class Meta:
        model = Change
        fields = ["id", "label", "count", "at", "is_deletion", "undone", "left", "left_message"]


CHANGE_OR_JOB = {200: ChangeSerializer, 202: JobSerializer}


def change_or_job(outcome: Change | Job) -> Response:
    if isinstance(outcome, Job):
        return Response(JobSerializer(outcome).data, status.HTTP_202_ACCEPTED)
    return Response(ChangeSerializer(outcome).data)


@extend_schema(request=BulkSerializer, responses=CHANGE_OR_JOB)
@api_view(["POST"])
def act_on_cards(request: Request) -> Response:
    """Do one thing to the given cards, or to all that match a search. The change can be undone.

    For more than 10,000 cards the reply is 202 with a job, whose result names the change.
    """
    user, data, now = user_of(request), validated(BulkSerializer, request.data), now_ms()
    if data["key"] and (outcome := earlier_outcome(user, data["key"])):
        return change_or_job(outcome)
    if (needed := CARD_ACTIONS[data["action"]][1]) and needed not in data:
        raise InvalidInput(needed, f"`{data['action']}` needs this.")
    action = Action(data["action"], chosen_cards(user, data, now), data[needed] if needed else None)
    if data["action"] == "bury" and data["at"] is not None:
        now = min(now, data["at"])
    return change_or_job(start_action(user, action, key=data["key"], now_ms=now))


def chosen_cards(user: User, data: dict[str, Any], now: int) -> list[int]:
    card_ids = sorted(set(_listed_or_found(user, data, now)) - set(data["except_cards"]))
    return bulk.with_siblings(card_ids) if data["siblings"] else card_ids


def _listed_or_found(user: User, data: dict[str, Any], now: int) -> list[int]:
    if ("q" in data) == ("cards" in data):
        raise InvalidInput("cards", "Give either `cards` or `q`.")
    if "q" in data:
        return list(find_cards(user, data["q"], now).order_by("pk").values_list("pk", flat=True))
    card_ids = sorted(set(data["cards"]))
    if Card.objects.owned_by(user).filter(id_in("pk", card_ids)).count() < len(card_ids):
        raise Card.DoesNotExist
    return card_ids


class ChangeViewSet(viewsets.ReadOnlyModelViewSet[Change]):
    """Bulk actions, edits and deletions of the last 30 days, newest first."""

    queryset = Change.objects.none()
    serializer_class = ChangeSerializer
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Change]:
        return Change.objects.owned_by(user_of(self.request)).without_imports().order_by("-pk")

    @extend_schema(request=None, responses=CHANGE_OR_JOB)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Take a change back, or restore what it deleted. `left_message` says what had to stay, and why."""
        return change_or_job(start_undoing(user_of(request), int(pk)))

"""The API endpoints that apply an action to any number of cards, and that list and undo changes."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.request import Request
from rest_framework.response import Response

from collection.editing import bulk
from core.api.fields import InstantField, SearchField
from core.api.parsing import validated
from core.basics.days import now_ms
from core.basics.errors import InvalidInput
from core.models import Card, Change, Deck, User
from core.search.sql import id_in
from core.undo.recording import Recorder
from core.web.requests import user_of
from scheduling.actions import rescheduling, suspending
from scheduling.card_state.searching import find_cards
from scheduling.undo.changes import undo_change

# This maps each action to its function and to the request field that it requires, if any.
_ACTIONS: dict[str, tuple[Callable[..., Change], str | None]] = {
    "suspend": (suspending.suspend, None),
    "unsuspend": (suspending.unsuspend, None),
    "bury": (suspending.bury, None),
    "unbury": (suspending.unbury, None),
    "reset": (rescheduling.reset, None),
    "put_first": (rescheduling.put_first, None),
    "set_due": (rescheduling.set_due, "days"),
    "flag": (bulk.flag, "flag"),
    "move": (bulk.move, "deck"),
    "make_graded": (bulk.make_graded, None),
    "add_tags": (bulk.add_tags, "tags"),
    "remove_tags": (bulk.remove_tags, "tags"),
    "delete": (bulk.delete_notes, None),
}


class BulkSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField(
        list(_ACTIONS), help_text="`delete` and the tag actions apply to whole notes."
    )
    q = SearchField(required=False, help_text="All cards that match. Give this or `cards`.")
    cards = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1), required=False
    )
    siblings = serializers.BooleanField(default=False, help_text="Also the other cards of their notes.")
    key = serializers.UUIDField(
        default=None, help_text="Yours to choose. Sent again, it changes nothing more."
    )
    days = serializers.CharField(
        required=False, help_text="For `set_due`: `0`, `3-7`, or `5!` to set the interval too."
    )
    flag = serializers.IntegerField(
        required=False, min_value=0, max_value=7, help_text="For `flag`; 0 is none."
    )
    deck = serializers.IntegerField(required=False, help_text="For `move`.")
    tags = serializers.ListField(child=serializers.CharField(), required=False, allow_empty=False)


class ChangeSerializer(serializers.ModelSerializer[Change]):
    at = InstantField(source="created_ms")

    class Meta:
        model = Change
        fields = ["id", "label", "count", "at", "is_deletion", "undone", "left"]


@extend_schema(request=BulkSerializer, responses=ChangeSerializer)
@api_view(["POST"])
def act_on_cards(request: Request) -> Response:
    """Do one thing to the given cards, or to all that match a search. The change can be undone."""
    user, data, now = user_of(request), validated(BulkSerializer, request.data), now_ms()
    if data["key"] and (
        done := Change.objects.owned_by(user).filter(key=data["key"]).exclude(label="").first()
    ):
        return Response(ChangeSerializer(done).data)
    service, needed = _ACTIONS[data["action"]]
    arguments, card_ids = [_argument(user, data, needed)] if needed else [], _chosen_cards(user, data, now)
    card_ids = bulk.with_siblings(card_ids) if data["siblings"] else card_ids
    return Response(
        ChangeSerializer(service(Recorder(user, now, key=data["key"]), card_ids, *arguments)).data
    )


def _argument(user: User, data: dict[str, Any], name: str) -> Any:
    if name not in data:
        raise InvalidInput(name, f"`{data['action']}` needs this.")
    if name == "deck":
        return Deck.objects.owned_by(user).live().get(pk=data[name])
    return rescheduling.DueDays.parse(data[name]) if name == "days" else data[name]


def _chosen_cards(user: User, data: dict[str, Any], now: int) -> list[int]:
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

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Take a change back, or restore what it deleted. `left` counts the rows that had changed again."""
        return Response(ChangeSerializer(undo_change(user_of(request), int(pk))).data)

from math import inf
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from classes import sharing
from classes.models import Share, SharedCard
from classes.people.rights import classes_taught_by, pupils_of
from classes.progress.cards import CardTotals, card_totals
from classes.progress.overview import Overview
from classes.publishing.changes import unpublished_changes
from classes.publishing.preview import preview_of
from core.api.fields import DayField, DayInputField, InstantField
from core.api.parsing import validated
from core.basics.days import now_ms, to_date
from core.models import Deck
from core.web.requests import user_of


class ShareSerializer(serializers.ModelSerializer[Share]):
    name = serializers.CharField(source="__str__")
    published_at = InstantField(source="published_ms")
    exam_day = DayField(allow_null=True)
    releases = serializers.SerializerMethodField(help_text="The day of release, by the id of a subdeck.")

    class Meta:
        model = Share
        fields = [
            "id",
            "deck",
            "group",
            "name",
            "version",
            "published_at",
            "new_per_day",
            "exam_day",
            "exam_goal",
            "releases",
        ]

    @extend_schema_field(serializers.DictField(child=serializers.DateField()))
    def get_releases(self, share: Share) -> dict[str, str]:
        return {origin: to_date(day).isoformat() for origin, day in share.releases.items()}


class HandedOutSerializer(ShareSerializer):
    job = serializers.IntegerField(read_only=True, help_text="The job that brings the deck to the pupils.")

    class Meta(ShareSerializer.Meta):
        fields = [*ShareSerializer.Meta.fields, "job"]


class ShareSettingsSerializer(serializers.Serializer[Any]):
    new_per_day = serializers.IntegerField(
        required=False, allow_null=True, min_value=0, max_value=sharing.MAX_NEW_PER_DAY
    )
    exam_day = DayInputField(required=False, allow_null=True)
    exam_goal = serializers.FloatField(required=False)
    releases = serializers.DictField(
        child=DayInputField(), required=False, help_text="The day of release, by the id of a subdeck."
    )


class NewShareSerializer(ShareSettingsSerializer):
    deck = serializers.IntegerField()
    group = serializers.IntegerField()


class PublishingSerializer(serializers.Serializer[Any]):
    learn_again = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        help_text="The guids of edited notes whose cards become new again.",
    )


class PublishedSerializer(serializers.Serializer[Any]):
    job = serializers.IntegerField(help_text="The job that brings the changes to the pupils.")


class ChangedNoteSerializer(serializers.Serializer[Any]):
    guid = serializers.CharField()
    text = serializers.CharField()


class UnpublishedSerializer(serializers.Serializer[Any]):
    added = ChangedNoteSerializer(many=True)
    edited = ChangedNoteSerializer(many=True)
    moved = ChangedNoteSerializer(many=True)
    removed = ChangedNoteSerializer(many=True)
    others = serializers.ListField(
        child=serializers.CharField(), help_text="Sentences about decks, note types and files."
    )


class LearnerProgressSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(source="member.user.username")
    name = serializers.CharField(source="member.shown_name")
    answers = serializers.IntegerField()
    answers_this_week = serializers.IntegerField(help_text="In the last 7 days, with practice and reading.")
    last_day = DayField(allow_null=True)
    seen = serializers.IntegerField()
    overdue = serializers.IntegerField()
    known = serializers.FloatField(help_text="The sum of the cards’ recall now.")


class CardProgressSerializer(serializers.Serializer[Any]):
    guid = serializers.CharField()
    ord = serializers.IntegerField()
    answers = serializers.IntegerField()
    forgotten = serializers.IntegerField(help_text="The answers that were Again.")


class ShareReportSerializer(serializers.Serializer[Any]):
    learners = LearnerProgressSerializer(many=True)
    cards = CardProgressSerializer(many=True)


class ShareViewSet(viewsets.ReadOnlyModelViewSet[Share]):
    """The decks that you have handed out to classes."""

    queryset = Share.objects.none()
    serializer_class = ShareSerializer
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Share]:
        return Share.objects.owned_by(user_of(self.request)).order_by("pk")

    @extend_schema(request=NewShareSerializer, responses={201: HandedOutSerializer})
    def create(self, request: Request) -> Response:
        """Publish one of your decks, as it is, to a class that you teach or manage."""
        teacher, data = user_of(request), validated(NewShareSerializer, request.data)
        group = classes_taught_by(teacher).get(pk=data.pop("group"))
        deck = Deck.objects.owned_by(teacher).live().get(pk=data.pop("deck"))
        share, job = sharing.hand_out(teacher, group, deck, now_ms=now_ms(), **data)
        return Response(ShareSerializer(share).data | {"job": job.pk}, status.HTTP_201_CREATED)

    @extend_schema(request=ShareSettingsSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change the settings. They reach the pupils at once, without the deck’s unpublished changes."""
        share = self.get_object()
        sharing.change_settings(share, now_ms=now_ms(), **validated(ShareSettingsSerializer, request.data))
        return Response(ShareSerializer(share).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """Stop sharing the deck. The pupils keep their cards."""
        sharing.stop_sharing(self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(responses=UnpublishedSerializer)
    @action(detail=True)
    def preview(self, request: Request, pk: str) -> Response:
        """What publishing would change."""
        return Response(UnpublishedSerializer(preview_of(unpublished_changes(self.get_object()))).data)

    @extend_schema(request=PublishingSerializer, responses=PublishedSerializer)
    @action(["POST"], detail=True)
    def publish(self, request: Request, pk: str) -> Response:
        """Publish the deck as it is now."""
        share, data = self.get_object(), validated(PublishingSerializer, request.data)
        return Response(
            {"job": sharing.publish(unpublished_changes(share), set(data["learn_again"]), now_ms=now_ms()).pk}
        )

    @extend_schema(responses=ShareReportSerializer)
    @action(detail=True)
    def report(self, request: Request, pk: str) -> Response:
        """The answers of the class’s present pupils to the cards of this deck."""
        share = self.get_object()
        overview = Overview([share], list(pupils_of(share.live_group)), now_ms(), most_rows=inf)
        totals, live = (
            card_totals(overview.progress),
            SharedCard.objects.filter(note__share=share, is_removed=False),
        )
        cards = [
            {"guid": guid, "ord": ord, **totals.get(pk, CardTotals())._asdict()}
            for pk, guid, ord in live.order_by("note", "ord").values_list("pk", "note__guid", "ord")
        ]
        return Response(ShareReportSerializer({"learners": overview.pupils, "cards": cards}).data)

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, generics, permissions, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from classes.people.classes import create_class
from classes.people.rights import may_make_classes
from core.accounts.groups import add_member, remove_member
from core.api.parsing import validated
from core.basics.errors import InvalidInput
from core.models import Group, Membership, User
from core.web.requests import user_of


class GroupSerializer(serializers.Serializer[Group]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=150)


class MemberSerializer(serializers.Serializer[Membership]):
    id = serializers.IntegerField(source="user_id", help_text="The user’s id.")
    username = serializers.CharField(source="user.username")
    role = serializers.CharField(help_text="learner, teacher or manager")
    manager = serializers.SerializerMethodField()

    def get_manager(self, member: Membership) -> bool:
        return member.role == Membership.Role.MANAGER


class NewMemberSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    teacher = serializers.BooleanField(default=False)
    manager = serializers.BooleanField(default=False, help_text="A manager can hand out decks too.")


class GroupsView(generics.ListAPIView[Group]):
    """The groups that you are in. An admin gets all groups."""

    queryset = Group.objects.none()
    serializer_class = GroupSerializer

    def get_queryset(self) -> QuerySet[Group]:
        user, groups = user_of(self.request), Group.objects.order_by("pk")
        return groups if user.is_admin else groups.filter(memberships__user=user)

    @extend_schema(responses={201: GroupSerializer})
    def post(self, request: Request) -> Response:
        """Make a class, and become its teacher. An admin, who can teach any group, does not join it."""
        if not may_make_classes(user := user_of(request)):
            raise exceptions.PermissionDenied("An admin must first let you make classes.")
        group = create_class(
            validated(GroupSerializer, request.data)["name"], None if user.is_admin else user
        )
        return Response(GroupSerializer(group).data, status.HTTP_201_CREATED)


class MembersView(generics.ListAPIView[Membership]):
    """The members of a group. For admins."""

    permission_classes = [permissions.IsAdminUser]
    queryset = Membership.objects.none()
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Membership]:
        return Group.objects.get(pk=self.kwargs["group"]).memberships.select_related("user").order_by("pk")

    @extend_schema(request=NewMemberSerializer, responses={201: MemberSerializer})
    def post(self, request: Request, group: int) -> Response:
        """Add a user to the group, or change their role. A learner gets the decks that the group has."""
        found, data = Group.objects.get(pk=group), validated(NewMemberSerializer, request.data)
        if (user := User.objects.named(data["username"])) is None or user.is_leaving:
            raise InvalidInput("username", "Nobody has this name.")
        role = next(
            (each for each in (Membership.Role.MANAGER, Membership.Role.TEACHER) if data[each]),
            Membership.Role.LEARNER,
        )
        return Response(MemberSerializer(add_member(found, user, role)).data, status.HTTP_201_CREATED)


class MemberView(generics.GenericAPIView[Membership]):
    permission_classes = [permissions.IsAdminUser]

    @extend_schema(responses={204: None})
    def delete(self, request: Request, group: int, learner: int) -> Response:
        """Take a user out of the group. They keep their cards. For admins."""
        member = Group.objects.get(pk=group).memberships.get(user=User.objects.get(pk=learner))
        remove_member(member.group, member.user)
        return Response(status=status.HTTP_204_NO_CONTENT)

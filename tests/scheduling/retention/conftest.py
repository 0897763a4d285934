from datetime import timedelta

import pytest

from core.models import Group
from tests.support.learner import EASY


@pytest.fixture
def group(alice, bob):
    """Return a group that Bob manages. Its one learner, Alice, has three cards in review."""
    group = Group.objects.create(name="Class")
    group.memberships.create(user=alice.user)
    group.memberships.create(user=bob.user, role="manager")
    for _ in range(3):
        alice.answer(alice.new_card(), EASY)
    return group


@pytest.fixture
def later(clock):
    return lambda: clock.shift(timedelta(minutes=5))

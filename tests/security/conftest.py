import pytest

from tests.security.belongings import create_group, create_owned_objects, hand_out_deck
from tests.support.learner import Learner


@pytest.fixture
def alice_ids(alice):
    return create_owned_objects(alice)


@pytest.fixture
def manager(db, clock):
    return Learner("manager")


@pytest.fixture
def teacher(db, clock):
    return Learner("teacher")


@pytest.fixture
def ids(alice_ids, alice, admin, manager, teacher):
    """Return the ids of Alice's objects, and of her group, which `manager` manages and `teacher` teaches."""
    group = create_group("Her class", admin, alice, manager)
    return alice_ids | group | hand_out_deck(group["group"], teacher, alice)


@pytest.fixture
def admin_ids(admin, bob, manager):
    """Return the same keys as the `ids` fixture, but for an admin, who passes all permission checks."""
    group = create_group("A class", admin, bob, manager) | {"learner": bob.user.pk}
    of_class = hand_out_deck(group["group"], admin, bob)
    return create_owned_objects(admin) | group | of_class

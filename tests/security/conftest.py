import pytest

from tests.security.belongings import create_group, create_owned_objects
from tests.support.learner import Learner


@pytest.fixture
def alice_ids(alice):
    return create_owned_objects(alice)


@pytest.fixture
def manager(db, clock):
    return Learner("manager")


@pytest.fixture
def ids(alice_ids, alice, admin, manager):
    """Return the ids of Alice's objects and of a group that she belongs to and `manager` manages."""
    return alice_ids | create_group("Her class", admin, alice, manager)


@pytest.fixture
def admin_ids(admin, bob, manager):
    """Return the same keys as the `ids` fixture, but for an admin, who passes all permission checks."""
    return (
        create_owned_objects(admin) | create_group("A class", admin, bob, manager) | {"learner": bob.user.pk}
    )

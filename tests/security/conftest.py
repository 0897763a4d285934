import pytest

from tests.security.belongings import found_group, furnish
from tests.support.learner import Learner


@pytest.fixture
def alices(alice):
    return furnish(alice)


@pytest.fixture
def manager(db, clock):
    return Learner("manager")


@pytest.fixture
def ids(alices, alice, admin, manager):
    """Return the ids of Alice's objects and of a group that she belongs to and `manager` manages."""
    return alices | found_group("Her class", admin, alice, manager)


@pytest.fixture
def admins(admin, bob, manager):
    """Return ids like those of the `ids` fixture, but owned by an admin, who passes every permission check."""
    return furnish(admin) | found_group("A class", admin, bob, manager) | {"learner": bob.user.pk}

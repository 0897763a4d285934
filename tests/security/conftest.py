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
    """Alice's things, and the group in which `manager` teaches her."""
    return alices | found_group("Her class", admin, alice, manager)


@pytest.fixture
def admins(admin, bob, manager):
    """The same for an admin, who therefore gets past every check of rights."""
    return furnish(admin) | found_group("A class", admin, bob, manager) | {"learner": bob.user.pk}

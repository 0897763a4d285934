import pytest

from tests.support.school import School


@pytest.fixture
def school(first_ids, clock):
    return School()


@pytest.fixture
def teacher(school):
    return school.teacher


@pytest.fixture
def guid(teacher):
    """The teacher has one note, whose guid this is."""
    return teacher.note(Front="dog", Back="Hunt", tags=["animals"])["guid"]


@pytest.fixture
def pupil(school, guid):
    """This pupil has got the teacher's deck."""
    school.hand_out()
    return school.admit("pupil")

"""Creates, changes and deletes a learner's saved searches."""

from core.basics.errors import InvalidInput, UserError
from core.models import SavedSearch, User
from core.search.syntax import parse
from core.text.plain import fold
from core.writes.writer import writing

MAX_SEARCHES, MAX_NAME_LENGTH, MAX_SEARCH_LENGTH = 200, 100, 10_000


def save_search(user: User, *, name: str, q: str, order: str = "") -> SavedSearch:
    search = SavedSearch(owner=user, name=name, q=q, order=order)
    with writing(user) as writer:
        _check(search)
        if SavedSearch.objects.owned_by(user).count() >= MAX_SEARCHES:
            raise UserError(f"You can keep {MAX_SEARCHES} saved searches. Delete one, and then save this.")
        return writer.create(search)


def change_search(user: User, search_id: int, **values: str) -> SavedSearch:
    with writing(user) as writer:
        search = SavedSearch.objects.owned_by(user).get(pk=search_id)
        for name, value in values.items():
            setattr(search, name, value)
        _check(search)
        writer.save(search, list(values))
    return search


def delete_search(user: User, search_id: int) -> None:
    with writing(user) as writer:
        writer.delete(SavedSearch.objects.owned_by(user).filter(pk=search_id))


def _check(search: SavedSearch) -> None:
    """The caller holds the learner's lock, so two requests cannot take the same name."""
    parse(search.q)
    others = SavedSearch.objects.owned_by(search.owner_id).exclude(pk=search.pk)
    if fold(search.name) in map(fold, others.values_list("name", flat=True)):
        message = f"You already have a saved search called “{search.name}”. Choose another name."
        raise InvalidInput("name", message)

"""`Writer` writes a learner's data, and does the bookkeeping that goes with each write.

It raises the learner's revision, stamps that revision on each row, raises a card's version, leaves
tombstones, and records when history, weights, content or settings change. Caches learn of all this from
`core.change_feed`, so a caller need not know which caches exist.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar
from uuid import UUID, uuid4

from django.db import models, transaction
from django.db.models import F, Max, QuerySet
from django.db.models.functions import Greatest

from core.models import Card, ChangeFeed, Deck, Note, Review, Tombstone, User
from core.models.base import Tracked
from core.writes import pacing, sql

_Row = TypeVar("_Row", bound=models.Model)
_WEIGHTS_FIELDS = {"active_parameters_id", "pinned_parameters_id", "weights_chosen_by_hand"}
# These decide from which part of the history the models learn.
_TRAINING_FIELDS = {"ignore_reviews_before", "ignored_search"}
_check_before_writing: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)


@contextmanager
def writing(
    user: User, *, is_bulk_work: bool = False, read_at: tuple[UUID, int] | None = None
) -> Iterator["Writer"]:
    """Open a transaction in which nobody else writes to this learner's data.

    There is one lock for each learner. On SQLite the transaction itself is the lock. `read_at` is the
    feed's position at which `user` was read, if the caller knows it.
    """
    if not is_bulk_work:
        pacing.announce_writer()
    with transaction.atomic():
        feed, _ = ChangeFeed.objects.select_for_update().get_or_create(learner_id=user.pk)
        if check := _check_before_writing.get():
            check()
        if read_at != feed.position:  # The previous writer may have changed the user.
            user = User.objects.select_related("active_parameters").get(pk=user.pk)
        writer = Writer(user, feed)
        yield writer
        writer._save_feed()


@contextmanager
def checking_before_writes(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` in each `writing` block that this thread opens, once the block has the lock."""
    token = _check_before_writing.set(check)
    try:
        yield
    finally:
        _check_before_writing.reset(token)


def record_admin_change(learners: QuerySet[User]) -> None:
    """Raise the revision of each learner whose retention or model an admin has changed."""
    with transaction.atomic():
        feeds = ChangeFeed.objects.filter(learner__in=learners)
        # The locks are taken in a fixed order, so that two admins cannot deadlock.
        list(feeds.select_for_update().order_by("pk").values_list("pk"))
        feeds.update(revision=F("revision") + 1, settings_revision=F("revision") + 1)


class Writer:
    """Writes for one learner inside one `writing` block. Columns are named as in the table: `deck_id`.

    `keep_version` writes a card without raising its version, so that an answer already shown in another
    tab is still accepted.
    """

    def __init__(self, user: User, feed: ChangeFeed) -> None:
        self.user, self.feed = user, feed
        self.revision = feed.revision + 1  # Everything that this block writes gets this revision.
        self._raised: set[str] = set()

    def create(self, row: _Row) -> _Row:
        """Insert one row. A review is taken to be its card's latest; see `mark_history_rewritten`."""
        if isinstance(row, Tracked):
            row.revision = self.revision
        row.save(force_insert=True)
        self._record_insert(type(row))
        return row

    def create_many(self, rows: Sequence[models.Model], *, unique: str) -> None:
        """Insert rows of one table, and set their ids, which are looked up by the `unique` column."""
        if not rows:
            return
        for row in rows:
            if isinstance(row, Tracked):
                row.revision = self.revision
        sql.insert_instances(rows)
        by_key = {getattr(row, unique): row for row in rows}
        stored = type(rows[0])._default_manager.filter(owner=self.user, **{f"{unique}__in": by_key})
        for key, pk in stored.values_list(unique, "pk"):
            by_key[key].pk = pk
        self._record_insert(type(rows[0]))

    def insert_from(self, model: type[models.Model], rows: QuerySet[Any], **columns: Any) -> None:
        """Insert one row for each of `rows`, without loading them. `columns` has constants or expressions."""
        if issubclass(model, Tracked):
            columns["revision"] = self.revision
        sql.insert_selection(model, rows, dict(zip(_columns(model, columns), columns.values(), strict=True)))
        self._record_insert(model)

    def insert_or_update(self, rows: Sequence[models.Model], unique: Sequence[str]) -> None:
        """Store rows that the change feed does not report, in place of any with equal `unique` columns."""
        if rows:
            assert not isinstance(rows[0], Tracked)
            sql.insert_instances(rows, replacing=unique)

    def add_answers(self, answers: Sequence[Review]) -> None:
        """Insert answers and set their ids. As in `create`, they are taken to be their cards' latest."""
        for answer in answers:
            answer.revision = self.revision
        if Review.objects.bulk_create(answers):
            self.raise_revision()

    def add_reviews(self, reviews: Sequence[Mapping[str, Any]]) -> list[int]:
        """Insert many reviews that are not answers, given by column, and return their ids."""
        if not reviews:
            return []
        last_id = Review.objects.aggregate(last=Max("pk", default=0))["last"]
        columns = list(reviews[0])
        self._insert_reviews(
            columns, sql.database_values(Review, columns, (each.values() for each in reviews))
        )
        added = Review.objects.owned_by(self.user).filter(revision=self.revision, pk__gt=last_id)
        return list(added.values_list("pk", flat=True))

    def add_past_reviews(self, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        """Insert history from a file. The values must be numbers or None."""
        if rows:
            self._insert_reviews(columns, rows)
            self.mark_history_rewritten()

    def assign(self, row: models.Model, **values: Any) -> None:
        """Give one row these values, and save them."""
        for name, value in values.items():
            setattr(row, name, value)
        self.save(row, _columns(type(row), values))

    def save(self, row: models.Model, columns: Collection[str]) -> None:
        self.save_many([row], columns)

    def save_many(
        self, rows: Sequence[models.Model], columns: Collection[str], *, keep_version: bool = False
    ) -> None:
        """Save the same columns of many rows of one table."""
        if not (rows and columns):
            return
        model, names = type(rows[0]), [*columns, "id"]
        values = sql.database_values(model, names, ([getattr(row, name) for name in names] for row in rows))
        self.save_values(model, names[:-1], list(values), keep_version=keep_version)
        if _raises_version(model, columns) and not keep_version:
            for card in rows:
                if isinstance(card, Card) and "version" not in card.get_deferred_fields():
                    card.version += 1

    def save_values(
        self,
        model: type[models.Model],
        columns: Sequence[str],
        rows: Sequence[Sequence[Any]],
        *,
        keep_version: bool = False,
    ) -> None:
        """Save rows without loading them. Each holds numbers, text or None for `columns`, and then its id."""
        if not rows:
            return
        increment = ["version"] if _raises_version(model, columns) and not keep_version else []
        if issubclass(model, Tracked):
            stamped = ((self.revision, *row) for row in rows)
            sql.update_rows(model, ["revision", *columns], stamped, increment=increment)
        else:
            sql.update_rows(model, columns, rows)
        self._record_update(model, columns)

    def update(self, rows: QuerySet[Any], *, keep_version: bool = False, **values: Any) -> int:
        """Update all rows of a queryset, as `QuerySet.update` does, and return their number."""
        columns = _columns(rows.model, values)
        if issubclass(rows.model, Tracked):
            values["revision"] = self.revision
        if _raises_version(rows.model, columns) and not keep_version:
            values["version"] = F("version") + 1
        if count := rows.update(**values):
            self._record_update(rows.model, columns)
        return count

    def delete(self, rows: QuerySet[Any]) -> None:
        """Delete rows from the database. A tracked row leaves a tombstone, unless it is a review."""
        if rows.model is Review:
            # Undoing an import can delete a million reviews, which is too many to list.
            if rows.delete()[0]:
                self.mark_history_rewritten()
            return
        if not (ids := list(rows.values_list("pk", flat=True))):
            return
        rows.delete()
        self.raise_revision()
        if issubclass(rows.model, Tracked):
            model = rows.model._meta.label_lower
            Tombstone.objects.bulk_create(
                Tombstone(owner=self.user, model=model, row_id=pk, revision=self.revision) for pk in ids
            )
            self._raise("deletion_revision")

    def erase(self, rows: QuerySet[Any]) -> None:
        """Delete rows of an account that is being erased. Readers are told to reload, without tombstones."""
        rows.delete()
        self.feed.uuid = uuid4()
        ChangeFeed.objects.filter(pk=self.feed.pk).update(uuid=self.feed.uuid)

    def mark_history_rewritten(self) -> None:
        """Record that past reviews changed. Only a caller that creates a late answer needs to call this."""
        self._raise("history_revision")

    def mark_settings_changed(self) -> None:
        """Record a change of settings that are stored outside the user's row, such as their groups."""
        self._raise("settings_revision")

    def raise_revision(self) -> None:
        """Count this block as a write. Every method that writes does so itself."""
        self._raise("revision")

    def _insert_reviews(self, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        sql.insert_rows(Review, ["revision", *columns], ((self.revision, *row) for row in rows))
        self.raise_revision()

    def _record_insert(self, model: type[models.Model]) -> None:
        self._raise("content_revision" if model in (Card, Deck, Note) else "revision")

    def _record_update(self, model: type[models.Model], columns: Collection[str]) -> None:
        self.raise_revision()
        if model is Review and Review.MODEL_INPUT_FIELDS.intersection(columns):
            self.mark_history_rewritten()
        if _TRAINING_FIELDS.intersection(columns):
            self.mark_history_rewritten()
        if _WEIGHTS_FIELDS.intersection(columns):
            self._raise("weights_revision")
        if model in (Deck, Note) or (model is Card and {"deck_id", "deleted_ms"}.intersection(columns)):
            self._raise("content_revision")
        if model is User:
            self.mark_settings_changed()

    def _raise(self, counter: str) -> None:
        for name in ("revision", counter):
            setattr(self.feed, name, self.revision)
            self._raised.add(name)

    def _save_feed(self) -> None:
        if self._raised:
            # A nested `writing` block may already have stored a higher revision.
            raised = {name: Greatest(name, self.revision) for name in self._raised}
            ChangeFeed.objects.filter(pk=self.feed.pk).update(**raised)


def _raises_version(model: type[models.Model], columns: Collection[str]) -> bool:
    return model is Card and not Card.VERSIONED_FIELDS.isdisjoint(columns)


def _columns(model: type[models.Model], field_names: Iterable[str]) -> list[str]:
    """Return the column of each field. A foreign key may be named `deck` or `deck_id`."""
    columns = {field.name: field.attname for field in model._meta.concrete_fields}
    return [columns.get(name, name) for name in field_names]

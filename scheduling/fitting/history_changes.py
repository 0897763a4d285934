"""Updates a learner's models when history is removed, or when another part of it is to be learned from."""

from datetime import date

from core.accounts.services import change_settings
from core.basics.batches import batches
from core.basics.days import now_ms
from core.jobs.queueing import cancel_job, start_job
from core.models import Import, Job, ParameterSet, Review, User
from core.writes.chunks import Chunks
from core.writes.writer import Writer, writing
from scheduling.card_state.memory_columns import model_in_use
from scheduling.card_state.searching import find_cards
from scheduling.fitting.parameter_sets import activate, pinned_model
from scheduling.fitting.usual_intervals import remember_intervals
from scheduling.models import Backtest, ContextRecord, Fit, LearnerContext

_RECORDS_PER_CHUNK = 900


def queue_model_update(user: User) -> None:
    """Start a fit. With automatic fits off, only rebuild what is derived from the weights in use."""
    start_job(user, "optimize" if user.fits_nightly else "replay")


def ignore_in_fits(user: User, *, before: date | None, search: str) -> int:
    """Choose which cards train no model, and return how many the search matches. A bad search is refused."""
    matches = find_cards(user, search, now_ms()).count() if search else 0
    if (before, search) != (user.ignore_reviews_before, user.ignored_search):
        change_settings(user, ignore_reviews_before=before, ignored_search=search)
        queue_model_update(user)
    return matches


def cancel_fits_on(entry: Import) -> None:
    """Cancel the learner's fits and comparisons if this import, which is to be undone, brought history."""
    if Review.objects.owned_by(entry.owner).filter(imported_by=entry).exists():
        for job in Job.objects.owned_by(entry.owner).unfinished().filter(kind__in=["optimize", "compare"]):
            cancel_job(job)


def forget_history_of(entry: Import) -> None:
    """Drop the fits, weights and context records that rest on this import's history.

    The job that undoes the import calls this before it deletes the reviews, and replays the cards afterwards.
    Whatever must be computed again is queued to run after that job. This is safe to call again.
    """
    cancel_fits_on(entry)
    with writing(entry.owner) as writer:
        user = writer.user
        Fit.objects.owned_by(user).filter(last_import__job__gte=entry.job_id).delete()
        Backtest.objects.filter(learner=user).delete()
        LearnerContext.objects.filter(learner=user).delete()
        _withdraw_weights(writer, entry)
    records, chunks = ContextRecord.objects.owned_by(user), Chunks(user)
    for ids in batches(list(records.values_list("pk", flat=True)), _RECORDS_PER_CHUNK):
        with chunks.writing():
            records.filter(pk__in=ids).delete()

    if pinned_model(user).name not in ("", model_in_use(user)):
        start_job(user, "optimize")  # A pinned model only takes effect through a fit.
    elif Review.objects.owned_by(user).exclude(imported_by=entry).exists():
        queue_model_update(user)
    elif user.active_parameters:
        start_job(user, "replay")


def _withdraw_weights(writer: Writer, entry: Import) -> None:
    """Go back to the last fit before the import, unless the weights in use were chosen by hand.

    A set that made a logged prediction cannot be deleted. `not_withdrawn` hides it once the import is undone.
    """
    user = writer.user
    own = ParameterSet.objects.owned_by(user)
    withdrawn = own.filter(last_import__job__gte=entry.job_id)
    if not user.weights_chosen_by_hand and user.active_parameters in withdrawn:
        earlier = own.not_withdrawn().filter(origin=ParameterSet.Origin.FITTED).exclude(pk__in=withdrawn)
        remember_intervals(writer)
        activate(writer, earlier.order_by("pk").last())
    logged = Review.objects.owned_by(user).exclude(parameters=None).values("parameters")
    writer.delete(withdrawn.exclude(pk__in=logged).exclude(pk=user.active_parameters_id or 0))

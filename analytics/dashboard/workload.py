"""Charts that show how much the learner has studied and how many reviews are coming up."""

import numpy as np
from django.db.models import Case, Count, When
from django.db.models.functions import Coalesce, Greatest

from analytics.dashboard import figures
from analytics.dashboard.chart import COUNT, DATE, DECIMAL, PERCENT, TEXT, Chart, placeholder_if_too_few
from analytics.dashboard.data import MATURE_DAYS, DashboardData
from analytics.dashboard.habits import days_away, streak_of
from analytics.dashboard.periods import distinct_days, periods_of
from core.basics.days import to_date
from core.models import Card, Deck
from core.text.plain import counted, percent
from core.vocabulary import Phase, Rating
from core.web.plotting import ACCENT, FAINT, MUTED, figure

_FORECAST_DAYS = 30
_WEEKS_SHOWN = 53
_MINUTE_MS = 60_000


def today(data: DashboardData) -> Chart:
    history = data.history
    rows = data.is_selected & (history.day == data.today)
    if not (count := int(rows.sum())):
        return Chart("You have not studied today")
    minutes = history.duration_ms[rows].sum() / _MINUTE_MS
    kinds = {
        "New": Phase.NEW,
        "Learning": Phase.LEARNING,
        "Review": Phase.REVIEW,
        "Relearning": Phase.RELEARNING,
    }
    groups = {
        name: subset for name, phase in kinds.items() if (subset := rows & (history.phase == phase)).any()
    }
    return Chart(
        f"Today you gave {counted(count, 'answer')} in {counted(max(1, round(minutes)), 'minute')}",
        columns=[("Cards", TEXT), ("Answers", COUNT), ("Passed", PERCENT), ("Minutes", DECIMAL)],
        rows=[
            (
                name,
                int(subset.sum()),
                history.recalled[subset].mean(),
                history.duration_ms[subset].sum() / _MINUTE_MS,
            )
            for name, subset in groups.items()
        ],
    )


def calendar(data: DashboardData) -> Chart:
    days, counts = np.unique(data.history.day[data.is_selected], return_counts=True)
    if not len(days):
        return Chart("When do you study?", "This fills in from your first answer.", missing=1)
    # If the learner has not studied for 180 days, the calendar ends on their last study day instead of today.
    last = data.today if days[-1] > data.today - 180 else int(days[-1])
    first = last - to_date(last).weekday() - 7 * (_WEEKS_SHOWN - 1)
    by_day = {
        day: count for day, count in zip(days.tolist(), counts.tolist(), strict=True) if first <= day <= last
    }
    grid = np.arange(first, first + 7 * _WEEKS_SHOWN).reshape(-1, 7).T.tolist()
    busy_day_count = max(2, np.quantile(list(by_day.values()) or [1], 0.9))
    trace = {
        "type": "heatmap",
        "x": [to_date(day).isoformat() for day in grid[0]],
        "z": [[by_day.get(day, 0) if data.first_day <= day <= last else None for day in row] for row in grid],
        "text": [[f"{to_date(day):%d %b %Y}" for day in row] for row in grid],
        "hovertemplate": "%{text}: %{z:,} answers<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[0, "var(--hover)"], [0.5 / busy_day_count, FAINT], [1, ACCENT]],
        "zmin": 0,
        "zmax": busy_day_count,
        "showscale": False,
        "xgap": 1.5,
        "ygap": 1.5,
    }
    all_days, _ = distinct_days(data.history.day[data.is_answer & data.matches_card_filter])
    current, longest = streak_of(all_days.tolist(), data.today, days_away(data.user))
    plain = {"showgrid": False, "showline": False}
    return Chart(
        f"You have studied {counted(current, 'day')} in a row, and your best is {longest:,}"
        if current
        else f"Your longest streak was {counted(longest, 'day')}",
        f"You studied on {counted(len(by_day), 'day')} in the year to {to_date(last):%B %Y}. "
        "A stronger colour means more answers.",
        [("Day", DATE), ("Answers", COUNT)],
        [(to_date(day), count) for day, count in by_day.items()],
        figure(
            [trace],
            height=130,
            xaxis=plain | {"type": "date", "tickformat": "%b", "dtick": "M2"},
            yaxis=plain
            | {"tickvals": [0, 2, 4, 6], "ticktext": ["Mon", "Wed", "Fri", "Sun"], "autorange": "reversed"},
        ),
        links=[data.browse_url(f"rated:{to_date(day)}..{to_date(day)}") for day in by_day],
    )


def due_counts(data: DashboardData, days: int) -> tuple[list[int], int]:
    """Return the number of cards that are next due on each day from today, and the number overdue."""
    # Without filters, the index of due cards answers this without reading the cards themselves.
    cards = data.cards if data.filters.deck or data.filters.tag else Card.objects.filter(deleted_ms=None)
    decks = Deck.objects.owned_by(data.user).live().graded()
    cards = cards.filter(deck__in=decks, phase__gt=Phase.NEW, suspended=False)
    # A card in today's learning steps has no due day. A burial that has ended does not delay a card.
    due_day = Coalesce("due_day", data.today)
    shown_on = Case(
        When(buried_until_day__gt=data.today, then=Greatest(due_day, "buried_until_day")), default=due_day
    )
    soon = cards.annotate(day=shown_on).filter(day__lt=data.today + days)
    counts, overdue = [0] * days, 0
    for day, count in soon.values_list("day").annotate(Count("pk")):
        if day < data.today:
            overdue += count
        else:
            counts[day - data.today] += count
    return counts, overdue


def due_day_links(data: DashboardData, days: int) -> list[str]:
    return [data.browse_url(f"prop:due={ahead}") for ahead in range(days)]


def forecast(data: DashboardData) -> Chart:
    (counts, overdue), links = due_counts(data, _FORECAST_DAYS), due_day_links(data, _FORECAST_DAYS)
    late = f"{counted(overdue, 'card')} {'is' if overdue == 1 else 'are'} overdue"
    if not any(counts):
        return Chart(
            f"{late}, and no other is due in the next 30 days"
            if overdue
            else "No card is due in the next 30 days"
        )
    dates = [to_date(data.today + ahead) for ahead in range(_FORECAST_DAYS)]
    return Chart(
        f"The next 7 days have {counted(sum(counts[:7]), 'card')} due",
        f"Besides these, {late}." if overdue else "Nothing is overdue.",
        [("Day", DATE), ("Due", COUNT)],
        list(zip(dates, counts, strict=True)),
        figures.bars(
            dates,
            counts,
            x_axis={"type": "date", "tickformat": "%-d %b", "nticks": 6},
            y_title="Cards",
            links=links,
        ),
        "Each card counts once, on the day when it is next due. "
        "New cards, and cards that come back a second time, will add to the later days.",
        links,
    )


def time_spent(data: DashboardData) -> Chart:
    history, answers = data.history, np.flatnonzero(data.is_selected)
    if not (total_ms := history.duration_ms[answers].sum()):
        return Chart("How long do you study?", "This fills in from your first timed answer.", missing=1)
    periods = periods_of(history.day[answers])
    rows = [
        (start, history.duration_ms[subset].sum() / _MINUTE_MS, len(subset))
        for start, subset in periods.split(answers)
    ]
    links = [data.browse_url(periods.search(start)) for start in periods.starts]
    minutes_per_day = total_ms / _MINUTE_MS / len(np.unique(history.day[answers]))
    return Chart(
        f"You spend about {counted(max(1, round(minutes_per_day)), 'minute')} on a day of study",
        f"That is {total_ms / 3_600_000:,.1f} hours in all, "
        f"and {total_ms / 1000 / len(answers):.0f} seconds an answer.",
        [("From", DATE), ("Minutes", DECIMAL), ("Answers", COUNT)],
        rows,
        figures.bars(
            periods.starts,
            [row[1] for row in rows],
            x_axis=periods.axis,
            y_title=f"Minutes a {periods.unit}",
            links=links,
        ),
        links=links,
    )


def buttons(data: DashboardData) -> Chart:
    history, answers = data.history, data.is_selected
    if chart := placeholder_if_too_few("Which buttons do you press?", int(answers.sum())):
        return chart
    kinds = {
        "Learning": ~data.is_review,
        "Young": data.is_review & ~data.is_mature,
        "Mature": data.is_review & data.is_mature,
    }
    counts = {
        name: np.bincount(history.rating[answers & subset], minlength=5)[1:]
        for name, subset in kinds.items()
        if (answers & subset).any()
    }
    colours = ("var(--danger)", MUTED, FAINT, ACCENT)
    traces = [
        {
            "type": "bar",
            "name": rating.name.title(),
            "x": list(counts),
            "y": [subset[rating - 1] / subset.sum() for subset in counts.values()],
            "marker": {"color": colour},
            "texttemplate": "%{y:.0%}",
            "textposition": "outside",
            "cliponaxis": False,
            "constraintext": "none",
            "textfont": {"size": 11},
            "textangle": 0,
            "hovertemplate": "%{fullData.name}: %{y:.1%}<extra></extra>",
        }
        for rating, colour in zip(Rating, colours, strict=True)
    ]
    totals = np.sum(list(counts.values()), axis=0)
    most_common = Rating(int(totals.argmax()) + 1).name.title()
    return Chart(
        f"You press {most_common} on {percent(totals.max() / totals.sum(), 0)} of answers",
        f"Young cards had an interval of less than {MATURE_DAYS} days, and mature cards a longer one.",
        [("Cards", TEXT), *((rating.name.title(), COUNT) for rating in Rating)],
        [(name, *subset.tolist()) for name, subset in counts.items()],
        figure(traces, yaxis={"range": [0, 1.08], "visible": False}, bargap=0.1),
    )

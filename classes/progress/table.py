"""Writes the pupils' figures as CSV."""

import csv
import io

from classes.progress.overview import Overview
from collection.formats.tables.writing import spreadsheet_safe
from core.basics.days import to_date

_HEADINGS = (
    "Name",
    "Username",
    "Last studied",
    "Days studied in the last 7 days",
    "Answers in the last 7 days",
    "Minutes in the last 7 days",
    "Answers in all",
    "Cards handed out",
    "Cards seen",
    "Cards overdue",
    "Cards known now",
    "Cards in exams",
    "Cards expected to be known in exams",
)


def pupils_as_csv(overview: Overview) -> str:
    file = io.StringIO()
    file.write("\ufeff")  # Excel needs this byte order mark to read the file as UTF-8.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_HEADINGS)
    for row in overview.pupils:
        writer.writerow(
            [
                *map(spreadsheet_safe, (row.member.shown_name, row.member.user.username)),
                to_date(row.last_day).isoformat() if row.last_day else "",
                *(row.days_this_week, row.answers_this_week, row.minutes_this_week, row.answers),
                *(overview.cards, row.seen, row.overdue, round(row.known)),
                *(overview.exam_cards, round(row.known_at_exams)),
            ]
        )
    return file.getvalue()

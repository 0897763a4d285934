"""Downloads what a browser stores for studying offline."""


def plan_of(learner, **query):
    return learner.get("offline/plan/", **query)["plan"]


def records_of(learner, card_ids):
    """Return the records by card id. Each has `card` and `content`."""
    found = {}
    while missing := [pk for pk in card_ids if pk not in found][:100]:
        found |= {each["card"]["id"]: each for each in learner.get("offline/cards/", id=missing)["records"]}
    return found


def planned_ids(learner, **query):
    return [card["id"] for card in plan_of(learner, **query)["cards"]]

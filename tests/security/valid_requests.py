"""Valid example bodies for each API operation that takes JSON."""

KEY, EARLIER = "8f14e45f-ceea-467f-a0e6-1c2b3d4e5f60", "2026-04-15T07:00:00Z"
WEIGHTS = [0.4, 0.6, 2.4, 5.8, 4.93, 0.94, 0.86, 0.01, 1.49, 0.14, 0.94, 2.18, 0.05, 0.34, 1.26, 0.29, 2.61]


def valid_bodies(ids):
    """Return a list of (method, route below /api/v1/, body) that the API accepts."""
    deck, card, preset = ids["decks"], ids["cards"], ids["presets"]
    limits = {"new_per_day": 5, "reviews_per_day": 5, "desired_retention": 0.85}
    options = limits | {
        "name": "Other",
        "learn_steps_s": [60],
        "relearn_steps_s": [60],
        "easy_days": [0.5] * 7,
        "max_interval_days": 100,
        "leech_threshold": 3,
        "answer_cap_s": 30,
    }
    design = {
        "name": "Other",
        "fields": [{"ord": 0, "name": "Front"}, {"ord": 1, "name": "Back"}],
        "templates": [{"ord": 0, "name": "Card", "question": "{{Front}}", "answer": "{{Back}}"}],
        "css": "",
        "sort_field": 1,
    }
    note = {"fields": {"Front": "a"}, "tags": ["b"]}
    answer = {"rating": 3, "key": KEY, "version": ids["version"], "duration_ms": 900, "offer": ""}
    applying = {"locked": True, "reason": "Exams", "spread_days": 3}
    class_settings = {"new_per_day": 5, "exam_day": "2026-05-01", "exam_goal": 0.95, "releases": {}}
    plans = [
        {"kind": "exam", "deck": deck, "day": "2026-05-01", "recall": 0.9},
        {"kind": "holiday", "first_day": "2026-04-20", "last_day": "2026-04-22"},
        {"kind": "backlog", "minutes": 1},
    ]
    actions = [
        {"action": "set_due", "cards": [card], "days": "3", "key": KEY},
        {"action": "flag", "q": "is:review", "flag": 2},
        {"action": "move", "cards": [card], "deck": deck},
        {"action": "add_tags", "cards": [card], "tags": ["b"]},
    ]
    replacement = {"find": "(c)", "replace": "$1", "field": "Front", "mode": "regex", "match_case": True}
    mapping = {"source": ids["note-types"], "target": "Basic", "fields": [1, 0], "templates": [0]}
    previewed = [
        {"action": "replace", "cards": [card], "replacement": replacement},
        {"action": "change_type", "cards": [card], "mapping": mapping},
    ]
    return [
        ("POST", "decks/", {"name": "Other", "mode": "graded"}),
        ("PATCH", "decks/{pk}/", limits | {"name": "Other", "description": "", "preset": preset}),
        ("POST", "presets/", {"name": "Other"}),
        ("PATCH", "presets/{pk}/", options),
        ("POST", "note-types/", design | {"like": "Basic"}),
        ("PATCH", "note-types/{pk}/", {"name": "Other", "css": "", "sort_field": 0}),
        ("POST", "notes/", note | {"deck": deck, "note_type": "Basic"}),
        ("PATCH", "notes/{pk}/", note | {"fields_were": {}}),
        ("POST", "notes/preview/", note | {"note_type": "Basic", "design": design}),
        ("POST", "notes/preview/", {"note": ids["notes"]}),
        ("POST", "searches/", {"name": "Other", "q": "is:new", "order": "due"}),
        ("PATCH", "searches/{pk}/", {"name": "Other", "q": "is:new", "order": "due"}),
        *(("POST", "cards/bulk/", action) for action in actions + previewed),
        *(("POST", "cards/bulk/preview/", action) for action in previewed),
        ("POST", "cards/{reading_card}/gap/", {"text": "question", "preceding": "a"}),
        ("POST", "cards/{pk}/answer/", answer | {"deck": deck, "answered_at": EARLIER}),
        ("POST", "cards/{pk}/answer/", answer | {"practice": None}),
        ("POST", "answers/", {"answers": [answer | {"card": ids["cards"], "answered_at": EARLIER}]}),
        ("POST", "accesses/", {"accesses": [{"card": ids["reading_card"], "key": KEY, "at": EARLIER}]}),
        ("POST", "study/more/", {"deck": deck, "new": 1, "reviews": 1}),
        ("POST", "study/practice/", {"q": "", "order": "weakest", "limit": 5}),
        *(("POST", "plans/", plan) for plan in plans),
        ("POST", "plans/preview/", plans[2]),
        ("POST", "parameter-sets/", {"weights": WEIGHTS, "preset": preset}),
        ("PATCH", "model/", {"pinned": "", "fits_nightly": False}),
        ("POST", "model/reset/", {"preset": preset}),
        ("POST", "exports/", {"format": "text", "deck": deck}),
        ("POST", "groups/", {"name": "Other"}),
        ("POST", "groups/{group}/members/", {"username": "bob", "teacher": False, "manager": False}),
        ("POST", "shares/", class_settings | {"deck": ids["shared_deck"], "group": ids["group"]}),
        ("PATCH", "shares/{pk}/", class_settings),
        ("POST", "shares/{pk}/publish/", {"learn_again": ["a"]}),
        ("POST", "cards/{pk}/mistake/", {"text": "A typo"}),
        ("POST", "jobs/", {"kind": "redate"}),
        ("PATCH", "settings/", {"timezone": "UTC", "rollover_hour": 3, "learn_ahead_minutes": 5}),
        ("PATCH", "admin/model/", {"pinned": ""}),
        ("PATCH", "admin/reading/", {"initial_stability": 30, "factor": 0.9, "floor": 1, "cycle_days": 7}),
        ("PATCH", "admin/retention/", applying | {"default": 0.85, "minimum": 0.8, "maximum": 0.95}),
        ("PATCH", "admin/groups/{group}/retention/", applying | {"value": 0.8}),
        ("PATCH", "admin/learners/{learner}/retention/", {"value": 0.8}),
    ]

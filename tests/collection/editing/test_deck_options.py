import pytest

from core.accounts import links
from core.models import Deck, Preset
from tests.support.files import ANKI


class OptionsPage:
    def __init__(self, client, deck_id):
        self.client, self.url = client, f"/decks/{deck_id}/"

    def shown(self):
        context = self.client.get(self.url).context
        fields = [*context["deck_form"], *context["preset_form"]]
        values = {field.html_name: field.value() for field in fields if field.value() is not None}
        return values | {"shown_preset": context["preset_form"].instance.pk}

    def save(self, changes, button="all"):
        return self.client.post(self.url, self.shown() | changes | {"save": button}, follow=True).text


@pytest.fixture
def page(alice, client):
    client.post(links.login_url(alice.user))
    return OptionsPage(client, alice.deck())


def test_an_imported_preset_is_saved_as_it_was(alice, client, page):
    alice.import_file(ANKI / "current.apkg")
    page, before = OptionsPage(client, alice.deck("Languages")), list(Preset.objects.order_by("pk").values())
    assert page.shown()["learn_steps_s"] == "10m 1d"

    assert "are saved" in page.save({})
    assert list(Preset.objects.order_by("pk").values()) == before
    page.save({"name": "Mine", "learn_steps_s": "30s, 5 1.5H"}, "copy")
    assert Preset.objects.get(decks__name="Languages", name="Mine").learn_steps_s == [30, 300, 5400]


@pytest.mark.parametrize("button", ["all", "copy"])
def test_one_save_stores_the_decks_options_and_the_presets(page, button):
    page.save({"deck-new_per_day": 7, "reviews_per_day": 50}, button)
    assert (page.shown()["deck-new_per_day"], page.shown()["reviews_per_day"]) == (7, 50)


def test_edits_go_to_the_preset_that_is_chosen_in_the_list(alice, page):
    alice.set_options(desired_retention=0.85)
    options = {"name": "Exam", "new_per_day": 99, "desired_retention": 0.95, "bury_new": True}
    exam = alice.post("presets/", options | {"easy_days": [0.5] * 7}, status=201)
    default = alice.get(f"presets/{Deck.objects.get().preset_id}/")

    page.save({"deck-preset": exam["id"], "reviews_per_day": 50})

    assert alice.get("presets/")["results"] == [default, exam | {"reviews_per_day": 50}]
    assert page.shown()["deck-preset"] == exam["id"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"learn_steps_s": "1 week"}, "is not a step"),
        ({"learn_steps_s": "1,5m"}, "Write 1.5m for one step, or 1 5m for two."),
        ({"max_interval_days": 0}, "from 1 to 36,500 days"),
        ({"deck-name": "Taken"}, "There is a deck “Taken” already."),
    ],
)
def test_a_mistake_saves_nothing_and_keeps_all_that_was_typed(alice, page, mistake, message):
    alice.deck("Taken")
    before = page.shown()

    reply = page.save({"deck-new_per_day": 777, "reviews_per_day": 555} | mistake)

    assert message in reply
    assert 'value="777"' in reply
    assert 'value="555"' in reply
    assert page.shown() == before


def test_presets_get_names_that_differ_and_unused_ones_can_be_deleted(alice, client, page):
    def names():
        return [preset["name"] for preset in alice.get("presets/")["results"]]

    for _ in range(2):
        page.save({}, "copy")
    assert names() == ["Default", "Deck", "Deck (2)"]
    _, unused, used = Preset.objects.order_by("pk")
    listed = client.get("/presets/").text
    assert (f"/presets/{unused.pk}/delete/" in listed, f"/presets/{used.pk}/delete/" in listed) == (
        True,
        False,
    )

    client.post(f"/presets/{unused.pk}/delete/")
    assert "used by the deck “Deck”" in client.post(f"/presets/{used.pk}/delete/", follow=True).text
    assert names() == ["Default", "Deck (2)"]


def test_a_deck_whose_preset_was_deleted_is_restored_with_the_default_preset(alice, page):
    page.save({}, "copy")
    deck = Deck.objects.get()
    deletion = alice.delete(f"decks/{deck.pk}/")
    alice.delete(f"presets/{deck.preset_id}/", status=204)
    alice.undo(deletion)
    assert page.shown()["name"] == "Default"

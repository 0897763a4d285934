"""What each release leaves in tests/data/releases/, for all later ones to be held to."""

from drf_spectacular.generators import SchemaGenerator

from tests.support.files import DATA

RELEASES = DATA / "releases"
LISTS = "decks presets note-types notes cards reviews changes imports parameter-sets cycles plans jobs"
ROUTES = [*(f"{name}/" for name in LISTS.split()), "settings/", "model/", "stats/models/"]


def schema():
    return SchemaGenerator().get_schema(public=True)


def replies(client):
    return {route: client.get(f"/api/v1/{route}", {"page_size": 1000}).json() for route in ROUTES}

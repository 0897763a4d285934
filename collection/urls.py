from django.urls import path
from rest_framework.routers import SimpleRouter

from collection.api.bulk_previews import preview_action
from collection.api.card_counts import count_cards
from collection.api.cards import CardViewSet
from collection.api.changes import ChangeViewSet, act_on_cards
from collection.api.decks import DeckViewSet
from collection.api.files import ImportViewSet, exported_file, new_export
from collection.api.gaps import make_gap
from collection.api.media import upload_media
from collection.api.note_types import NoteTypeViewSet
from collection.api.notes import NoteViewSet
from collection.api.presets import PresetViewSet
from collection.api.previews import preview_note
from collection.api.searches import SavedSearchViewSet
from collection.api.tags import TagViewSet
from collection.views import (
    account_deletion,
    changes,
    decks,
    editing,
    exporting,
    importing,
    options,
    presets,
    retention,
    tidying,
)

urlpatterns = [
    path("decks/new/", decks.add_deck, name="new-deck"),
    path("decks/sample/", decks.add_sample, name="sample-deck"),
    path("decks/<int:pk>/", options.options_page, name="deck-options"),
    path("decks/<int:pk>/delete/", decks.remove_deck, name="delete-deck"),
    path("presets/", presets.presets_page, name="presets"),
    path("presets/<int:pk>/delete/", presets.remove_preset, name="delete-preset"),
    path("changes/", changes.changes_page, name="changes"),
    path("changes/<int:pk>/undo/", changes.undo, name="undo-change"),
    path("add/", editing.add_page, name="add"),
    path("browse/", editing.browse_page, name="browse"),
    path("note-types/", editing.note_types_page, name="note-types"),
    path("tidy/", tidying.tags_page, name="tidy"),
    path("tidy/duplicates/", tidying.duplicates_page, name="duplicates"),
    path("tidy/media/", tidying.media_page, name="check-media"),
    path("import/", importing.import_page, name="import"),
    path("import/<int:pk>/", importing.import_report_page, name="import-report"),
    path("import/<int:pk>/undo/", importing.undo_import, name="undo-import"),
    path("export/", exporting.export_page, name="export"),
    path("settings/retention/choose/", retention.choose_retention, name="choose-retention"),
    path("settings/delete/", account_deletion.delete_account_page, name="delete-account"),
]

_router = SimpleRouter()
_router.register("decks", DeckViewSet)
_router.register("presets", PresetViewSet)
_router.register("note-types", NoteTypeViewSet)
_router.register("tags", TagViewSet, basename="tag")
_router.register("searches", SavedSearchViewSet)
_router.register("changes", ChangeViewSet)
_router.register("notes", NoteViewSet)
_router.register("cards", CardViewSet)
_router.register("imports", ImportViewSet)

api_urlpatterns = [
    path("cards/bulk/", act_on_cards, name="bulk"),
    path("cards/bulk/preview/", preview_action, name="bulk-preview"),
    path("cards/<int:pk>/gap/", make_gap, name="gap"),
    path("cards/counts/", count_cards, name="card-counts"),
    path("notes/preview/", preview_note, name="preview"),
    path("media/", upload_media, name="media"),
    path("exports/", new_export, name="exports"),
    path("exports/<int:pk>/", exported_file, name="exported-file"),
    *_router.urls,
]

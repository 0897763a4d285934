"""The database models that all apps share, such as users, decks, notes, cards, reviews and jobs."""

from core.models.cards import Card
from core.models.changes import Change, ChangePart
from core.models.credentials import ApiToken, Invitation, LoginLink
from core.models.decks import Deck
from core.models.feed import ChangeFeed, Tombstone
from core.models.heartbeats import Heartbeat
from core.models.imports import DeletedHighlight, Import
from core.models.jobs import Job
from core.models.media import MediaFile, RemovedMedia
from core.models.notes import Note, NoteType
from core.models.parameters import ParameterSet
from core.models.presets import Preset
from core.models.reviews import Review, SiblingBurial
from core.models.searches import SavedSearch
from core.models.submissions import Submission
from core.models.users import Group, Membership, SignUp, SiteAccess, User

__all__ = [
    "ApiToken",
    "Card",
    "Change",
    "ChangeFeed",
    "ChangePart",
    "Deck",
    "DeletedHighlight",
    "Group",
    "Heartbeat",
    "Import",
    "Invitation",
    "Job",
    "LoginLink",
    "MediaFile",
    "Membership",
    "Note",
    "NoteType",
    "ParameterSet",
    "Preset",
    "RemovedMedia",
    "Review",
    "SavedSearch",
    "SiblingBurial",
    "SignUp",
    "SiteAccess",
    "Submission",
    "Tombstone",
    "User",
]

from base64 import b64encode
from fnmatch import fnmatchcase

from django.core.files.storage import default_storage

from collection.editing.media import delete_media
from core.media.store import blob_path
from core.models import MediaFile
from core.text.characters import normalized
from core.text.media_names import safe_name
from core.undo.recording import Recorder
from integrations.ankiconnect.calls import Actions, Call, Failure, Parameters
from integrations.ankiconnect.files import read_file

_MAX_PATTERN_LENGTH = 1000


def _store(call: Call, given: Parameters) -> str | None:
    if file := read_file(call, given, replaces_by_default=True):
        file.store(call)
    return file.name if file else None


def _retrieve(call: Call, given: Parameters) -> str | bool:
    if not (file := _named_file(call, given)):
        return False
    call.budget.spend(file.size * 4 // 3)
    with default_storage.open(blob_path(file.digest)) as content:
        return b64encode(content.read()).decode()


def _names(call: Call, given: Parameters) -> list[str]:
    if len(pattern := normalized(given.get("pattern", str, "*"))) > _MAX_PATTERN_LENGTH:
        raise Failure(f'"pattern" can have {_MAX_PATTERN_LENGTH:,} characters at most')
    files = MediaFile.objects.owned_by(call.user).order_by("name")
    if not any(sign in pattern for sign in "*?["):  # Yanki asks for each of its files by name.
        files = files.filter(name=pattern)
    names = [name for name in files.values_list("name", flat=True) if fnmatchcase(name, pattern)]
    call.budget.spend(sum(map(len, names)))
    return names


def _delete(call: Call, given: Parameters) -> None:
    if file := _named_file(call, given):
        delete_media(Recorder(call.user, call.now_ms), [file.name])


def _named_file(call: Call, given: Parameters) -> MediaFile | None:
    files, name = MediaFile.objects.owned_by(call.user), given.get("filename", str)
    return files.filter(name=name).first() or files.filter(name=safe_name(name)).first()


ACTIONS: Actions = {
    "storeMediaFile": _store,
    "retrieveMediaFile": _retrieve,
    "getMediaFilesNames": _names,
    "deleteMediaFile": _delete,
}

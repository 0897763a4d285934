import threading
from io import BytesIO

from django.core.files.storage import default_storage
from django.db import connection

from collection.editing import media
from core.media.store import blob_path, delete_unused_blobs, store_blob
from tests.support.learner import Learner


def test_content_that_an_upload_reuses_is_not_deleted_as_unused(transactional_db, monkeypatch):
    user, unused, real_writing = Learner("ada").user, store_blob(BytesIO(b"picture")), media.writing

    def delete():
        delete_unused_blobs([unused.digest])
        connection.close()

    def writing_after_a_deletion_began(user):
        deletion.start()
        deletion.join(0.5)  # It would have finished by now, unless it has to wait for the upload.
        return real_writing(user)

    deletion = threading.Thread(target=delete)
    monkeypatch.setattr(media, "writing", writing_after_a_deletion_began)
    file = media.add_media(user, "a.png", 7, BytesIO(b"picture"), now_ms=0)
    deletion.join()

    assert default_storage.exists(blob_path(file.digest))
    file.delete()
    assert delete_unused_blobs([unused.digest])
    assert not default_storage.exists(blob_path(file.digest))

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from core.media.store import blob_path
from core.models import MediaFile


def upload_here(web, name, content):
    reply = web.client.post("/api/v1/media/", {"file": SimpleUploadedFile(name, content)}, format="multipart")
    return reply.json()["name"]


def own_media():
    files = MediaFile.objects.all()
    return {file.name: default_storage.open(blob_path(file.digest)).read() for file in files}


def test_files_travel_both_ways_and_so_do_replacing_and_deleting(web, phone, laptop):
    files = {
        f"sound {number} é.mp3": bytes([number]) * 200_000 for number in range(30)
    }  # These need several calls.
    for name, content in files.items():
        phone.col.media.write_data(name, content)
    phone.sync_media()
    files[upload_here(web, "漢" * 60 + ".png", b"picture")] = b"picture"
    for device in (laptop, phone):
        device.sync_media()
    assert phone.media == laptop.media == own_media() == files

    replaced = MediaFile.objects.get(name="sound 1 é.mp3").digest
    laptop.col.media.trash_files(["sound 0 é.mp3", "sound 1 é.mp3"])
    laptop.col.media.write_data("sound 1 é.mp3", b"another")
    for device in (laptop, phone):
        device.sync_media()
    del files["sound 0 é.mp3"]
    assert phone.media == own_media() == files | {"sound 1 é.mp3": b"another"}
    assert not default_storage.exists(blob_path(replaced))


def test_a_file_that_a_device_would_rename_is_kept_here_and_reported(web, phone):
    MediaFile.objects.filter(name=upload_here(web, "a.png", b"picture")).update(name="a[1]:.png")
    phone.sync_media()
    assert (phone.media, own_media()) == ({}, {"a[1]:.png": b"picture"})
    assert "because of their name or size: 1" in web.pages.get("/settings/anki/").text

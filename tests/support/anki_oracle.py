"""Opens collections with the `anki` library as a reference, and reduces HTML to comparable visible text."""

import html
import re
import shutil
from contextlib import contextmanager

from anki.collection import Collection, ImportAnkiPackageOptions, ImportAnkiPackageRequest


def visible_text(markup):
    markup = re.sub(r"<(style|script)\b.*?</\1>|<!--.*?-->", "", markup, flags=re.S | re.I)
    markup = re.sub(r"\[anki:play:\w:\d+\]|\[\[type:.*?\]\]", "", markup)
    markup = re.sub(r"<rt>(.*?)</rt>", r"(\1)", markup)
    markup = re.sub(r"</?(br|div|hr|p)\b[^>]*>", " ", markup, flags=re.I)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


@contextmanager
def anki_collection(folder, file=None):
    path = folder / "oracle.anki2"
    if file and file.suffix == ".anki2":
        shutil.copyfile(file, path)
    collection = Collection(str(path))
    try:
        if file and file.suffix == ".apkg":
            options = ImportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True)
            collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(file), options=options))
        yield collection
    finally:
        collection.close()

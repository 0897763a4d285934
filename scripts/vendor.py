"""Downloads the libraries in static/vendor/ with `npm`. Files are copied unmodified, with their licences."""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

VENDOR = Path(__file__).resolve().parent.parent / "static" / "vendor"
PACKAGES = {
    "plotly": ("plotly.js-cartesian-dist-min@4.1.1", ["plotly-cartesian.min.js", "LICENSE"]),
    # MathJax 3 has a single file with every extension and glyph. That is needed because the card frame cannot
    # fetch more files later.
    "mathjax": ("mathjax@3.2.2", ["es5/tex-svg-full.js", "LICENSE"]),
    # Anki makes jQuery available to card templates, and many templates rely on it.
    "jquery": ("jquery@3.7.1", ["dist/jquery.min.js", "LICENSE.txt"]),
    "inter": (
        "@fontsource-variable/inter@5.3.2",
        ["files/inter-latin-wght-normal.woff2", "files/inter-latin-ext-wght-normal.woff2", "LICENSE"],
    ),
}


def fetch(package: str, members: list[str], target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder:
        name = subprocess.check_output(["npm", "pack", "--silent", package], cwd=folder, text=True).strip()
        with tarfile.open(Path(folder, name)) as archive:
            for member in members:
                content = archive.extractfile(f"package/{member}")
                assert content is not None
                (target / Path(member).name).write_bytes(content.read())


if __name__ == "__main__":
    for folder_name, (package, members) in PACKAGES.items():
        fetch(package, members, VENDOR / folder_name)

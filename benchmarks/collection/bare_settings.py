"""srsweb's settings, with the baseline route of `bare_urls` added."""

from srsweb.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.collection.bare_urls"

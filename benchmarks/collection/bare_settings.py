"""The product's settings, with the bare route added."""

from srsweb.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.collection.bare_urls"

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "srsweb.settings")
# Our matrices are too small to gain from threads, and starting them takes memory and CPU time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

"""Django settings, which are read from the environment variables that docs/deployment.md lists."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF

from srsweb.datafolder import keep_working_files_in, open_data_folder
from srsweb.environment import data_folder, log_level, machine_zone_name, site_address, whole_number

django_stubs_ext.monkeypatch()
env = environ.Env()

_PACKAGE = Path(__file__).resolve().parent
# Templates, static files and the manual are inside the package in a wheel, and next to it in a checkout.
ASSETS_DIR = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DATA_DIR = data_folder("SRSWEB_DATA_DIR")
SECRET_KEY = env.str("SRSWEB_SECRET_KEY", open_data_folder(DATA_DIR))
keep_working_files_in(DATA_DIR)
DEBUG = env.bool("SRSWEB_DEBUG", False)
BASE_URL = site_address("SRSWEB_BASE_URL")

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("SRSWEB_ALLOWED_HOSTS", default=[])]
if BASE_URL:
    ALLOWED_HOSTS.append(urlsplit(BASE_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [BASE_URL]
# srsweb does not serve TLS itself, so an https address implies a reverse proxy.
BEHIND_PROXY = BASE_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_PROXY
# Browsers honour this header only over HTTPS.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if BEHIND_PROXY else None
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT = urlsplit(BASE_URL).netloc, ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 86_400
    # These checks ask for HSTS on subdomains and for HSTS preloading, which would affect other sites.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies are shared between all ports of a host, so Django's default names could clash with another app.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "srsweb_session", "srsweb_csrf"
SESSION_COOKIE_AGE = 180 * 86_400

INSTALLED_APPS = [
    "srsweb",
    "integrations.sync",
    "classes",
    "analytics",
    "collection",
    "scheduling",
    "core",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "srsweb.request_log.log_requests",
    "integrations.ankiconnect.middleware.serve_at_root",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "core.web.logging_in.LogoutCookieMiddleware",
    "core.web.logging_in.LoginMiddleware",
    "core.web.repeated_forms.RepeatedFormMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "core.web.input_checks.InputCheckMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "srsweb.urls"
WSGI_APPLICATION = "srsweb.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "core.templatetags.display",
            ],
        },
    }
]
TIME_ZONE = "UTC"
MACHINE_ZONE = machine_zone_name()  # New users get this zone unless another is chosen.
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "srsweb.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # Transactions take the write lock at the start. One that began by reading would fail immediately,
        # instead of waiting, if the lock were taken when it first wrote.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000;"
            "PRAGMA synchronous=FULL;"  # An acknowledged answer must survive a power cut.
            # Without this, each INSERT of many rows writes its own temporary journal to disk.
            "PRAGMA temp_store=MEMORY"
        ),
    }
else:
    # A connection pooler such as PgBouncer may send the next statement to a connection without the cursor.
    # On SQLite, this setting would only make `QuerySet.iterator` hold all rows in memory at once.
    DATABASES["default"]["DISABLE_SERVER_SIDE_CURSORS"] = True

BACKUP_DIR = Path(env.str("SRSWEB_BACKUP_DIR", "") or DATA_DIR / "backups").expanduser().resolve()
NIGHTLY_BACKUPS = whole_number("SRSWEB_NIGHTLY_BACKUPS", 7)

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # With this, no installation needs to run `collectstatic`.
WHITENOISE_AUTOREFRESH = DEBUG
MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20
MAX_UPLOAD_BYTES = whole_number("SRSWEB_MAX_UPLOAD_GB", 20) * 2**30

AUTH_USER_MODEL = "core.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "today"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
# A lockout applies to a username at an address, because a whole school may share one IP address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "core.accounts.services.attempted_username"
AXES_CLIENT_IP_CALLABLE = "core.accounts.services.client_address"
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
# Usernames are masked in logs because people type passwords there by mistake. IP addresses are logged.
AXES_SENSITIVE_PARAMETERS = ["username"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        # This is the hash of the empty string. Plotly adds an empty <style> and fills it by script.
        "style-src": [SELF, "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "core.api.authentication.BearerAuthentication",
        "core.api.authentication.CookieAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "core.api.bodies.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "core.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "core.api.errors.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "srsweb",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "ModeEnum": "core.models.Deck.Mode",
        "ReplacementModeEnum": ["text", "html", "regex"],
        "MixEnum": "core.models.Preset.Mix",
        "PlanKindEnum": "scheduling.models.StudyPlan.Kind",
        "ModelEnum": "core.models.users.MODEL_CHOICES",
    },
}

EMBEDDED_BROKER = not env.str("CELERY_BROKER_URL", "")
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or f"sqla+sqlite:///{DATA_DIR / 'broker.sqlite3'}"
# The embedded broker uses threads, because a process that is forked while another thread polls SQLite can
# inherit that thread's lock and hang.
CELERY_WORKER_POOL = "threads" if EMBEDDED_BROKER else "prefork"
CELERY_TASK_IGNORE_RESULT = True
# A request must not wait for the broker. The `sweep_jobs` task resends jobs that could not be sent.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0}
# Without timeouts, the Redis client would wait for ever for an unreachable host.
if CELERY_BROKER_URL.startswith("redis"):
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"socket_connect_timeout": 2, "socket_timeout": 5}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# RabbitMQ closes the channel of a worker that has been too busy to begin a message for 30 minutes.
# This makes the worker connect again instead of exiting.
CELERY_BROKER_CHANNEL_ERROR_RETRY = True
# We send no control commands, and RabbitMQ refuses the control queue of a second worker with the same name.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_QUEUES = {name: {"exchange": name, "routing_key": name} for name in ("default", "heavy")}
CELERY_TASK_ROUTES = {"core.tasks.back_up": {"queue": "heavy"}}
CELERY_BEAT_SCHEDULER = "srsweb.celery:HeartbeatScheduler"
CELERY_BEAT_SCHEDULE = {
    "sweep-jobs": {"task": "core.tasks.sweep_jobs", "schedule": 10, "options": {"expires": 10}},
    "queue-fits": {"task": "scheduling.tasks.queue_fits", "schedule": 900, "options": {"expires": 900}},
    "queue-cycles": {"task": "scheduling.tasks.queue_cycles", "schedule": 600, "options": {"expires": 600}},
    "store-sums": {"task": "analytics.tasks.store_all_sums", "schedule": 600, "options": {"expires": 600}},
    "update-classes": {"task": "classes.tasks.update_classes", "schedule": 60, "options": {"expires": 60}},
    "queue-bridges": {
        "task": "integrations.sync.tasks.queue_bridges",
        "schedule": 10,
        "options": {"expires": 10},
    },
    "back-up": {"task": "core.tasks.back_up", "schedule": 600, "options": {"expires": 600}},
    "tidy": {"task": "srsweb.tasks.tidy", "schedule": 3600, "options": {"expires": 3600}},
}

# Job functions are listed by import path, so that a lower layer can start a higher layer's job and the web
# process does not have to import them.
# A kind may also name a function that is called `afterwards` with the learner.
_REWRITES_HISTORY_OR_WEIGHTS = {"lane": "collection", "afterwards": "analytics.tasks.store_sums"}
JOB_KINDS: dict[str, dict[str, Any]] = {
    # An import that stops discards its upload.
    "import": {
        "run": "collection.importing.jobs.import_file",
        **_REWRITES_HISTORY_OR_WEIGHTS,
        "can_retry": False,
        "is_shown_on_today": True,
    },
    "preview_import": {
        "run": "collection.importing.preview.preview_import",
        "lane": "preview",
        "can_retry": False,
    },
    "undo_import": {"run": "collection.importing.jobs.undo_import", **_REWRITES_HISTORY_OR_WEIGHTS},
    "change_note_type": {
        "run": "collection.editing.note_type_job.change_note_type_job",
        "lane": "collection",
    },
    "act_on_cards": {"run": "collection.editing.actions.act_on_cards_job", "lane": "collection"},
    "undo_change": {"run": "collection.editing.actions.undo_change_job", "lane": "collection"},
    "check_media": {"run": "collection.editing.media_check.check_media_job", "lane": "collection"},
    "remove_media": {"run": "collection.editing.media_check.remove_media_job", "lane": "collection"},
    "export": {"run": "collection.exporting.exports.export_job", "lane": "collection"},
    "optimize": {"run": "scheduling.fitting.job.optimize", **_REWRITES_HISTORY_OR_WEIGHTS, "queue": "heavy"},
    "replay": {"run": "scheduling.fitting.job.replay", **_REWRITES_HISTORY_OR_WEIGHTS},
    "rebuild_context": {
        "run": "scheduling.card_state.context_rebuilding.rebuild_context_job",
        **_REWRITES_HISTORY_OR_WEIGHTS,
    },
    "reschedule": {"run": "scheduling.jobs.reschedule", "lane": "collection"},
    # A plan that has moved only some of its cards would not hold.
    "replan": {"run": "scheduling.jobs.replan", "lane": "collection", "can_cancel": False},
    # An admin or manager starts these two, so the learner cannot cancel them.
    "apply_retention": {"run": "scheduling.jobs.apply_retention", "lane": "collection", "can_cancel": False},
    "revert_retention": {
        "run": "scheduling.jobs.revert_retention",
        "lane": "collection",
        "can_cancel": False,
    },
    "forecast": {"run": "scheduling.forecasts.job.forecast_job", "lane": "forecast"},
    "downscale": {"run": "scheduling.reading_decks.cycles.downscale", "lane": "downscale"},
    "compare": {"run": "analytics.comparison.jobs.compare_models", "lane": "comparison", "queue": "heavy"},
    "redate": {
        "run": "scheduling.card_state.redating.redate_imported_history",
        **_REWRITES_HISTORY_OR_WEIGHTS,
    },
    "delete_account": {"run": "collection.account_deletion.erase_account", "lane": "collection"},
    # A teacher's job brings one deck to a whole class, and a pupil's job brings all their decks to them.
    "deliver_to_class": {
        "run": "classes.delivery.jobs.deliver_to_class",
        "lane": "delivery",
        "can_cancel": False,
    },
    "update_class_decks": {
        "run": "classes.delivery.jobs.update_class_decks",
        "lane": "collection",
        "can_cancel": False,
    },
    "set_passwords": {
        "run": "classes.people.accounts.set_passwords",
        "lane": "accounts",
        "can_cancel": False,
    },
    "sync": {
        "run": "integrations.sync.bridge.running.bridge_job",
        "lane": "sync",
        "can_cancel": False,
        "is_shown_on_today": True,
    },
}
# This function is called with each user who was added to a group.
AFTER_JOINING_GROUP = "classes.delivery.waiting.queue_update"
# This function is called with the writer and each review that is about to be undone. It may refuse that.
BEFORE_UNDOING_REVIEW = "integrations.sync.bridge.sending_reviews.withdraw_review"
# This function returns the names of a learner's media files that their classes still need.
MEDIA_OF_CLASSES = "classes.delivery.media.names_of_shared_files"
# Erasing an account deletes its rows in these tables of higher layers a few at a time.
OTHER_LARGE_TABLES = ["sync.Step", "sync.Entry", "sync.LogBlock", "sync.Link", "sync.MediaEntry"]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}[{process}]: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": log_level("SRSWEB_LOG_LEVEL")},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "axes": {"level": "WARNING"},  # At a lower level, django-axes would log every login.
        "waitress.queue": {"level": "ERROR"},
        # At a lower level, these loggers would report every run of `sweep_jobs`.
        **{f"celery.{name}": {"level": "WARNING"} for name in ("app.trace", "beat", "worker.strategy")},
    },
}

"""The catalogue of all models that the benchmark can score, by name."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec

from analytics.evaluation.content.models import Content, ShuffledContent
from analytics.evaluation.neural.models import Gru, Gru503, GruP, GruPShort, Lstm, Rwkv, RwkvP
from core.basics.errors import UserError
from scheduling.memory.model import Model
from scheduling.memory.models.act_r import ActR
from scheduling.memory.models.anki_sm2 import AnkiSm2
from scheduling.memory.models.avg import Avg
from scheduling.memory.models.dash import Dash
from scheduling.memory.models.dash_act_r import DashActR
from scheduling.memory.models.dash_mcm import DashMcm
from scheduling.memory.models.ebisu import Ebisu
from scheduling.memory.models.fsrs5 import Fsrs5
from scheduling.memory.models.fsrs6 import Fsrs6, Fsrs6Default, Fsrs6Even
from scheduling.memory.models.fsrs7 import Fsrs7
from scheduling.memory.models.fsrs45 import Fsrs45
from scheduling.memory.models.fsrs_v3 import FsrsV3
from scheduling.memory.models.fsrs_v4 import FsrsV4
from scheduling.memory.models.hlr import Hlr
from scheduling.memory.models.implicit import Implicit
from scheduling.memory.models.logistic import Logistic
from scheduling.memory.models.moving_avg import MovingAvg
from scheduling.memory.models.sbd import Sbd
from scheduling.memory.models.scheduling import Context, ContextLive
from scheduling.memory.models.sm2 import Sm2

_KINDS: tuple[type[Model], ...] = (
    *(Avg, MovingAvg, Sm2, AnkiSm2, Hlr, Ebisu, Dash, DashMcm, DashActR, ActR, Logistic, Sbd, Implicit),
    *(FsrsV3, FsrsV4, Fsrs45, Fsrs5, Fsrs6Default, Fsrs6Even, Fsrs6, Fsrs7),
    *(Gru, GruP, GruPShort, Gru503, Lstm, Rwkv, RwkvP),
    *(Context, ContextLive, Content, ShuffledContent),
)
MODELS = {kind.name: kind for kind in _KINDS}
_MODULES_OF_EXTRAS = {"neural": ("jax", "optax"), "content": ("sentence_transformers",)}


def installed_models() -> dict[str, type[Model]]:
    return {name: kind for name, kind in MODELS.items() if not _missing_extra(kind)}


def require_installed(name: str) -> None:
    if extra := _missing_extra(MODELS[name]):
        raise UserError(f"{name} needs the `{extra}` extra: pip install '.[{extra}]' in a checkout.")


def _missing_extra(kind: type[Model]) -> str | None:
    extra = "neural" if kind.network else "content" if issubclass(kind, Content) else None
    return extra if extra and not all(map(find_spec, _MODULES_OF_EXTRAS[extra])) else None


def chosen_models(names: Iterable[str], own: Mapping[str, type[Model]] = {}) -> dict[str, type[Model]]:
    """Return the models whose names a user typed, followed by the user's `own`.

    The name `all` stands for every installed model, and `content` brings its control. Raise `UserError` for
    an unknown or uninstalled model, or if there is no model.
    """
    chosen: dict[str, type[Model]] = {}
    for name in filter(None, (name.strip().lower() for name in names)):
        if name == "all":
            chosen |= installed_models()
        elif name in MODELS:
            require_installed(name)
            chosen[name] = MODELS[name]
        elif name not in own:
            raise UserError(f"There is no model “{name}”. Choose from: {', '.join([*MODELS, *own])}.")
    if Content.name in chosen:
        chosen[ShuffledContent.name] = ShuffledContent
    if not chosen and not own:
        raise UserError("Name at least one model, or `all`.")
    return chosen | dict(own)


def asks_for_text(names: Iterable[str], own: Mapping[str, type[Model]]) -> bool:
    """Return whether the user has named a model that reads the notes. `all` names no model."""
    named = [MODELS.get(name.strip().lower(), Model) for name in names]
    return any(kind.needs_text for kind in (*named, *own.values()))

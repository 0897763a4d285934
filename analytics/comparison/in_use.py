from core.models import Preset, User
from core.vocabulary import SchedulerName
from scheduling.card_state.memory_columns import model_in_use
from scheduling.memory.models.fsrs6 import Fsrs6, Fsrs6Default


def benchmark_name_in_use(user: User) -> str:
    """Return the name that the learner's scheduling model has in a comparison."""
    if (name := model_in_use(user)) != SchedulerName.FSRS_6:
        return str(name)
    with_imported_weights = Preset.objects.owned_by(user).exclude(imported_parameters=None)
    return Fsrs6.name if user.active_parameters or with_imported_weights.exists() else Fsrs6Default.name

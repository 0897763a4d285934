from scheduling.memory.fitting import Weight
from scheduling.memory.models.dash import Dash


class DashMcm(Dash):
    name, title = "dash-mcm", "DASH[MCM]"
    idea = "Like DASH, but older reviews count less."
    weights = tuple(map(Weight, (0.2783, 0.8131, 0.4252, 1.0056, -0.1527, 0.6455, 0.1409, 0.669, 0.843)))
    fading_days = (0.2434, 1.9739, 16.0090, 129.8426)

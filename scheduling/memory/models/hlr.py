from scheduling.memory.fitting import Weight
from scheduling.memory.history import History
from scheduling.memory.maths import Number
from scheduling.memory.model import Model


class Hlr(Model):
    name, title = "hlr", "HLR"
    idea = "Duolingo’s model. It counts how often a card was remembered and forgotten."
    weights = (Weight(2.5819), Weight(-0.8674), Weight(2.7245))

    def formula(self, history: History) -> Number:
        w, passes, lapses = (
            self.w,
            history.count_before(history.recalled),
            history.count_before(~history.recalled),
        )
        half_life = 2 ** (w[0] * passes**0.5 + w[1] * lapses**0.5 + w[2])
        return 2 ** (-history.elapsed_days / half_life)

"""Reference implementations of the neural networks in plain NumPy, used to check the compiled versions.

They process one review at a time.
"""

import numpy as np
from scipy.special import expit, softmax


def silu(x):
    return x * expit(x)


def relu(x):
    return np.maximum(x, 0)


class Plain:
    def __init__(self, weights):
        self.p, self.extras = weights.parameters, weights.extras

    def lin(self, name, x):
        return x @ self.p[f"{name}.matrix"].astype(float) + self.p.get(f"{name}.bias", 0)

    def norm(self, name, x, groups=1):
        x = x.reshape(groups, -1)
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x.ravel() * self.p[f"{name}.gain"] + self.p.get(f"{name}.bias", 0)


class PlainRecurrent(Plain):
    """Reference implementations of the GRU and LSTM models.

    A method named after a model takes a card's answers, as (elapsed days, grade, answer time), and returns
    the predicted recall `days` days after the last answer.
    """

    def gru_cell(self, inputs):
        h = np.zeros(len(self.p["gru.state.matrix"]))
        for x in inputs:
            (r, z, n), (own_r, own_z, own_n) = (
                np.split(self.lin(f"gru.{name}", each), 3) for name, each in (("input", x), ("state", h))
            )
            r, z = expit(r + own_r), expit(z + own_z)
            h = (1 - z) * np.tanh(n + r * own_n) + z * h
        return h

    def lstm_block(self, name, inputs):
        h = c = np.zeros(20)
        for x in inputs:
            gates = self.lin(f"{name}.input", self.norm(f"{name}.norm", x)) + self.lin(f"{name}.state", h)
            i, f, g, o = np.split(gates, 4)
            c = expit(f) * c + expit(i) * np.tanh(g)
            h = expit(o) * np.tanh(c)
            yield x + h

    def dense(self, name, x):
        return silu(self.lin(f"{name}.linear", self.norm(f"{name}.norm", x)))

    def inputs(self, answers):
        means, spreads = self.extras["scales"]
        for days, grade, took in answers:
            delay, time = (np.log([days + 1e-5, np.clip(took, 100, 60_000)]) - means) / spreads
            yield np.array([delay, *np.eye(4)[grade - 1], time])

    def mixture(self, x, days):
        share, stability, decay = (self.lin(name, x) for name in ("share", "stability", "decay"))
        return (1 - 1e-7) * softmax(share) @ (1 + days / (np.exp(stability) + 1e-7)) ** -np.exp(decay)

    def gru(self, answers, days):
        [stability] = np.exp(self.lin("stability", self.gru_cell(np.array(answers)[:, :2])))
        return (1 + 19 / 81 * days / stability) ** -0.5

    def gru_p(self, answers, days):
        delays, grades, _ = zip(*answers, strict=True)
        return expit(self.lin("recall", self.gru_cell(np.transpose([[*delays[1:], days], grades]))))[0]

    gru_p_short = gru_p

    def gru_503(self, answers, days):
        h = self.gru_cell(self.norm("gru.norm", silu(self.lin("in", x[:5]))) for x in self.inputs(answers))
        return self.mixture(self.norm("last", self.dense("out", h)), days)

    def lstm(self, answers, days):
        inputs = (self.dense("second", silu(self.lin("in", x))) for x in self.inputs(answers))
        *_, x = self.lstm_block("upper", self.lstm_block("lower", inputs))
        return self.mixture(self.dense("out", x + self.dense("outer", self.dense("inner", x))), days)


class PlainRwkv(Plain):
    def __init__(self, weights, size):
        super().__init__(weights)
        self.size, self.states = size, {}

    def review(self, features, entities, next_seconds):
        """Process one review and return two predictions of recall.

        The first is for the card's next review, `next_seconds` later. The second is for this review, and is
        made without its result.
        """
        query = features.copy()
        query[8:14], query[23] = 0, 1
        x = self.body(query, entities, dict(self.states))
        now = 1 - softmax(self.lin("grades", relu(self.lin("grades.in", x))))[0]
        return self.curve(self.body(features, entities, self.states), max(next_seconds, 1)), now

    def curve(self, x, seconds):
        grid = np.exp(18.5 * np.arange(self.size.curves) / (self.size.curves - 1)) - 1
        wide = self.lin("shares.wide", self.norm("shares.norm", relu(self.lin("shares.in", x))))
        raw = 1e-5 + (1 - 2e-5) * softmax(self.lin("shares", wide)) @ 0.9 ** (
            seconds / (0.1 + grid * np.exp(3.5))
        )
        corrections = self.lin("corrections", relu(self.lin("corrections.in", x)))
        return expit(np.log(raw / (1 - raw)) + np.interp(seconds, 0.5 + grid * np.exp(2.5), corrections))

    def body(self, features, entities, states):
        x = silu(self.lin("narrow", self.norm("in.norm", silu(self.lin("in", features)))))
        for entity, layers, _ in self.size.stacks:
            values = []
            for layer in (f"{entity}.{number}" for number in range(layers)):
                state = states[layer, entities[entity]] = dict(states.get((layer, entities[entity]), {}))
                x = x + self.time_mixing(f"{layer}.time", x, state, values)
                blend = self.blender(f"{layer}.channel", x, state)
                x = x + self.lin(
                    f"{layer}.channel.out", relu(self.lin(f"{layer}.channel.in", blend(""))) ** 2
                )
        return self.norm("out.norm", x)

    def blender(self, part, x, state):
        x = self.norm(f"{part}.norm", x)
        previous, state[part] = state.get(part, x), x
        return lambda name: x + self.p[f"{part}{name}.blend"] * (previous - x)

    def time_mixing(self, part, x, state, values):
        blend, heads = self.blender(part, x, state), self.size.heads

        def low_rank(name, between=lambda y: y, blended=None):
            return self.lin(part + name, between(self.lin(f"{part}{name}.in", blend(blended or name))))

        def rescaled(name, y):
            y, scale = y.reshape(heads, -1), expit(self.lin(f"{part}{name}.scale", blend(f"{name}.scale")))
            return y / np.linalg.norm(y, axis=1, keepdims=True) * scale[:, None]

        r, k, v = (self.lin(part + name, blend(name)) for name in (".r", ".k", ".v"))
        values.append(v)
        if len(values) > 1:
            v = v + expit(low_rank(".v.gate", blended=".v")) * (values[0] - v)
        decay = np.exp(-np.exp(-0.5) * expit(low_rank(".decay", np.tanh)))
        r, a, decay, u = (
            y.reshape(heads, -1) for y in (r, expit(low_rank(".a")), decay, self.p[f"{part}.bonus"])
        )
        k, v = rescaled(".k", k), rescaled(".v", v)
        before = state.get("matrices", np.zeros((heads, k.shape[1], k.shape[1])))
        state["matrices"] = [
            m @ np.diag(decay[h]) - np.outer(m @ k[h], a[h] * k[h]) + np.outer(v[h], a[h] * k[h])
            for h, m in enumerate(before)
        ]
        read = self.norm(f"{part}.read", np.array([m @ r[h] for h, m in enumerate(state["matrices"])]), heads)
        bonus = np.array([r[h] @ (u[h] * a[h] * k[h]) * v[h] for h in range(heads)]).ravel()
        return self.lin(f"{part}.out", low_rank(".g", expit) * (read + bonus))

from typing import NamedTuple


class Size(NamedTuple):
    width: int
    heads: int
    hidden: int  # Of the input block and the output heads.
    rank: int  # Of the low-rank maps. The gate towards a stack's first values has half of it.
    curves: int
    stacks: tuple[tuple[str, int, int], ...]  # The entity, its layers, and the inner width of channel mixing.
    batch: int  # Reviews in a training step,
    sample: int  # and the most of them from one learner.
    rate: float
    dropout: float


# Stored weights name their size, so a shape must never change: add another.
SIZES = {
    "small": Size(
        width=16,
        heads=2,
        hidden=48,
        rank=4,
        curves=32,
        stacks=(("card", 1, 32), ("deck", 1, 32), ("note", 1, 32), ("preset", 1, 32), ("user", 1, 32)),
        batch=2048,
        sample=1024,
        rate=6e-3,
        dropout=0,
    ),
    "published": Size(
        width=128,
        heads=4,
        hidden=512,
        rank=16,
        curves=128,
        stacks=(("card", 3, 192), ("deck", 4, 256), ("note", 2, 192), ("preset", 3, 256), ("user", 4, 256)),
        batch=65_536,
        sample=65_536,
        rate=7e-4,
        dropout=0.02,
    ),
}

from typing import NamedTuple


class Size(NamedTuple):
    width: int
    heads: int
    hidden: int  # This is the hidden width of the input block and of the output heads.
    rank: int  # This is the rank of the low-rank projections. The value-residual gate uses half of this rank.
    curves: int
    # Each stack is given as its entity, its number of layers and the inner width of its channel mixing.
    stacks: tuple[tuple[str, int, int], ...]
    batch: int  # A training step uses this many reviews.
    sample: int  # At most this many reviews in a step come from one learner.
    rate: float
    dropout: float


# Weight files refer to a size by its name, so never change the dimensions of a size. Add a new size instead.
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

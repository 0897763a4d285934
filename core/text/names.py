"""Makes names that can be told apart."""

from collections.abc import Iterable, Sequence
from itertools import chain, count

from core.text.plain import fold


def unused_name(name: str, taken: Iterable[str]) -> str:
    """Return the name, with a number added if it is taken, as in "Basic (2)". Case is ignored."""
    folded = set(map(fold, taken))
    candidates = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(each for each in candidates if fold(each) not in folded)


def distinct_names(names: Sequence[str]) -> list[str]:
    """Return the names for a list, with a number added to each one that repeats an earlier name."""
    taken, last_number, result = set(map(fold, names)), dict[str, int](), []
    for name in names:
        if (folded := fold(name)) in last_number:
            numbers = count(last_number[folded] + 1)
            last_number[folded] = next(number for number in numbers if f"{folded} ({number})" not in taken)
            result.append(f"{name} ({last_number[folded]})")
        else:
            last_number[folded] = 1
            result.append(name)
    return result

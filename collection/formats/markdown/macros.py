"""Adds the macros of a `macros.tex` to the formulas that use them, because each card stands alone."""

import re

_COMMAND = re.compile(r"\\[A-Za-z]+")
_LATEX_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|DeclareMathOperator|def)\*?\{?(\\[A-Za-z]+)")
_MAX_USED, _MAX_LENGTH = 50, 1000


class Macros:
    def __init__(self, text: str = "") -> None:
        r"""Each line is a definition in LaTeX, or a name and its meaning, such as `\R \mathbb{R}`."""
        self._definitions: dict[str, str] = {}
        for line in (line.strip() for line in text.splitlines() if len(line) <= _MAX_LENGTH):
            if found := _LATEX_DEFINITION.match(line):
                self._definitions[found[1]] = line
            elif found := re.fullmatch(r"(\\[A-Za-z]+)\s+(.+)", line):
                count = max(map(int, re.findall(r"#(\d)", found[2])), default=0)
                parameters = "".join(f"#{number + 1}" for number in range(count))
                self._definitions[found[1]] = rf"\def{found[1]}{parameters}{{{found[2]}}}"

    def added_to(self, formula: str) -> str:
        used: dict[str, str] = {}
        waiting = _COMMAND.findall(formula) if self._definitions else []
        while waiting and len(used) < _MAX_USED:
            if (name := waiting.pop()) in self._definitions and name not in used:
                used[name] = self._definitions[name]
                waiting += _COMMAND.findall(used[name])
        return "".join(used.values()) + formula

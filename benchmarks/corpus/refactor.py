"""Changes a crate's source, and leaves what it does as it was."""

import re
from pathlib import Path

from tools import MeasurementError, run

SUFFIX = "_renamed"
# A comment, a literal or a word. Only the last group is code.
TOKEN = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|b?r(\#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'|(\w+)"""
)
PRIVATE = re.compile(
    r"^ *(?:pub\(\w+\) )?(?:(?:const )?fn (\w+)|(?:struct|enum) (\w+)|([a-z_0-9]+): .*,$)",
    re.MULTILINE,
)
PUBLIC = re.compile(r"\bpub (?:(?:const|unsafe|fn|struct|enum|mod|type|trait) )*(\w+)")
EQUALITY = re.compile(r"\bif ([\w.]+) == ([\w.]+) \{")
FUNCTION = r"^(?:(?://.*|#\[.*)\n)*(?:pub\S* )?(?:const )?fn .*\n(?:[ )}w{].+\n|\{?\n)*?\}\n"
NEIGHBOURS = re.compile(f"(?<=\n\n)({FUNCTION})\n({FUNCTION})", re.MULTILINE)


def refactor(crate: Path, flags: list[str]) -> int:
    """Renames what is private, inverts conditions, swaps functions and reformats. Counts the names."""
    texts = {file: file.read_text() for file in crate.glob("src/**/*.rs")}
    whole = "\n".join(texts.values())
    names = {name for found in PRIVATE.findall(whole) for name in found if name}
    names -= {*PUBLIC.findall(whole), "main", "_"}
    # The fields of a variant are public, and so are the methods of a trait.
    for block in re.findall(r"^pub (?:enum|trait) .*?^\}", whole, re.MULTILINE | re.DOTALL):
        names -= set(re.findall(r"\w+", block))

    def renamed(token: re.Match[str]) -> str:
        if token[2] not in names:
            return token[0]
        return token[2] + (SUFFIX if token[2].islower() else "Renamed")

    while True:
        for file, text in texts.items():
            changed = EQUALITY.sub(r"if !(\1 != \2) {", NEIGHBOURS.sub(r"\2\n\1", text))
            file.write_text(TOKEN.sub(renamed, changed))
        command = ["cargo", "check", "--lib", "--message-format=short", *flags]
        done = run(command, crate, check=False)
        if not done.returncode:
            break
        # A name that the standard library or a format string has too must stay.
        errors = "\n".join(line for line in done.stderr.splitlines() if "error" in line)
        quoted = re.findall(r"\w+", " ".join(re.findall("`(.*?)`", errors)))
        blamed = names & {re.sub(f"{SUFFIX}$|Renamed$", "", word) for word in quoted}
        if not blamed:
            raise MeasurementError(f"the refactored crate does not compile:\n{errors[:1500]}")
        names -= blamed
    edition = re.search(r'^edition = "(\d+)"', (crate / "Cargo.toml").read_text(), re.MULTILINE)
    layout = [f"--edition={edition[1] if edition else 2015}", "--config=max_width=60,tab_spaces=2"]
    run(["rustfmt", *layout, "src/lib.rs"], crate, check=False)
    return len(names)

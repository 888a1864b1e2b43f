"""Which file a block belongs in, and how it joins what is there."""

import re

SUFFIXES = {
    "python": "py", "lua": "lua", "toml": "toml", "json": "json", "rules": "rules",
    "play": "play", "c": "cu", "wgsl": "wgsl", "yaml": "yml",
}  # fmt: skip


def named_file(block):
    """By a comment on its first line, or else by the paragraph above it. Or None."""
    name = rf"[\w~./-]+\.{SUFFIXES[block.language]}"
    if first := re.match(rf"(?:#|--|//) ({name})\b", block.text):
        return first[1]
    above = re.findall(rf"`({name})`", block.lead) if block.lead.endswith(":") else []
    return above[-1] if above else None


def add(file, text):
    """At the end. In Lua, above the last `return`, and in place of a function of the same name."""
    file.parent.mkdir(parents=True, exist_ok=True)
    before = file.read_text("utf-8") if file.exists() else ""
    returned = ""
    if file.suffix == ".lua":
        for name in re.findall(r"^function ([\w.]+\()", text, re.M):
            namesake = rf"^function {re.escape(name)}([^\n]* end\n|.*?^end\n)"
            before = re.sub(namesake, "", before, flags=re.M | re.S)
        before, *last = re.split(r"^(?=return )", before, flags=re.M)
        returned = "".join(last)
    file.write_text(before + "\n" * bool(before) + text + returned, "utf-8")


def lay_out(folder, blocks):
    """Adds each block that names a file to that file."""
    for block in blocks:
        if block.language in SUFFIXES and (name := named_file(block)):
            add(folder / name, block.text)

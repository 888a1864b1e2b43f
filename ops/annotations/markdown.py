"""What the generated pages share."""

import re
from collections.abc import Iterable, Mapping

COMMAND = "python -m tickwork.ops.annotations.reference"


def page(title: str, source: str, opening: str, sections: Mapping[str, str]) -> str:
    contents = " · ".join(f"[{heading}](#{anchor(heading)})" for heading in sections)
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    return (
        f"<!-- Made from {source} by `{COMMAND}`. -->\n\n# {title}\n\n{opening}\n{contents}\n{body}"
    )


def anchor(heading: str) -> str:
    return re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-"))


def table(left: str, right: str, rows: Iterable[tuple[str, str]]) -> str:
    lines = [(left, right), ("---", "---"), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in lines)


def see(*guides: str) -> str:
    """Each is a page of the manual, perhaps with an anchor."""
    links = ", ".join(f"[{guide.partition('#')[0]}]({guide})" for guide in guides if guide)
    return links and f"See {links}."

"""What `tickwork check` says of one rules file."""

from tickwork.content.assets import RULES_SUFFIX
from tickwork.content.files import Content
from tickwork.content.mods import OWN_FOLDER
from tickwork.content.rules.loading import RulesError, compile_rules, read_sources
from tickwork.content.walking import pass_over, suffix_of
from tickwork.messages.errors import ContentError
from tickwork.messages.wording import counted


def describe_rules(content: Content, path: str, alone: bool) -> str | None:
    """It is compiled with the rest of its `rules` folder. `alone` is for a file that was named."""
    *folders, _ = path.split("/")
    names = [folder.lower() for folder in folders]
    if not alone and names[:1] != ["rules"]:
        if names[:1] == [OWN_FOLDER]:
            return None
        raise ContentError(f"{content.place(path)}: it is not loaded. Move it into rules/.")
    paths = {path}
    if "rules" in names and content.origin:
        depth = len(names) - names[::-1].index("rules") if alone else 1
        top = "/".join(folders[:depth])
        inside = content.origin.files_in(top, pass_over)
        paths |= {f"{top}/{each}" for each in inside if suffix_of(each) == RULES_SUFFIX}
    try:
        catalog = compile_rules(read_sources(content, paths), content.place)
    except RulesError as error:
        if path in error.by_file:
            raise RulesError({path: error.by_file[path]}) from None
        if alone:
            raise
        return "rules, checked as far as the mistakes in other files allow"
    count = sum(each.site.path == path and "." not in each.name for each in catalog.definitions)
    return f"rules, {counted(count, 'definition')}"

"""What the hero has been told of the match: the log, and when things last happened."""

from design import ARCANE, BLOOD, FAINT, GOLD, INK, STEEL, VENOM

import tickwork as tw

LINES_KEPT = 6


class Story(tw.State):
    next_entry: int = 0
    lines: list[tuple[str, str]] = []  # each with its colour
    # By id, the tick on which each actor was last hurt, or each card was last moved.
    stirred: dict[int, int] = {}
    turn_tick: int = 0
    sprung: tw.Entity | None = None
    end_tick: int = 0

    def stirred_at(self, actor: tw.Entity | None) -> int:
        return self.stirred.get(actor.id, 0) if actor else 0


def follow(world: tw.World, rules: tw.Rules, story: Story, hero: tw.Entity) -> None:
    if story.next_entry == rules.next_entry:
        return
    view = rules.seen_by(hero)
    entries = view.journal(story.next_entry)
    story.next_entry = rules.next_entry
    fallen = {each.subject: each.name for each in entries if each.kind == "Destroyed"}

    def name(actor: tw.Entity | None) -> str:
        kind = fallen.get(actor) or (view.archetype(actor) if actor else "")
        return view.about(kind).title if kind else "Someone"

    for entry in entries:
        if entry.prevented:
            continue
        if line := _line(view, entry, name(entry.subject)):
            story.lines = [*story.lines, line][-LINES_KEPT:]
        if entry.kind in ("Damage", "Moved", "Sprung") and entry.subject:
            story.stirred[entry.subject.id] = world.tick
        if entry.kind == "Sprung":
            story.sprung = entry.subject
        elif entry.kind == "TurnBegan":
            story.turn_tick = world.tick
            world.play("turn", pitch=1 if entry.subject == hero else 0.67)


def _line(view: tw.Rules, entry: tw.rules.Entry, who: str) -> tuple[str, str] | None:
    match entry.kind:
        case "TurnBegan":
            return f"{who}'s turn", GOLD
        case "Activate" if entry.has("Play") or entry.has("Relic"):
            return f"{who} plays {view.about(entry.name).title}", INK
        case "Moved" if entry.name == "Traps" and entry.source:
            return f"{view.archetype(entry.source)} sets a trap", INK
        case "Damage" if entry.amount:
            return f"{who} takes {entry.amount}{' poison' * entry.has('Poison')}", BLOOD
        case "Blocked":
            return f"{who} blocks {entry.amount}", STEEL
        case "Heal" if entry.amount:
            return f"{who} heals {entry.amount}", VENOM
        case "Applied" if entry.tags and not entry.has("Trap"):
            return f"{who}: {view.about(entry.name).title}", FAINT
        case "Sprung" if entry.subject:
            return f"{view.abilities(entry.subject)[0].title} is sprung!", ARCANE
        case "Destroyed" if entry.has("Body"):
            return f"{who} falls", FAINT
        case "Won":
            return f"{who} wins", GOLD
    return None

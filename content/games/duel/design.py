"""The picture's colours and places, and how each tag looks and sounds."""

from collections.abc import Sequence

import tickwork as tw

WIDTH, HEIGHT = 960, 540
INK, FAINT, GOLD, NIGHT = "#fff4dc", "#a79fc4", "#ffc857", "#120f20"
BLOOD, STEEL, ENERGY, VENOM, ARCANE = "#ff6b6b", "#7cc4ff", "#ffb938", "#a5e35b", "#d9a3f7"
SHADE = "#0d0a1890"
THEME = tw.Theme(
    accent=GOLD,
    background="#1b1631f4",
    item="#2e2749",
    shade="transparent",
    move_sound="move",
    accept_sound="move",
    refuse_sound="refuse",
)

# A card takes the colour and the sign of the first of these tags that it has.
TINTS = {
    "Trap": "#5d6690",
    "Summon": "#2f8f8a",
    "Fire": "#d2622a",
    "Poison": "#4f9440",
    "Healing": "#c4507c",
    "Hex": "#7d4fbd",
    "Defence": "#3773c4",
    "Attack": "#b53c48",
    "Relic": "#a87b2c",
    "Insight": "#4a5fd0",
    "Boon": "#b8922a",
}
SIGNS = {tag: f"signs/{tag.lower()}" for tag in TINTS}
FIGURES = {name: name.lower() for name in ("Knight", "Witch", "Squire", "Imp", "Drake")}
# By title, the cards that have a picture of their own.
PICTURES = FIGURES | {
    title: f"signs/{title.lower().replace(' ', '_')}"
    for title in (
        *("Aegis", "Bash", "Bulwark", "Cauldron", "Cleave", "Counterspell", "Drain", "Elixir"),
        *("Fester", "Flurry", "Miasma", "Shield Slam", "War Banner"),
    )
}


def _amount(screen: tw.Screen, playing: tw.kit.Playing) -> None:
    """Larger than the kit's own numbers. Several blows at once fan out."""
    if playing.perch:
        rise, entry = eased(playing.share), playing.entry
        x, y = playing.perch.x + (entry.number % 5 - 2) * 22 * rise, playing.perch.y - 70 * rise
        for offset, color in ((2, NIGHT), (0, VENOM if entry.has("Poison") else INK)):
            at, ink = (x + offset, y + offset), faded(color, 3 * (1 - playing.share))
            screen.text(f"-{entry.amount}", at, min(32 + float(entry.amount), 56), ink, "center")


Cue = tw.kit.Cue
CUES = [
    Cue(kind="Damage", draw=_amount, seconds=1.1),
    Cue("Blow", kind="Damage", burst=BLOOD, size=64, sound="hit", seconds=0.5),
    Cue("Poison", kind="Damage", burst=VENOM, size=48, sound="poison"),
    Cue(kind="Heal", numbers=VENOM, ring=VENOM, size=70, sound="heal", seconds=1.1),
    Cue(kind="Blocked", text="Blocked", numbers=STEEL, ring=STEEL, size=60, sound="clang"),
    Cue("Play", kind="Activate", sound="card"),
    Cue(kind="Moved", name="Traps", at="source", ring=FAINT, size=70, sound="card"),
    Cue("Fire", kind="Commit", at="source", burst=ENERGY, ring=ENERGY, size=96, sound="fire"),
    Cue("Defence", kind="Commit", ring=STEEL, size=84, sound="guard"),
    Cue("Boon", kind="Commit", ring=GOLD, burst=GOLD, size=76, sound="boon"),
    Cue("Relic", kind="Commit", ring=GOLD, size=64, sound="boon", gain=0.5),
    Cue("Insight", kind="Commit", ring=ARCANE, size=64, sound="heal"),
    Cue("Poison", kind="Applied", ring=VENOM, size=60, sound="poison"),
    Cue("Hex", kind="Applied", ring=ARCANE, size=70, sound="hex"),
    Cue(kind="Created", having="Minion", burst=ARCANE, ring=ARCANE, size=50, sound="summon"),
    Cue("Body", kind="Destroyed", burst=INK, size=56, sound="fall"),
    Cue("Play", kind="Stopped", text="Countered!", numbers=ARCANE, seconds=1.4),
    Cue(kind="Sprung", sound="snap"),
    Cue(kind="Reshuffled", text="Fury", numbers=ENERGY, sound="shuffle", seconds=1.2),
]


def kind_of(tags: Sequence[str]) -> str:
    return next((tag for tag in TINTS if tag in tags), "")


def eased(share: float) -> float:
    return 1 - (1 - min(max(share, 0), 1)) ** 3


def faded(color: str, share: float) -> str:
    return f"{color[:7]}{round(255 * min(max(share, 0), 1)):02x}"

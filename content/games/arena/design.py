"""The picture's colours, and how each thing and each event looks and sounds."""

import tickwork as tw

WIDTH, HEIGHT, SCALE = 960, 540, 2
INK, FAINT, GOLD, NIGHT, SHADE = "#fff4dc", "#a79fc4", "#ffd166", "#0d0b1a", "#0d0b1aa0"
FIRE, ICE, DRAIN, LIFE = "#ff8a3c", "#9cf0f5", "#d9a3f7", "#a5e35b"
NAMES = ("Azure", "Crimson", "Moss", "Violet")
COLORS = ("#5cc4f5", "#ff6470", "#86d95c", "#c98bff")
FLOOR, GROUND, STANDING, FLYING = range(-1, 3)

THEME = tw.Theme(
    accent=GOLD, background="#19162ef0", shade="transparent", move_sound="move", accept_sound="move"
)
SMALL_THEME = tw.Theme(size=15, accent=GOLD, background="#19162ef0")
TINTS = {"Spark": GOLD, "Fire": FIRE, "Ice": ICE, "Drain": DRAIN, "Stride": LIFE, "Mirror": ICE}
SIGNS = {
    **{
        spell: f"signs/{spell.lower()}"
        for spell in ("Bolt", "Firebomb", "Frost", "Siphon", "Mirror", "Dash")
    },
    "Burning": "signs/firebomb",
    "Stunned": "signs/frost",
    "Mirrored": "signs/mirror",
    "Fury": "star",
    "Farsight": "owl",
}


def trail(color: str, size: float, rate: float = 90) -> tw.Emitter:
    return tw.Emitter(
        rate=rate,
        life=0.3,
        speed=22,
        size=size,
        size_to=2,
        color=color,
        blend="add",
        layer=STANDING,
    )


def figure(image: str, *more: tw.Component, layer: int = STANDING) -> tw.Prefab:
    return tw.Prefab(tw.Sprite(image, SCALE, layer=layer), *more)


FLAMES = tw.Emitter(
    rate=170, life=0.7, life_variation=0.4, speed=20, width=72, height=66, gravity_y=-70,
    size=26, size_to=4, color="#ffa030c0", color_to="#e0281000", blend="add", layer=STANDING,
)  # fmt: skip
# All of a look is on the actor itself, so that it is hidden with it.
LOOKS = {
    "Mage": figure("mage_0", layer=FLYING),
    "Pillar": figure("pillar"),
    "Gate": figure("gate", layer=FLOOR),
    "Shrine": figure("shrine", layer=GROUND),
    "Ghost": tw.Prefab(tw.Sprite("ghost", SCALE, "#ffffff90", layer=STANDING)),
    "Dart": tw.Prefab(tw.Circle(4, INK, FLYING), trail(GOLD, 18)),
    "Shard": figure("shard", trail("#58b8f0", 28), layer=FLYING),
    "Bomb": figure("bomb", trail(FIRE, 28), layer=FLYING),
    "Blaze": tw.Prefab(tw.Circle(54, "#ff501038", GROUND), FLAMES),
    "Heart": figure("heart", trail("#ff6470", 44, 12)),
    "Star": figure("star", trail(GOLD, 44, 12)),
    "Owl": figure("owl", trail(ICE, 44, 12)),
}


def banner(screen: tw.Screen, words: str, share: float, size: float = 84) -> None:
    size *= 1 + 0.5 * max(1 - 6 * share, 0)
    for offset, color in ((3, NIGHT), (0, GOLD)):
        at = WIDTH / 2 + offset, 190 + offset
        screen.text(words, at, round(size), faded(color, 4 * (1 - share)), "center")


def faded(color: str, share: float) -> str:
    return f"{color[:7]}{round(255 * min(max(share, 0), 1)):02x}"


def announce(kind: str, words: str, sound: str, size: float = 84, seconds: float = 1) -> tw.kit.Cue:
    def draw(screen: tw.Screen, playing: tw.kit.Playing) -> None:
        banner(screen, words or str(playing.entry.amount), playing.share, size)

    return tw.kit.Cue(kind=kind, sound=sound, draw=draw, seconds=seconds)


Cue = tw.kit.Cue
CUES = [
    Cue(kind="Damage", numbers=INK),
    Cue("Spark", kind="Damage", burst=GOLD, size=34, sound="hit", seconds=0.4),
    Cue("Fire", kind="Damage", burst=FIRE, size=24, sound="burn", seconds=0.4),
    Cue("Drain", kind="Damage", ring=DRAIN, size=24, sound="drain", seconds=0.3),
    Cue(kind="Heal", numbers=LIFE),
    Cue(kind="Contact", having="Pillar", burst=FAINT, size=30, sound="tap", seconds=0.3),
    Cue("Spark", kind="Commit", sound="bolt"),
    Cue("Fire", kind="Commit", sound="lob"),
    Cue("Ice", kind="Commit", sound="frost"),
    Cue("Stride", kind="Commit", ring=INK, size=26, sound="dash", seconds=0.35),
    Cue(kind="Created", name="Blaze", burst=FIRE, ring=GOLD, size=70, sound="boom", seconds=0.5),
    Cue(kind="Applied", name="Stunned", burst=ICE, size=44, sound="freeze", seconds=0.5),
    Cue(kind="Applied", name="Mirrored", sound="mirror"),
    Cue(kind="Applied", name="Warded", ring=INK, size=50, sound="arrive"),
    Cue(kind="Reflected", text="Reflected!", numbers=ICE, ring=ICE, size=48, sound="reflect"),
    Cue(kind="Taken", ring=GOLD, burst=GOLD, size=40, sound="gift"),
    Cue(kind="Destroyed", name="Mage", burst=INK, ring=INK, size=80, sound="fall"),
    Cue(kind="Scored", sound="score", seconds=3),
    Cue(kind="Won", sound="win"),
    announce("Counted", "", "count"),
    announce("Began", "Fight!", "begin"),
    announce("Overtime", "Sudden death", "begin", 56, 2),
]

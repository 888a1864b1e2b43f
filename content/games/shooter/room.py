"""Playing online: the way in from the title, and the room before and after a match.

All of it is the viewer's own, and none of it touches the world.
"""

from design import FAINT, GOLD, HEIGHT, INK, MINT, ROSE, THEME, WIDTH

import tickwork as tw

CODE_LENGTH_MAX = 512


def is_shown(screen: tw.Screen) -> bool:
    return screen.net.phase not in ("offline", "playing")


def entries(menu: tw.Menu, name: str) -> str:
    """Returns the player's name, as they have typed it."""
    page = menu.submenu("Online")
    name = page.field("Name", name, length_max=24, placeholder="Pilot")
    page.button("Host", "host", name=name)
    code = page.field("Code", length_max=CODE_LENGTH_MAX, placeholder="Type or paste it")
    page.button("Join", "join", code=code, name=name)
    return name


def draw(screen: tw.Screen) -> None:
    net = screen.net
    if net.phase == "playing":
        link = f"{net.round_trip_ms:.0f} ms, {net.loss:.0%} lost"
        screen.text(link, (WIDTH - 40, HEIGHT - 30), 26, FAINT, "right")
    if not is_shown(screen):
        return
    screen.rect((0, 0), (WIDTH, HEIGHT), "#05060fe8")
    if net.phase in ("lobby", "over"):
        _berths(screen)
        _choices(screen)
    elif net.phase == "failed":
        menu = screen.menu("No contact", cancel="leave", theme=THEME, width=1000)
        menu.label(net.error)
        menu.button("Title", "leave")
    else:
        menu = screen.menu(f"{net.phase.capitalize()}...", cancel="leave", theme=THEME)
        menu.button("Cancel", "leave")


def _berths(screen: tw.Screen) -> None:
    net = screen.net
    heading = "Ready room" if net.phase == "lobby" else net.result or "The flight is over"
    screen.text(heading, (WIDTH / 2, 140), 80, GOLD, "center", width=WIDTH - 200, align="center")
    seated = {member.player: member for member in net.members}
    for player in range(2):
        x, member = WIDTH / 2 + 620 * (player - 0.5), seated.get(player)
        tint = "white" if member and member.present else "#ffffff30"
        screen.image(f"ship_{player}", (x, 320), 8, tint, "center")
        if member is None:
            screen.text("Waiting for a pilot", (x, 440), 40, FAINT, "center")
            continue
        screen.text(member.name + " (you)" * member.you, (x, 440), 40, INK, "center")
        state = "Away" if not member.present else "Ready" if member.ready else "Not ready"
        screen.text(state, (x, 495), 32, MINT if member.ready else ROSE, "center")
    if watching := sum(member.player is None for member in net.members):
        screen.text(f"{watching} watching", (WIDTH / 2, 495), 32, FAINT, "center")
    screen.text(net.code, (WIDTH / 2, 950), 34, INK, "top", width=WIDTH - 200, align="center")


def _choices(screen: tw.Screen) -> None:
    net = screen.net
    menu = screen.menu(name="room", theme=THEME, at=(WIDTH / 2, 740))
    if net.ready:
        menu.button("Not ready", "unready")
    elif net.player is not None and net.phase == "over":
        menu.button("Rematch", "rematch")
    elif net.player is not None:
        menu.button("Ready", "ready")
    menu.button("Copy the code", "copy_code")
    menu.button("Leave", "leave")

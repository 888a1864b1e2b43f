"""The autopilot: a player's controls and orders, from what that player's side sees."""

import hands

import tickwork as tw

THINKS_EVERY = 12
ROUND = ((480, 96), (790, 250), (480, 420), (480, 258), (170, 266))


def play(world: tw.World, rules: tw.Rules, player: int) -> dict[str, object]:
    mage, controls = hands.mage_of(rules, player), world.input[player]
    if mage is None or rules.global_link("winner"):
        return {}
    if (rules.now + 3 * player) % THINKS_EVERY:
        return {name: controls.axis(name) for name in ("move_x", "move_y", "trigger")}
    read, here = tw.kit.Readings(world, player=player), mage[tw.Pos]
    foe, gift = hands.nearest_foe(read, mage), read.view.nearest(mage, having="Gift")
    goal = foe or gift
    x, y = (goal[tw.Pos].x, goal[tw.Pos].y) if goal else ROUND[(rules.now // 200 + player) % 5]
    x, y = x - here.x, y - here.y
    apart = max(tw.math.hypot(x, y), 1)
    if foe and apart < 140:
        x, y = -y, x
    wanted: dict[str, object] = {"move_x": x / apart, "move_y": y / apart, "trigger": bool(foe)}
    if foe:
        rows = read.rows(mage, aim=lambda row: hands.aim(read, row))[1:]
        turn = int(world.random_at("pilot", player, rules.now).random() * 2 * len(rows))
        wanted["orders"] = [read.order(row, row.target) for row in rows[turn:][:1] if row.usable]
    return wanted

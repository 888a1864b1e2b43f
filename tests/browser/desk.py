"""A game that prints what it is given."""

import tickwork as tw

game = tw.Game("<img src=x onerror=alert(1)>", size=(320, 180))
game.pointer()
game.button("click", keys="mouse_left")
game.button("other", keys="mouse_right")
game.button("lock", keys="l")
game.button("write", keys="t")


class Form(tw.State):
    text: str = ""


@game.system
def report(world: tw.World, form: Form):
    player = world.input[0]
    pointer = player.pointer
    for name in ("click", "other"):
        if player.pressed(name):
            print(f"{name} at {pointer.screen_x:.0f},{pointer.screen_y:.0f}")
    if pointer.wheel_y:
        print(f"wheel {pointer.wheel_y:g}")
    if len(player.touches) == 2:
        print("fingers", *(f"{each.screen_x:.0f},{each.screen_y:.0f}" for each in player.touches))
    if player.motion[0] > 0:
        print("moved right")
    if player.pressed("lock"):
        tw.controls.lock_pointer(world)
    if player.pressed("write"):
        tw.controls.start_typing(world)
    form.text += player.typed
    if player.typed_key("backspace"):
        print("struck backspace")
    if player.typed_key("enter"):
        print(f"typed <{form.text}>")
        tw.controls.stop_typing(world)

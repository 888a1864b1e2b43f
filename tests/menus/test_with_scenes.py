import tickwork as tw

game = tw.Game("stacked", scene="title")
title, options = tw.Scene("title"), tw.Scene("options")


class Options(tw.Settings):
    shake: bool = True


@title.draw
def title_menu(screen: tw.Screen) -> None:
    menu = screen.menu("Title")
    menu.button("Quit", "quit")
    menu.button("Options", tw.scenes.Push("options"))
    menu.button("Slowly", tw.scenes.Switch("options", transition=tw.scenes.fade()))


@options.draw
def options_menu(screen: tw.Screen, own: Options) -> None:
    menu = screen.menu("Yours", cancel=tw.scenes.Pop())
    own.volume = menu.slider("Volume", own.volume)
    own.shake = menu.toggle("Shake", own.shake)


def test_a_frozen_scenes_menu_hides_and_keeps_its_focus_and_settings_are_assigned(sit):
    seat = sit(game=game)
    seat.keys("down", "enter")
    seat.tick(2)
    assert "Yours" in seat.texts() and "Title" not in seat.texts()
    seat.wait()
    seat.keys("left", "left", "down", "space", "escape")
    seat.tick(2)
    assert (game.settings.volume, game.settings.shake) == (0.9, False)
    assert [name for name, *_ in seat.calls()] == [tw.scenes.Push.NAME, tw.scenes.Pop.NAME]
    assert seat.focus() == "Options"


def test_a_transition_covers_the_menu(sit):
    seat = sit(game=game)
    seat.keys("end", "enter")
    seat.tick(5)
    last = seat.viewer.shapes[-1]
    assert "Slowly" in seat.texts() and (last.width, last.height) == game.size

import tickwork as tw


def test_a_double_click_is_one_activation_and_a_press_that_slides_off_is_none(sit):
    seat = sit("long")
    place, other = seat.place_of("Rule 1"), seat.place_of("Rule 2")
    for _ in range(2):
        seat.click(place)
        seat.tick()
        seat.wait(0.15)
    seat.wait()
    seat.event("down", "mouse_left", place)
    seat.event("point", place=other)
    seat.event("up", "mouse_left", other)
    seat.tick()
    assert seat.calls() == [("Take", "rule 1", False)]


def test_a_slider_follows_a_drag_beyond_its_ends(sit):
    seat = sit("options")
    seat.event("point", place=seat.place_of("Speed"))
    track = seat.track()
    seat.event("down", "mouse_left", (track.x + track.width * 5 / 9, track.center[1]))
    seat.event("point", place=(0, 0))
    seat.event("up", "mouse_left", (0, 0))
    seat.event("point", place=track.center)
    seat.tick()
    assert seat.calls() == [("SetSpeed", 6), ("SetSpeed", 1)]


def test_the_wheel_scrolls_a_list_and_a_finger_chooses(sit):
    seat = sit("shop")
    seat.event("point", place=seat.place_of("Tankard no. 2"))
    seat.event("wheel", wheel=(0, -2))
    assert "Tankard no. 5" not in seat.texts()
    place = seat.place_of("Tankard no. 13")
    seat.event("touch", place=place)
    seat.event("lift", place=place)
    seat.tick()
    assert seat.calls() == [("Take", "Tankard no. 13", False)]


def test_a_menu_that_opens_under_the_mouse_keeps_its_first_focus(sit):
    seat = sit("cards")
    place = seat.place_of("Heart")
    seat.show("")
    seat.show("cards")
    seat.click(place)
    seat.wait()
    seat.event("point", place=place)
    seat.tick()
    assert seat.focus() == "Sharp blade" and seat.calls() == []


def test_a_hud_takes_only_clicks_on_itself_and_keys_only_for_its_field(sit):
    seat = sit("hud")
    seat.keys("space", "enter")
    seat.click(seat.place_of("Ale"))
    seat.tick()
    assert seat.state().jumps == 1 and "Costs one gold." in seat.texts()
    seat.click(seat.place_of("Say"))
    seat.keys("r", "space", "p", "enter")
    seat.tick()
    seat.keys("space")
    seat.tick()
    assert seat.calls() == [("Take", "ale", False), ("Rename", "r p")]
    assert seat.state().jumps == 2 and seat.acts() == []


def test_the_game_gets_no_click_that_a_hud_took(sit):
    game = tw.Game("garden")
    game.button("plant", keys="mouse_left")
    game.draw(lambda screen: screen.menu(hud=True, anchor="top").button("Tool"))
    seat = sit(game=game)
    for place, plants in ((seat.place_of("Tool"), False), ((320, 200), True)):
        seat.click(place)
        seat.tick()
        assert seat.world.input[0].pressed("plant") == plants

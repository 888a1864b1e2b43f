import textwrap
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tickwork.hosts.net.transport import Invitation, InvitationError


def invitation(host="127.0.0.1", port=7000):
    return Invitation(host, port, 3, bytes(range(14)), bytes(range(100, 114)))


CODE = str(invitation())


@pytest.mark.parametrize(
    ("host", "read", "length"),
    [
        ("127.0.0.1", "127.0.0.1", 64),
        ("[0:0::1]", "::1", 84),
        ("Games.Test", "games.test", 74),
        ("bücher.test", "xn--bcher-kva.test", 87),
    ],
)
def test_a_code_carries_each_kind_of_host(host, read, length):
    code = str(invitation(host))
    assert (Invitation.parse(code), len(code)) == (invitation(read), length)


@pytest.mark.parametrize(
    "pasted",
    [
        CODE.upper(),
        f"\ufeff  {CODE}\r\n",
        "\r\n\t".join(textwrap.wrap(CODE, 20)),
        "-".join(textwrap.wrap(CODE, 4)),
        "\u00a0\u200b\u00ad\u2013".join(textwrap.wrap(CODE, 9)),
        f"\u201c{CODE}\u201d.",
        f"`{CODE}`",
        CODE.replace("0", "O").replace("1", "l"),
    ],
)
def test_a_code_survives_being_pasted(pasted):
    assert Invitation.parse(pasted) == invitation()


def test_any_one_slip_is_caught():
    for at, letter in enumerate(CODE):
        for slip in ("", letter * 2, "x" if letter != "x" else "y"):
            with pytest.raises(InvitationError, match="wrong, missing or extra character"):
                Invitation.parse(CODE[:at] + slip + CODE[at + 1 :])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        (CODE[:30], "cut short, at 30 characters"),
        (f"{CODE[:9]}:{CODE[9:]}", "Character 10 .* ':'"),
        *((address, "is an address") for address in ("localhost", "127.0.0.1:7000", "[::1]:7")),
        (CODE * 100, "too long"),
    ],
)
def test_what_is_no_code_is_explained(text, cause):
    with pytest.raises(InvitationError, match=cause):
        Invitation.parse(text)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.text(max_size=5), st.integers(0, 64))
def test_no_text_gives_another_invitation_or_another_error(text, at):
    with suppress(InvitationError):
        assert Invitation.parse(CODE[:at] + text + CODE[at:]) == invitation()


@pytest.mark.parametrize("address", [("", 1), ("a b", 1), ("games.test:80", 1), ("::1", 0)])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(InvitationError):
        invitation(*address)


def test_a_log_does_not_show_the_secret():
    assert repr(invitation().secret) not in repr(invitation())

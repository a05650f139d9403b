"""The token and the cookie. tests/browser/test_login_in_app.py tries them on the real app."""

import os
import stat

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from fairycraft.ui.login import Login, OwnerOnly


def visitor(login):
    return TestClient(OwnerOnly(PlainTextResponse("The shelf"), login))


@pytest.mark.parametrize("query", ["", "?token=", "?token=None", "?token=é", "?token=" + "0" * 48])
def test_a_visitor_without_the_token_is_told_how_to_get_in(query):
    reply = visitor(Login()).get(f"/{query}")
    assert (reply.status_code, dict(reply.cookies)) == (401, {})
    assert "open the whole link" in reply.text


def test_the_link_leaves_a_cookie_and_an_address_without_the_token():
    client = visitor(login := Login())
    reply = client.get(login.link("/book") + "&id=mia")
    assert (reply.text, reply.url.raw_path) == ("The shelf", f"{login.root}/book?id=mia".encode())
    assert "HttpOnly; Max-Age=34560000" in reply.history[0].headers["set-cookie"]


def test_the_link_that_a_browser_is_started_with_lets_in_one_browser():
    owner = visitor(login := Login())
    link = login.one_time_link("/")
    assert [one.get(link).status_code for one in (owner, visitor(login))] == [200, 401]
    assert owner.get(login.root + link).status_code == 200  # where login.html leads it


def test_the_cookie_goes_only_to_a_path_that_no_stranger_is_told():
    owner = visitor(login := Login())
    owner.get(login.link("/"))
    assert "cookie" not in owner.get("/book").request.headers
    assert login.root[1:] not in login.one_time_link("/")
    for path in ("/", "/?token=guess", f"{login.root}/"):
        reply = visitor(login).get(path)
        assert reply.status_code == 401
        assert login.root[1:] not in f"{reply.headers}{reply.text}"


def test_the_token_lasts_until_its_private_file_is_deleted_or_damaged(home):
    link = Login().link("/")
    assert Login().link("/") == link
    if os.name == "posix":
        assert stat.S_IMODE((home / "token").stat().st_mode) == 0o600
    (home / "token").write_text("")
    assert [visitor(Login()).get(one).status_code for one in (link, "/?token=")] == [401, 401]

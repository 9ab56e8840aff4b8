"""Who may read the page and press its buttons, against the real server on loopback."""

import json
import os
import pty
import re
import socket
import stat
import subprocess
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import numpy as np
import pytest
import zxingcpp
from conftest import SYLCAP, line, sylcap

from sylcap import Captioner, SylcapError
from sylcap.controls import Controls
from sylcap.wearer import store
from sylcap.web.access import Access, secret
from sylcap.web.page import Page
from sylcap.web.server import Server

OWN = {"X-Sylcap": "local"}


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def serve(listen):
            server = stack.enter_context(Server(Access.parse(listen)))
            server.controls = Controls()
            server.start(stack.enter_context(closing(Page(Captioner(review="off"), server.controls))))
            return server

        yield serve


def ask(server, path, headers, body=None):
    connection = HTTPConnection("127.0.0.1", server.access.port, timeout=30)
    connection.request("POST" if body else "GET", path, body, headers)
    return connection.getresponse()


def test_it_listens_on_loopback_unless_told_otherwise():
    assert Access.parse(None) == Access("127.0.0.1", 8765)
    assert [Access.parse(text) for text in ("9000", "Network:80")] == [Access("127.0.0.1", 9000), Access("0.0.0.0", 80)]
    for wrong in ("everywhere", "network:99999", "10.0.0"):
        with pytest.raises(SylcapError, match="is not 'network'"):
            Access.parse(wrong)


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        (OWN | {"Host": "other.example"}, 403),
        (OWN | {"Origin": "http://other.example"}, 403),
        (OWN | {"Origin": "null"}, 403),
        (OWN | {"Origin": "http://127.0.0.1:1"}, 403),
        ({}, 401),  # all that a form, an image or a script on another site can send
    ],
)
def test_other_sites_can_neither_read_nor_press(serve, headers, code):
    server = serve("0")
    assert ask(server, "/captions", headers).status == code
    assert ask(server, "/pause", headers, '{"paused": true}').status == code
    assert not server.controls.paused
    assert ask(server, "/pause", OWN, '{"paused": true}').status == 200
    assert server.controls.paused


def test_a_network_needs_the_secret_and_a_new_one_shuts_out_the_old(serve):
    server, old = serve("network:0"), {"X-Sylcap": secret()}
    assert [ask(server, "/choices", headers).status for headers in (OWN, old)] == [401, 200]
    assert ask(server, "/choices", old | {"Host": "other.example"}).status == 403
    assert stat.S_IMODE((store.folder("state") / "secret").stat().st_mode) == 0o600
    sylcap("link", "--new", "--listen", "10.42.0.1")
    assert [ask(server, "/choices", headers).status for headers in (old, {"X-Sylcap": secret()})] == [401, 200]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/pause", "{"),
        ("/pause", '{"paused": "no"}'),
        ("/lang", '{"value": "../review"}'),
        ("/words", '{"name": "!", "sounds_like": ""}'),
    ],
)
def test_a_bad_request_gets_a_message(serve, path, body):
    response = ask(serve("0"), path, OWN, body)
    assert (response.status, [*json.load(response)]) == (400, ["error"])


def test_a_phone_that_stops_reading_holds_up_nobody(serve):
    server = serve("0")
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", server.access.port))
        stalled.sendall(b"GET /captions HTTP/1.0\r\nHost: localhost\r\nX-Sylcap: local\r\n\r\n")
        reader = map(json.loads, ask(server, "/captions", OWN))
        next(reader)
        for number in range(400):  # far more than the stalled socket's buffers hold
            server.page.show(line(text := f"{number} " + "x" * 50_000))
            assert [settled["text"] for settled in next(reader)["lines"]] == [text]


def test_a_port_in_use_is_named(serve):
    result = sylcap("caption", "--sample", "--listen", serve("0").access.port)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "choose another with --listen" in result.stderr


def test_the_terminals_qr_code_scans():
    ours, theirs = pty.openpty()
    with subprocess.Popen([*SYLCAP, "link", "--listen", "10.42.0.1"], stdout=theirs):
        os.close(theirs)
        output = b""
        with suppress(OSError):
            while data := os.read(ours, 4096):
                output += data
    os.close(ours)
    rows = re.findall("[█▀▄][█▀▄ ]+", output.decode())
    light = np.array([[cell in half for cell in row] for row in rows for half in ("█▀", "█▄")])
    picture = np.pad(light, 4, constant_values=True).repeat(4, 0).repeat(4, 1).astype(np.uint8) * 255
    assert zxingcpp.read_barcode(picture).text == f"http://10.42.0.1:8765/#{secret()}"

"""The page in real Chromium, at the size of a phone."""

import re
import subprocess
import threading
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from axe_playwright_python.sync_playwright import Axe
from conftest import SAMPLE, SYLCAP, line, need, status, sylcap, until
from playwright.sync_api import expect

from sylcap import Captioner, Settings
from sylcap.controls import Controls
from sylcap.display.layout import LABELS
from sylcap.events import Notice
from sylcap.wearer.corrections import CorrectionList
from sylcap.wearer.words import WordList
from sylcap.web.access import Access
from sylcap.web.page import Page
from sylcap.web.server import Server
from sylcap_tools.bench.room import chromium, phone

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def screen(browser):
    page, errors = phone(browser), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.context.close()
    assert errors == []


@contextmanager
def serving(port=0):
    """The real server and page, with events given by the test. A status repeats, as the caption loop's does."""
    board = SimpleNamespace(status=status("listening"))
    with Server(Access("127.0.0.1", port)) as server, closing(Page(Captioner(review="off"), Controls())) as page:
        server.start(page)
        board.show, board.port, stop = page.show, server.access.port, threading.Event()

        def tick():
            while not stop.wait(0.1):
                page.show(board.status)

        threading.Thread(target=tick, daemon=True).start()
        yield board
        stop.set()


@pytest.fixture
def board(screen):
    with serving() as board:
        screen.goto(f"http://127.0.0.1:{board.port}/")
        expect(screen.locator("#label")).to_have_text("Listening")
        yield board


def test_from_the_microphone_to_the_phone_and_back(pulse, screen):
    command, asked = [*SYLCAP, "caption", "--microphone", "lapel", "--web", "--listen", "localhost:0"], []
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*command, "--memory", "128"], env=pulse, **pipes) as process, ExitStack() as stack:
        stack.callback(process.terminate)
        assert "with the review" in process.stderr.readline()
        link = re.search(r"http\S+", process.stderr.readline())[0]
        screen.on("request", lambda request: asked.append(request.url))
        screen.goto(link)
        expect(screen.locator("#settled")).to_contain_text("listening to Lapel_Mic")
        subprocess.run(["paplay", SAMPLE], env=pulse, check=True)
        expect(screen.locator("#settled")).to_contain_text("will be here in ten minutes")

        def recorders():
            return subprocess.check_output(["pactl", "list", "short", "source-outputs"], env=pulse).count(b"\n")

        assert recorders() == 1
        screen.get_by_role("button", name="Pause").tap()
        expect(screen.locator("#label")).to_have_text("Paused")
        until(lambda: recorders() == 0)
        screen.get_by_role("button", name="Resume").tap()
        until(lambda: recorders() == 1)

        screen.get_by_role("button", name="More").tap()
        screen.get_by_label("Add a name").fill("Siobhán")
        screen.get_by_label("Sounds like").fill("shi-vawn")
        screen.get_by_role("button", name="Add", exact=True).tap()
        expect(screen.locator("#answer")).to_have_text("Added Siobhán, said as shi-vawn")
        assert [entry.name for entry in WordList().load()] == ["Siobhán"]
        expect(screen.locator("#lang option")).to_contain_text(["English"])
        screen.get_by_label("Show").select_option("syllables")
        until(lambda: Settings.load().units == "syllables")
        with subprocess.Popen(["paplay", SAMPLE], env=pulse) as player:
            expect(screen.locator("#settled")).to_contain_text("mor-ning")
            player.terminate()
        screen.get_by_label("Show").select_option("words")
        until(lambda: Settings.load().units == "words")
        with screen.expect_download() as download:
            screen.get_by_role("button", name="Save transcript").tap()
        assert "Good morning\n" in Path(download.value.path()).read_text("utf-8")
        assert int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) < 128 * 1024
    assert process.returncode == 0
    assert all(url.removeprefix("blob:").startswith(link) for url in asked)


def test_each_state_has_its_own_words(screen, board):
    for state, label in LABELS.items():
        board.status = status(state)
        expect(screen.locator("#label")).to_have_text(label)
    board.status = status("speech", low_power=True)
    expect(screen.get_by_role("alert")).to_have_text("Hearing speech · Low power")
    expect(screen.get_by_role("meter")).to_have_attribute("aria-valuenow", "50")


def test_text_stays_text(screen, board):
    board.show(line(text := "<img src=x onerror=alert(1)> & <b>bold</b>"))
    expect(screen.locator("#settled p")).to_have_text([text])
    assert screen.locator("#settled p :not(span), #settled span *").count() == 0


def test_scrollback_stays_put_while_lines_come(screen, board):
    for number in range(40):
        board.show(line(f"This is line {number}"))
    expect(screen.locator("#settled").get_by_text("This is line 39")).to_be_in_viewport()
    (held := screen.locator("#settled").get_by_text("This is line 5", exact=True)).scroll_into_view_if_needed()
    expect(screen.locator("#newest")).to_be_visible()
    place = held.bounding_box()
    for number in range(40, 60):
        board.show(line(f"This is line {number}"))
    expect(newest := screen.locator("#settled").get_by_text("This is line 59")).to_be_attached()
    assert held.bounding_box() == place
    screen.locator("#newest").tap()
    expect(newest).to_be_in_viewport()

    board.show(line("a long draft " * 6, final=False))
    expect(screen.locator("#open")).to_contain_text("draft")
    place = newest.bounding_box()
    board.show(line("short", final=False))
    expect(screen.locator("#open")).to_have_text("short")
    assert newest.bounding_box() == place


def test_it_says_when_it_is_cut_off_and_comes_back(screen):
    with serving() as board:
        screen.goto(f"http://127.0.0.1:{board.port}/")
        board.show(line("Before"))
        expect(screen.locator("#settled p")).to_have_text(["Before"])
    expect(screen.get_by_role("alert")).to_have_text("Cut off: reconnecting")
    with serving(board.port) as board:
        board.show(line("After"))
        expect(screen.locator("#settled p")).to_have_text(["Before", "[Sylcap has restarted]", "After"])
        expect(screen.locator("#label")).to_have_text("Listening")


def test_on_a_network_the_link_is_the_key(screen):
    with Server(Access("0.0.0.0", 0)) as server, closing(Page(Captioner(review="off"), Controls())) as page:
        server.start(page)
        page.show(line("Private"))
        screen.goto(f"http://localhost:{server.access.port}/")
        expect(screen.locator("#label")).to_contain_text("No access")
        assert screen.locator("#settled p").count() == 0
        secret = sylcap("link", "--listen", "10.42.0.1").stdout.split("#")[1].strip()
        screen.goto(f"http://localhost:{server.access.port}/#{secret}")
        expect(screen.locator("#settled p")).to_have_text(["Private"])


def test_size_theme_and_mirror_are_kept(screen, board):
    def look():
        return screen.evaluate(
            """() => [getComputedStyle(captions).fontSize, getComputedStyle(captions).color,
                      getComputedStyle(document.getElementById("screen")).transform]"""
        )

    screen.get_by_role("button", name="larger text").tap()
    screen.get_by_role("button", name="More").tap()
    screen.get_by_label("Colours").select_option("yellow")
    screen.get_by_label("Mirror").check()
    screen.reload()
    assert look() == ["40px", "rgb(255, 235, 59)", "matrix(-1, 0, 0, 1, 0, 0)"]
    assert screen.evaluate("document.fonts.load('1em Atkinson').then((faces) => faces.length)") == 1


def test_a_reply_is_large_and_the_newest_caption_stays_in_sight(screen, board):
    screen.get_by_role("button", name="Reply").tap()
    screen.keyboard.type("Two, please")
    board.show(line("How many", final=False))
    expect(screen.get_by_label("Your reply")).to_have_value("Two, please")
    expect(screen.get_by_label("Your reply")).to_have_css("font-size", "48px")
    expect(screen.locator("#reply-heard")).to_have_text("How many")


def test_without_the_wake_lock_a_video_keeps_playing(screen, board):
    screen.add_init_script("delete Navigator.prototype.wakeLock")  # as over plain HTTP
    screen.reload()
    until(lambda: screen.evaluate("!awake.paused && awake.currentTime > 0.2"))


@pytest.mark.parametrize("theme", ["white", "yellow", "green", "paper"])
def test_wcag_aa(screen, board, theme):
    def violations():
        tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
        found = Axe().run(screen, options={"runOnly": tags}).response["violations"]
        return [(violation["id"], violation["nodes"][0]["html"]) for violation in found]

    screen.set_viewport_size({"width": 320, "height": 560})
    board.show(line("Incomprehensibilities, again"))
    board.show(Notice(0, "gap", "2 s of sound was missed"))
    board.status = status("lost")
    screen.get_by_role("button", name="More").tap()
    screen.get_by_label("Colours").select_option(theme)
    assert violations() == []
    screen.get_by_role("button", name="Close").tap()
    for _ in range(4):
        screen.get_by_role("button", name="larger text").tap()
    assert violations() == []
    assert screen.evaluate("[scroller, document.body].every((it) => it.scrollWidth <= 320)")
    screen.get_by_role("button", name="Reply").tap()
    assert violations() == []


def test_the_page_follows_the_language_of_the_captions(screen):
    command = [*SYLCAP, "caption", "--sample", "--lang", "fr", "--review", "off", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            screen.goto(next(found[0] for row in process.stderr if (found := re.search(r"http\S+", row))))
            expect(screen.locator("html")).to_have_attribute("lang", "fr")
            screen.set_viewport_size({"width": 320, "height": 600})
            assert screen.evaluate("document.documentElement.scrollWidth") <= 320
            screen.get_by_role("button", name="Pause").click()
            expect(screen.locator("#label")).to_have_text("En pause")
            expect(screen.locator("#settled")).to_contain_text("[en pause]")
            screen.get_by_role("button", name="Reprendre").click()
            screen.get_by_role("button", name="Plus", exact=True).click()
            screen.get_by_label("Ajouter un nom ou un mot").fill("Maëlys")
            screen.get_by_role("button", name="Ajouter").click()
            expect(screen.locator("#answer")).to_contain_text("Maëlys est ajouté, et se prononce ma")
            screen.get_by_label("Langue").select_option(label="English")
            expect(screen.get_by_role("button", name="Save transcript")).to_be_visible()
            screen.get_by_label("Language").select_option(label="Français")
            expect(screen.get_by_role("button", name="Fermer")).to_be_visible()
        finally:
            process.terminate()
    expect(screen.locator("#label")).to_have_text("Coupé : reconnexion")


def test_a_word_is_corrected_for_every_viewer_and_undone(browser, screen, sentence):
    captioner, other = Captioner(), phone(browser)
    with Server(Access("127.0.0.1", 0)) as server, closing(Page(captioner, Controls())) as page, closing(other.context):
        server.start(page)
        for event in captioner.feed(sentence) + captioner.flush():
            page.show(event)
        for viewer in (screen, other):
            viewer.goto(f"http://127.0.0.1:{server.access.port}/")
        screen.locator("#settled span", has_text="here").tap()
        expect(screen.locator("#options button")).to_have_count(9)
        assert Axe().run(screen).violations_count == 0
        screen.get_by_role("button", name="hear", exact=True).tap()
        expect(other.locator("#settled")).to_contain_text("will be hear in ten")

        screen.locator("#scroller").press("Enter")
        screen.get_by_role("button", name="Word before").tap()
        expect(screen.locator("#choice-line .chosen")).to_have_text("ten")
        expect(screen.locator("#options button").first).to_be_visible()
        screen.get_by_label("Or type it").fill("<i>two</i>")
        screen.get_by_role("button", name="Correct", exact=True).tap()
        other.reload()
        expect(other.locator("#settled")).to_contain_text("hear in <i>two</i> minutes")
        assert [it.shown for it in CorrectionList().load(pytest.fail)] == ["here", "ten"]

        screen.get_by_role("button", name="More").tap()
        for text in ("be hear in ten minutes", "be here in ten minutes"):
            screen.locator("#undo").tap()
            expect(other.locator("#settled")).to_contain_text(text)
        assert CorrectionList().ids() == []
        screen.locator("#undo").tap()
        expect(screen.locator("#answer")).to_have_text("there is nothing to undo")

"""The page, in a real browser."""

import re
import threading

import pytest
from chat_server import Reply
from playwright.sync_api import expect
from support import ROOT, texts, write
from web_browser import _browser, _visit  # noqa: F401
from web_server import RELEASES, SALARIES, _guarded, _modelled, _web, serving  # noqa: F401

from wikimem import WikiMemory

pytestmark = pytest.mark.browser

THURSDAYS = "Production releases now go out on Thursdays."


def say(page, text):
    page.locator("textarea").fill(text)
    page.keyboard.press("Enter")


def test_a_citation_opens_its_lines_and_survives_back_and_reload(web, memory, visit):
    memory.remember("The pager escalates after 15 minutes.", "platform", "releases")
    old = memory.remember(RELEASES, "platform", "releases")
    memory.as_user("Emeka").remember(THURSDAYS, "platform", "releases", replaces=old.id)
    page = visit(web)
    cited = page.locator(".panel .cited")

    say(page, "When do production releases go out?")
    expect(page.locator(".budget")).to_contain_text(re.compile(r"\d+ of 3,000 tokens.*Passages \d+"))
    assert (
        0 < page.locator(".bar span").nth(1).bounding_box()["width"] < page.locator(".bar").bounding_box()["width"] / 4
    )
    page.get_by_role("link", name="Source 1").click()

    expect(cited.locator("blockquote")).to_have_text(THURSDAYS)
    expect(cited).to_contain_text(re.compile(f"Emeka.*Replaces {RELEASES}"))
    cited.get_by_text("History").click()
    expect(cited.locator("ins").first).to_contain_text(THURSDAYS)
    page.go_back()
    expect(page.locator(".panel")).to_be_hidden()
    expect(page.get_by_role("link", name="Source 1")).to_be_focused()
    page.go_forward()
    page.reload()
    expect(cited).to_contain_text(THURSDAYS)
    expect(page.locator(".reply")).to_contain_text(THURSDAYS)

    page.locator(".threads li a").hover()
    page.get_by_role("button", name="Delete “When do").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_text("What would you like to know?")).to_be_visible()
    assert memory.threads() == []


def test_a_models_answer_streams_fails_is_retried_and_can_be_stopped(modelled, server, visit):
    server.answer = Reply("They go out on", finish="length")
    page = visit(modelled)

    say(page, "When are releases?")
    expect(page.get_by_role("alert")).to_contain_text("cut off")
    expect(page.locator(".words")).to_have_text("They go out on")  # which only the stream has carried

    server.answer = "On **Wednesdays** [1]. See `days[1]`."
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".words strong")).to_have_text("Wednesdays")
    expect(page.locator(".words a.mark")).to_have_count(1)

    release = threading.Event()
    server.answer = lambda request: (release.wait(100), "Late.")[-1]
    say(page, "And hotfixes?")
    page.get_by_role("button", name="Stop").click()
    release.set()
    expect(page.get_by_text("Stopped.")).to_be_visible()
    expect(page.get_by_role("button", name="Send")).to_be_visible()


def test_enter_during_hangul_composition_sends_nothing(web, memory, visit):
    page = visit(web, locale="ko-KR")
    expect(page.get_by_role("heading", name="아직 페이지가 없습니다")).to_be_visible()
    input_method = page.context.new_cdp_session(page)

    page.keyboard.insert_text("환불은 팀장이 승인한다고 기억해 ")
    input_method.send("Input.imeSetComposition", {"text": "줘", "selectionStart": 1, "selectionEnd": 1})
    input_method.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    assert page.locator(".said").count() == 0
    input_method.send("Input.insertText", {"text": "줘"})
    page.keyboard.press("Enter")

    expect(page.locator(".said")).to_have_text(["환불은 팀장이 승인한다고 기억해 줘"])
    expect(page.locator(".reply")).to_contain_text("저장했습니다")
    assert texts(memory.facts()) == ["환불은 팀장이 승인한다"]

    page.get_by_label("기억할 곳").select_option(label="나만 보기")
    page.get_by_role("textbox").fill("땅콩 알레르기가 있다고 기억해 줘")
    page.get_by_role("textbox").press("Enter")
    expect(page.locator(".reply").nth(1)).to_contain_text("저장했습니다")
    assert (len(memory.facts()), texts(memory.facts(personal=True))) == (1, ["땅콩 알레르기가 있다"])


def test_search_and_links_by_keyboard(web, memory, root, visit):
    filler = "".join(f"Paragraph {number} of the tour.\n\n" for number in range(40))
    write(root, "office/guide.md", f"# Guide\n\nSee [[sharp]].\n\n{filler}## Parking\n\nBicycles go in the basement.\n")
    write(root, "dev/C# 100%/sharp.md", "# Sharp\n\nBack to [parking](../../office/guide.md#parking).\n")
    page = visit(web, "#/review")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()

    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("bicycles")
    expect(page.locator(".hits mark")).to_have_text("Bicycles")
    page.locator(".hits a").first.press("Enter")
    expect(page.locator(".cited")).to_have_text("Bicycles go in the basement.")
    expect(page.locator(".cited")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("bicycles")
    page.get_by_role("link", name="dev", exact=True).press("Enter")
    expect(page.locator(".hits a")).to_have_text([re.compile("Sharp")])

    page.locator(".hits a").press("Enter")
    page.get_by_role("link", name="parking", exact=True).press("Enter")
    expect(page.get_by_role("heading", name="Parking")).to_be_in_viewport()
    page.get_by_role("link", name="sharp", exact=True).press("Enter")
    page.get_by_role("link", name="Markdown").press("Enter")
    expect(page.locator(".source")).to_contain_text("# Sharp")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Keyboard shortcuts")


def test_a_dropped_export_is_previewed_added_and_reviewed_fact_by_fact(root, visit):
    with WikiMemory.init(root, review="branch") as memory, serving(memory, root) as web:
        page = visit(web)
        expect(page.get_by_text("This wiki has no pages yet")).to_be_visible()
        carry = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'chat.jsonl')); return d }"
        dropped = page.evaluate_handle(carry, (ROOT / "examples/platform.jsonl").read_text())

        page.dispatch_event("main", "drop", {"dataTransfer": dropped})
        page.get_by_label("Team").fill("platform")
        page.get_by_label("Preview only").check()
        page.get_by_role("button", name="Preview 1 file").click()
        expect(page.locator(".uploads .diff")).to_contain_text("Wednesdays")
        assert memory.proposals() == []
        page.get_by_label("Preview only").uncheck()
        page.get_by_role("button", name="Add 1 file").click()
        page.get_by_role("link", name="Review them").click()

        [proposal] = memory.proposals()
        row = page.locator(".row", has_text="Wednesdays")
        expect(page.locator(".badge")).to_have_text(str(len(proposal.facts)))
        expect(row.locator("figure")).to_contain_text(re.compile("Wednesdays.*Emeka.*chat.jsonl"))
        row.get_by_role("radio", name="Approve").press("ArrowRight")
        page.get_by_role("button", name=f"Approve {len(proposal.facts) - 1}, reject 1").press("Enter")
        expect(page.locator(".settled")).to_contain_text("Merged")
        expect(page.locator(".badge")).to_be_hidden()
        assert {*texts(memory.facts())} == {text for text in texts(proposal.facts) if "Wednesdays" not in text}

        memory.remember("Lunch is at noon.", "office")
        page.reload()
        page.get_by_role("button", name="Mark all rejected").click()
        page.get_by_role("button", name="Reject 1 fact").click()
        expect(page.locator(".settled")).to_contain_text("Rejected")
        assert memory.proposals() == [] == memory.facts("office")


def test_progress_is_shown_and_the_work_goes_on_in_another_view(modelled, server, visit):
    release = threading.Event()
    server.distil = lambda request: (release.wait(100), {"edits": []})[-1]
    page = visit(modelled, "#/add")

    page.set_input_files("[type=file]", ROOT / "examples/platform.jsonl")
    page.get_by_role("button", name="Add 1 file").click()
    expect(page.locator(".uploads")).to_contain_text("Distilling 0 / 17")
    page.get_by_role("link", name="Browse").click()
    expect(page.locator(".cards")).to_contain_text("1 fact")
    release.set()
    page.go_back()

    expect(page.locator(".uploads")).to_contain_text(re.compile("Done.*Messages17"))


def test_a_bad_or_oversize_file_says_why(memory, root, visit):
    with serving(memory, root, most_upload=1000) as web:
        page = visit(web, "#/add")
        files = {"big.txt": b"a" * 1001, "photo.png": b"\x89PNG\0"}
        page.set_input_files("[type=file]", [{"name": n, "mimeType": "a/b", "buffer": b} for n, b in files.items()])
        page.get_by_role("button", name="Add 1 file").click()
        expect(page.get_by_role("alert")).to_contain_text(["photo.png", "over 0.001 MB"])


def test_no_text_is_run_and_nothing_remote_is_loaded(modelled, with_model, server, root, visit):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>"
    remote = f"[a](javascript:alert(3)) ![b]({server.url}/b.png)"
    fact = with_model.as_user("u", name=markup).remember(f"Widgets {markup}", markup, markup)
    write(root, "raw.md", f"# {markup}\n\n{markup}\n\n{remote}\n")
    server.answer = f"Widgets {markup} {remote} [1]"
    page = visit(modelled)

    say(page, f"Widgets {markup}?")
    expect(page.locator(".words.prose")).to_contain_text(markup)
    for place in (None, f"page/{fact.path}", f"page/{fact.path}?show=history", "page/raw.md", "browse?q=widgets"):
        if place:
            page.goto(f"{modelled.url}/#/{place}")
            page.reload()
        expect(page.locator("main")).to_contain_text("alert(1)")
        assert page.locator("main img, body script, a[href^=javascript]").count() == 0
    refused = "() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.name } }"
    assert page.evaluate(refused) == "TypeError"


def test_signing_in_opens_the_link_that_was_followed(guarded, visit):
    page = visit(guarded, "#/page/people/salaries.md")

    def sign_in(token):
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")

    sign_in("틀린 토큰")
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    sign_in(guarded.tom)
    expect(page.get_by_text("Nothing is here")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    sign_in(guarded.mina)
    expect(page.locator("article")).to_contain_text(SALARIES)
    assert "wikimem_" not in page.evaluate("() => document.cookie + JSON.stringify(localStorage)")

    guarded.credentials.revoke("mina")
    page.get_by_role("link", name="Browse").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_every_view_fits_a_phone_in_korean_and_in_the_dark(root, visit):
    with WikiMemory.init(root) as memory:
        fact = memory.remember(f"정산 내역은 https://pay.example/{'a' * 80} 에서 봅니다.", "결제", "정산")
    with WikiMemory.init(root, review="branch") as memory, serving(memory, root) as web:
        memory.remember("정산은 매주 목요일에 나갑니다.", "결제")
        page = visit(web, locale="ko-KR", color_scheme="dark", viewport={"width": 320, "height": 640})
        overflowing = "() => [...document.querySelectorAll('html, .scroller')].some(e => e.scrollWidth > e.clientWidth)"
        views = {
            "#/ask": "무엇이 궁금하세요?",
            "#/browse": "사실 1개",
            "#/browse?q=정산": "7행",
            f"#/page/{fact.path}": "봅니다",
            "#/add": "파일 선택",
            "#/review": "1개 승인",
            "docs": "/v1/chat/completions",
        }
        for place, text in views.items():
            page.goto(f"{web.url}/{place}")
            expect(page.locator("main")).to_contain_text(text)
            assert not page.evaluate(overflowing), place

        keys = """async () => {
            const keys = (o) => o.constructor === Object ? Object.entries(o).map(([k, v]) => [k, keys(v)]) : typeof o;
            return Promise.all(["en", "ko"].map(async (l) => keys((await import(`/static/words/${l}.js`)).default)));
        }"""
        english, korean = page.evaluate(keys)
        assert english == korean

        expect(page.locator("body")).to_have_css("background-color", "rgb(25, 27, 26)")
        page.get_by_role("button", name="대화 목록과 설정").click()
        page.get_by_role("button", name="밝게 또는 어둡게").click()
        page.get_by_role("button", name="English").click()
        expect(page.locator("html")).to_have_attribute("lang", "en")
        expect(page.locator("body")).to_have_css("background-color", "rgb(253, 252, 250)")

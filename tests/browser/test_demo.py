from playwright.sync_api import expect

from driving import click_glyph, drawn, heading
from support import serving


def test_from_the_light_to_a_glyph_a_channel_and_a_tag_that_survives_a_restart(page, tmp_path):
    with serving(tmp_path / "home", "demo", "--no-browser") as site:
        page.goto(site.url)
        expect(page.locator("a.card")).to_have_count(3)
        card = page.locator("a.card.red", has_text="Demo rig B")
        expect(card).to_contain_text("T_bearing_3", timeout=180_000)
        expect(page.locator("a.card").last).to_contain_text("Green")
        expect(page.locator("a.card", has_text="%")).to_have_count(0)
        card.click()

        expect(drawn(page, "T_bearing_3 in cycle 120")).to_be_visible()
        click_glyph(page, 109)
        expect(heading(page, "Cycle 110")).to_contain_text("T_bearing_3")
        page.get_by_role("searchbox", name="Search channels").fill("t_oil")
        page.get_by_role("button", name="T_oil", exact=True).click()
        expect(drawn(page, "T_oil in cycle 110")).to_be_visible()
        bar = page.locator(".st-key-channel_tag_bar")
        bar.get_by_role("textbox").fill("Seen on the rig")
        bar.get_by_role("button", name="Irrelevant").click()
        expect(page.get_by_text("Irrelevant in cycle 110: Seen on the rig")).to_be_visible()
        link = page.url.removeprefix(site.url)

    with serving(tmp_path / "home") as site:
        page.goto(site.url + link)
        expect(page.get_by_text("Irrelevant in cycle 110: Seen on the rig")).to_be_visible()

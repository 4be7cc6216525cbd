from playwright.sync_api import expect

from driving import click_glyph, drawn, heading
from support import csv_rows, rigwatch, serving


def test_the_real_hydraulic_rig_is_uploaded_scored_explored_and_tagged(page, tmp_path, public_data):
    home = tmp_path / "home"
    with serving(home) as site:
        page.goto(site.url)
        page.get_by_role("button", name="Import your files").click()
        page.locator("input[type=file]").set_input_files(
            public_data / "hydraulic" / "samples.parquet"
        )
        page.get_by_role("textbox", name="Name of the new test").fill("Hydraulic")
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("2,205 cycles added")).to_be_visible()
        rigwatch(home, "analyse", "Hydraulic", "--reference", "201-210")
        page.get_by_role("link", name="See the cycles").click()

        expect(page.locator("canvas[data-across]")).to_have_attribute("data-count", "2205")
        page.get_by_role("application").first.press("Home")
        expect(heading(page, "Cycle 1 ")).to_be_visible()
        click_glyph(page, 219)
        expect(drawn(page, "in cycle 220")).to_be_visible()
        page.locator(".st-key-cycle_tag_bar").get_by_role(
            "button", name="Relevant", exact=True
        ).click()
        expect(page.get_by_text("⚑ Relevant")).to_be_visible()
        scores = csv_rows(rigwatch(home, "export", "Hydraulic", "scores").stdout)
    assert len([row for row in scores if row["severity"]]) == 2205

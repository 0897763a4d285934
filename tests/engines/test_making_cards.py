"""Drawing masks, and selecting words in a card, in every engine."""

from selenium.webdriver import ActionChains

from tests.support.files import png


def test_a_mask_is_drawn_and_then_hides_its_part_of_the_picture(browser, deck):
    masks = "{{c2::image-occlusion:ellipse:left=.1:top=.1:rx=.05:ry=.05:oi=1}}<br>"
    fields = {"Occlusion": masks, "Image": f'<img src="{deck.upload("map.png", png())}">'}
    note = deck.api("notes/", {"deck": deck.id, "note_type": "Image Occlusion", "fields": fields})
    browser.open("/study/")
    browser.expect_count_on_card(".mask-active", 1)

    browser.click("More")
    browser.click("Edit note")
    browser.click("Edit masks")
    ActionChains(browser.driver).click_and_hold(browser.find(".mask-stage svg")).move_by_offset(
        40, 30
    ).move_by_offset(40, 30).release().perform()
    browser.find(".mask-head", "2 cards")
    browser.screenshot("mask-editor")
    browser.click("Done")
    browser.click("Save note")

    browser.expect_count_on_card(".mask-other", 1)
    assert deck.api(f"notes/{note['id']}/")["fields"]["Occlusion"].startswith(
        masks + "{{c3::image-occlusion:rect:left=."
    )


def test_the_selected_one_of_two_equal_words_becomes_a_gap(browser, deck):
    reading = deck.api("decks/", {"name": "Reading", "mode": "reading"})["id"]
    deck.api("notes/", {"deck": reading, "fields": {"Front": "The sea is the <b>sea</b>."}})
    browser.open("/fading/")
    browser.click("The sea is")
    browser.expect_on_card("b", ["sea"])

    browser.card_script("getSelection().selectAllChildren(document.querySelector('b'))")
    browser.click("Make a card for")

    browser.find("#toast", "Added a card to study")
    assert deck.api("notes/")["results"][1]["fields"]["Text"] == "The sea is the {{c1::sea}}."

"""A three-round event from an empty start, in the browser, by the link that the product prints."""

import re

import cv2
import numpy as np
from playwright.sync_api import expect

from tests.support.gm import Gm
from tests.web.console.phone import PHONE, Phone, d6
from tests.web.visitors import serious

LAPTOP = (1280, 800)
PARTY = """Name,Player,HP,REF,Sword (REF),Dodge (REF),Weapons
Geralt,Ana,40,8,6,4,Steel (Sword): 1d6
Geralt,Eva,30,7,5,4,Steel (Sword): 1d6
Ciri,Luis,25,9,5,4,Steel (Sword): 1d6
Lambert,Noa,35,8,5,4,Steel (Sword): 1d6
Milva,Íñigo,30,6,3,4,Steel (Sword): 1d6
""".encode()
ROUND_1 = "table,player,opponent\n1,Ana,Luis\n2,Eva,Noa\n3,Íñigo,BYE\n".encode()
ROUND_2 = "round,#B,White player,Black player\n2,1,Ana,Noa\n2,2,Eva,Íñigo\n2,3,Luis,BYE\n".encode()


def downloaded(phone, button, within=None):
    with phone.page.expect_download() as download:
        phone.tap(button, within=within)
    return download.value.path().read_text("utf-8")


def scanned(browser, sheet, name):
    page = browser.new_page(device_scale_factor=3)
    page.set_content(sheet)
    shot = page.get_by_alt_text(name).screenshot()
    page.close()
    return cv2.QRCodeDetectorAruco().detectAndDecode(cv2.imdecode(np.frombuffer(shot, np.uint8), 0))[0]


def confirm(desk, button, *sentences):
    for each in sentences:
        expect(desk.dialog).to_contain_text(each)
    desk.tap(button, within=desk.dialog)
    expect(desk.dialog).to_have_count(0)


def upload(desk, section, content):
    file = {"name": "file.csv", "mimeType": "text/csv", "buffer": content}
    desk.page.get_by_role("region", name=section).locator("input[type=file]").set_input_files(file)


def seat(desk, *sentences):
    desk.tap("Preview")
    confirm(desk, "Seat them", *sentences)
    expect(desk.button("Preview")).to_have_count(0)


def test_three_rounds_with_a_bye_a_drop_out_a_mend_namesakes_a_fight_and_a_dispute(product, browser):
    running = product()
    desk = Phone(browser, running.console_url, "en", LAPTOP)
    desk.tab("table")
    desk.tap("Event and tournament")
    desk.press(desk.view.get_by_role("link", name="Open the event’s page"))
    desk.fill({"The event’s name": "Copa"})
    desk.tap("Start the event")
    upload(desk, "Characters", PARTY)
    desk.tap("Import")
    expect(desk.view.get_by_role("button", name="Import")).to_have_count(0)
    desk.tap("Start tournament mode")
    confirm(desk, "Start tournament mode")

    desk.tap("Seat round 1")
    upload(desk, "Seats", ROUND_1)
    expect(desk.field("Table of Ana")).to_have_value("1")
    assert not serious(desk.page)
    seat(desk, "Íñigo has a bye.", "Ana sits at table 1.")
    sheet = downloaded(desk, "QR codes to print")
    luis, eva = (Phone(browser, scanned(browser, sheet, name), "en", PHONE) for name in ("Luis", "Eva"))
    expect(luis.bar).to_contain_text("Ciri")
    expect(eva.bar).to_contain_text("Table 2 · Round 1 · Copa")
    desk.fill({"A referee’s name": "Marta"})
    desk.tap("Make a link")
    referee = Phone(browser, desk.field("The link; it is shown only this once", desk.dialog).input_value(), "en", PHONE)
    confirm(desk, "Done")

    with Gm(running.settings, "1") as one, Gm(running.settings, "2") as two:
        assert one.state().tournament and two.state().tournament
        one.do("initiative", totals={"Geralt": 15, "Ciri": 9}, reason="drawn by lot")
        one.do("attack", attacker="Geralt", defender="Ciri", defence=15, aim="torso")
        for die in (8, d6(4)):
            one.throw(die)
        one.do("attack", attacker="Geralt", defender="Ciri", defence=20, aim="torso")
        one.throw(2)
        miss = one.state(lambda state: state.last and state.last.verdict == "failure").last
        one.do("line", line="Ciri sword vs 12")
        expect(luis.view).to_contain_text("21/25")

        # The form suggests round 2, which the file names too. Luis has a bye, so his waiting check ends.
        desk.tap("Seat round 2")
        upload(desk, "Seats", ROUND_2)
        expect(desk.field("Table of Noa")).to_have_value("1")
        seat(desk, "Luis has a bye.", "the waiting check of Ciri is cancelled", "Table 1: the fight ends.")
        expect(luis.view).to_contain_text("You have a bye · Round 2")

        referee.tap("Mend this round")
        referee.fill({"Table of Eva": "1", "Table of Noa": "2"})
        seat(referee, "Round 2 goes on", "goes by Geralt (Eva) there")
        expect(eva.bar).to_contain_text("Table 1 · Round 2")
        eva.tap("Sword")
        eva.press(eva.view.locator(".key.primary").first)
        one.state(lambda state: state.current and state.current.actor.player == "Eva")
        one.throw(6)
        card = desk.page.locator('[data-table="1"]')
        expect(card.locator(".score")).to_have_text("18")
        waiting = one.do("line", line="Geralt sword vs 12").id

        # Round 1's miss was a ten, which explodes and hits. Its damage finds Ciri, who has no seat.
        referee.page.goto(f"{running.screen_url.partition('?')[0]}history?receipt={miss.receipt}")
        referee.tap("Correct")
        referee.page.get_by_label("Die 1").select_option("10 (0)")
        referee.page.get_by_label("Reason").fill("It was a ten")
        for kind, face in (("d10", "2"), ("d6", "5")):
            referee.tap("Save the correction")
            referee.page.get_by_label(f"Further {kind} of Geralt").select_option(face)
        referee.tap("Save the correction")
        expect(referee.view).to_contain_text("was replaced")
        one.do("cancel", target=waiting)
        expect(card.locator(".score")).to_have_text("18")

    desk.tap("Seat round 3")
    desk.fill({"Table of Noa": "", "Table of Luis": "2"})
    seat(desk, "Noa leaves table 2, and has no seat.", "Luis sits at table 2.")
    expect(luis.view).to_contain_text("16/25")
    desk.tap("Undo the last seating")
    confirm(desk, "Undo the last seating", "The event goes back to round 2.")
    expect(luis.view).to_contain_text("You have a bye")
    desk.tap("Seat round 3")
    desk.fill({"Table of Noa": "", "Table of Luis": "2"})
    seat(desk)
    expect(luis.bar).to_contain_text("Table 2 · Round 3")

    assert scanned(browser, downloaded(desk, "QR codes to print"), "Eva") == scanned(browser, sheet, "Eva")
    report = downloaded(desk, "Report", within=desk.bar)
    assert all(text in report for text in ("Copa", "Marta", "It was a ten"))
    desk.press(desk.view.get_by_text("Links that work"))
    links = desk.page.get_by_role("region", name="Codes and links").get_by_role("listitem")
    expect(links.locator(".who")).to_have_text(["Ana", "Eva", "Íñigo", "Luis", "Marta", "Noa"])
    assert not serious(desk.page)
    expect(referee.view.locator(".story")).to_be_visible()
    desk.tap("Revoke", within=links.filter(has_text=re.compile("^Marta")))
    confirm(desk, "Revoke")
    expect(referee.view).to_contain_text("was replaced")
    expect(referee.view.locator(".story")).to_have_count(0)
    for each in (desk, luis, eva, referee):
        each.page.context.close()
        assert not each.faults

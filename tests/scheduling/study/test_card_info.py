from datetime import timedelta


def test_card_info_shows_the_flag_and_the_burial_while_it_lasts(alice, client, clock):
    card = alice.new_card()
    alice.act("bury", [card])
    alice.act("flag", [card], flag=2)
    client.force_login(alice.user)

    page = client.get(f"/cards/{card}/info/").text
    assert "Buried until 16 Apr 2026." in page
    assert "Orange flag" in page
    clock.shift(timedelta(days=1))
    assert "Buried" not in client.get(f"/cards/{card}/info/").text

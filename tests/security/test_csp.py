from tests.security.routes import ROUTES, url_of
from tests.security.visiting import attempt, browser_of

STRICT = {
    "default-src 'self'",
    # The hash is that of an empty <style> element.
    "style-src 'self' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
}
WITH_EDITOR = (
    "add/",
    "browse/",
    "study/",
    "classes/{group}/",
    "classes/{group}/inbox/",
    "classes/{group}/pupils/{pupil}/",
)
SANDBOXED = ("frame/", "offline/frame/", "media/{token}/{name}")


def policy_of(response):
    return set(response.get("Content-Security-Policy", "").split("; "))


def test_every_reply_has_the_strict_policy(admin_ids, admin):
    for visitor in (admin, None):
        client = browser_of(visitor)
        for route in ROUTES.keys() - SANDBOXED:
            response = attempt(client, "GET", url_of(route, admin_ids))
            has_editor = (visitor and route in WITH_EDITOR) or route == "offline/study/"
            extra = {"style-src-attr 'unsafe-inline'"} if has_editor else set()
            assert policy_of(response) == STRICT | extra, route
            assert response["X-Content-Type-Options"] == "nosniff", route


def test_error_pages_have_it_too(alice):
    client = browser_of(alice, enforce_csrf_checks=True)
    replies = [client.get("/nowhere/"), client.get("/manage/"), client.post("/decks/new/")]
    assert [reply.status_code for reply in replies] == [404, 403, 403]
    assert all(policy_of(reply) == STRICT for reply in replies)


def test_the_card_frame_has_no_origin_and_only_we_may_embed_it(alice):
    policy = policy_of(browser_of(alice).get("/frame/"))
    assert {"sandbox allow-scripts", "frame-ancestors 'self'", "form-action 'none'"} <= policy

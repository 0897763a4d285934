from django.core.management import call_command


def test_the_openapi_schema_is_valid_and_has_no_gaps(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/cards/{id}/answer/" in (tmp_path / "schema.yaml").read_text()

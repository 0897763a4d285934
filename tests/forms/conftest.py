from tests.security.conftest import admin_ids, manager

__all__ = ["admin_ids", "manager"]

"""Care of the embedded broker, which is kombu's SQLAlchemy transport on a SQLite file of its own."""

from typing import Any, cast

from kombu.transport import sqlalchemy

from srsweb.celery import app


def declare_queues() -> None:
    """Processes that create the same queue at once collide, so the parent does it first."""
    with app.connection_for_write() as connection:
        for queue in app.amqp.queues.values():
            queue(connection.default_channel).declare()


def poll_briskly() -> None:
    # As a transport option this would reach SQLAlchemy's `create_engine` and fail there.
    sqlalchemy.Transport.polling_interval = 0.2


def drop_consumed_messages() -> None:
    """The transport only hides them, and polls slow down as they pile up."""
    with app.connection_for_write() as connection:
        channel = cast(Any, connection.default_channel)
        channel.session.query(channel.message_cls).filter_by(visible=False).delete()
        channel.session.commit()

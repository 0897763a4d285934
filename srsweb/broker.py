"""Sets up and cleans the embedded broker, which is kombu's SQLAlchemy transport on a separate SQLite file."""

from typing import Any, cast

from kombu.transport import sqlalchemy

from srsweb.celery import app


def declare_queues() -> None:
    """Create the queues before the workers start.

    Workers that created the same queue at the same time would conflict.
    """
    with app.connection_for_write() as connection:
        for queue in app.amqp.queues.values():
            queue(connection.default_channel).declare()


def poll_every(seconds: float) -> None:
    # The interval is set on the class, because kombu passes transport options on to SQLAlchemy's
    # `create_engine`, which rejects this one.
    sqlalchemy.Transport.polling_interval = seconds


def drop_consumed_messages() -> None:
    """Delete consumed messages.

    The transport only marks them invisible, and polling slows down as they accumulate.
    """
    with app.connection_for_write() as connection:
        channel = cast(Any, connection.default_channel)
        channel.session.query(channel.message_cls).filter_by(visible=False).delete()
        channel.session.commit()

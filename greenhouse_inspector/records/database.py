"""SQLite or PostgreSQL behind one kind of transaction, brought up to date when opened."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy
from pydantic_core import from_json, to_json
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from greenhouse_inspector.core.capture import new_id
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.records import schema

Row = dict[str, Any]
Connection = sqlalchemy.Connection
_ALEMBIC = threading.Lock()  # it keeps its state in globals
_MIGRATION_LOCK = 0x67726E
_NEXT_REVISION = schema.store.update().values(revision=schema.store.c.revision + 1)
_REVISION = sqlalchemy.select(schema.store.c.revision)
# Without these, a connection whose network has gone waits for a quarter of an hour.
_POSTGRESQL = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 30_000}


class Database:
    def __init__(self, place: Path | str, create: bool = True, patience: float = 30) -> None:
        """`place` is an SQLite file, whose lock is waited `patience` seconds for, or a URL."""
        url = database_url(place)
        self._sqlite = url.get_backend_name() == "sqlite"
        self.name = str(url.database if self._sqlite else url.set(query={}))  # with no password
        if self._sqlite:
            if not create and not Path(self.name).is_file():
                raise InputError(f"{self.name}: no results here; name the folder with --data")
            with blaming(self.name):
                Path(self.name).parent.mkdir(parents=True, exist_ok=True)
        self._engine = sqlalchemy.create_engine(
            url,
            connect_args={"timeout": patience} if self._sqlite else _POSTGRESQL,
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=from_json,
            pool_pre_ping=not self._sqlite,
            max_overflow=-1,
        )
        with self.reading() as connection:
            if _version(connection) != schema.VERSION:
                with _ALEMBIC:
                    self._migrate(connection)
            self.id = str(connection.scalar(sqlalchemy.select(schema.store.c.id)))

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            raise InputError(f"{self.name}: {' '.join(str(error.orig).split())}") from error

    @contextmanager
    def writing(self) -> Iterator[tuple[Connection, int]]:
        """With the revision that its rows are to carry. Writers commit in that order."""
        with self.reading() as connection:
            connection.execute(_NEXT_REVISION)
            yield connection, connection.execute(_REVISION).scalar_one()

    def revision(self) -> int:
        with self.reading() as connection:
            return int(connection.execute(_REVISION).scalar_one())

    def rows(self, query: sqlalchemy.Executable) -> list[Row]:
        with self.reading() as connection:
            return fetch(connection, query)

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self, connection: Connection) -> None:
        from alembic import command, config, util  # slow to import, and seldom needed

        if self._sqlite:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", f"{__package__}:migrations")
        try:
            command.upgrade(settings, "head")
        except util.CommandError as error:
            raise InputError(
                f"{self.name}: schema version {_version(connection)} is newer than this "
                f"program's {schema.VERSION}"
            ) from error
        if connection.scalar(_REVISION) is None:
            connection.execute(schema.store.insert().values(id=new_id(), revision=0))


def fetch(connection: Connection, query: sqlalchemy.Executable, **given: object) -> list[Row]:
    return list(as_rows(connection.execute(query, given)))


def as_rows(result: sqlalchemy.Result[Any]) -> Iterator[Row]:
    names = list(map(str, result.keys()))  # SQLAlchemy's own kind of name is slow to write as JSON
    return (dict(zip(names, row, strict=True)) for row in result)


def put(connection: Connection, table: sqlalchemy.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert each row, or replace the one with its key. Fields that are no column are dropped."""
    if rows:
        names = table.c.keys()
        given = [{name: row.get(name) for name in names} for row in rows]
        connection.execute(_upsert(connection.dialect.name, table), given)


@cache
def _upsert(dialect: str, table: sqlalchemy.Table) -> Any:
    insert: Any = (sqlite if dialect == "sqlite" else postgresql).insert(table)
    changed = {c.name: insert.excluded[c.name] for c in table.c if not c.primary_key}
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changed)


def _version(connection: Connection) -> str | None:
    if not sqlalchemy.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def database_url(place: Path | str) -> sqlalchemy.URL:
    if isinstance(place, Path):
        return sqlalchemy.URL.create("sqlite", database=str(place))
    try:
        url = sqlalchemy.make_url(place)
    except (ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() in ("postgres", "postgresql") and "@" not in (url.host or ""):
        return url.set(drivername="postgresql+psycopg")
    if url and url.drivername == "sqlite" and url.database:
        return url
    raise InputError(
        "the database's URL must be like postgresql://user:password@host/name, with any @ in the "
        "password written as %40"
    )

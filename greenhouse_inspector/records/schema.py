"""The database's tables."""

from sqlalchemy import JSON, Column, Float, Integer, MetaData, Table, Text, UniqueConstraint

SCHEMA_VERSION = 1
metadata = MetaData()

schema = Table("schema", metadata, Column("version", Integer, primary_key=True))

# One row for each crop and set of models that a capture went through.
analyses = Table(
    "analyses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("capture", Text, nullable=False),
    Column("crop", Text, nullable=False),
    Column("models", Text, nullable=False),
    Column("revision", Integer, nullable=False),  # the highest is current
    Column("source", Text, nullable=False),
    Column("time", Text),
    Column("robot", Text),
    Column("patrol", Text, index=True),
    UniqueConstraint("capture", "crop", "models"),
)

observations = Table(
    "observations",
    metadata,
    Column("analysis", Integer, primary_key=True),
    Column("index", Integer, primary_key=True),
    Column("label", Text, nullable=False),
    Column("score", Float),
    Column("slot", Text, index=True),
    Column("track", Integer),
    Column("box", JSON),
    Column("mask", Text),
    Column("mask_id", Integer),
    Column("position", JSON),
    Column("frame", Text),
    Column("traits", JSON, nullable=False),
    Column("flags", JSON, nullable=False),
    Column("features", JSON, nullable=False),
)

stops = Table(
    "stops",
    metadata,
    Column("patrol", Text, primary_key=True),
    Column("stop", Text, primary_key=True),
    Column("outcome", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("capture", Text),
)

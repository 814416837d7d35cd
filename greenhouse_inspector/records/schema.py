"""The database's tables. A change here needs a migration, and a test holds the two together.

Times are seconds since 1970. A lineage is a growing place followed through declared moves, from
one harvest or replanting to the next. A round is a patrol, or a day for captures that have none.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

VERSION = "0002"
metadata = MetaData()

# One row. Each write raises `revision`, which also makes writers take turns.
store = Table(
    "store",
    metadata,
    Column("id", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),
)

# How much of each robot's own store has been copied here.
copied = Table(
    "copied",
    metadata,
    Column("store", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),
)

benches = Table(
    "benches",
    metadata,
    Column("name", Text, primary_key=True),
    Column("settings", JSON, nullable=False),
    Column("revision", BigInteger, nullable=False),
)

# One row for each crop and set of models that a capture went through.
analyses = Table(
    "analyses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("capture", Text, nullable=False),
    Column("crop", Text, nullable=False),
    Column("models", Text, nullable=False),
    Column("current", Boolean, nullable=False),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("source", Text, nullable=False),
    Column("time", Double, index=True),
    Column("robot", Text),
    Column("patrol", Text, index=True),
    UniqueConstraint("capture", "crop", "models", name="one_analysis"),
)

# One row for each of the robot's own captures that a crop has answered, in the order answered.
# A crop that follows things has `settled` it once all of its patrol is handed over.
answers = Table(
    "answers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("capture", Text, nullable=False),
    Column("crop", Text, nullable=False),
    Column("patrol", Text, index=True),
    Column("error", Text),
    Column("settled", Boolean, nullable=False),
    UniqueConstraint("crop", "capture", name="one_answer"),
)

observations = Table(
    "observations",
    metadata,
    Column("analysis", Integer, primary_key=True),
    Column("index", Integer, primary_key=True),
    Column("lineage", Text),
    Column("round", Text),
    Column("label", Text, nullable=False),
    Column("score", Double),
    Column("slot", Text),
    Column("track", Integer),
    Column("box", JSON),
    Column("mask", Text),
    Column("mask_id", Integer),
    Column("position", JSON),
    Column("frame", Text),
    Column("traits", JSON, nullable=False),
    Column("flags", JSON, nullable=False),
    Column("features", JSON, nullable=False),
    Index("views_of_a_plant", "round", "lineage"),
)

# A plant's views in one round, merged. Derived from the tables above and from `events`.
measurements = Table(
    "measurements",
    metadata,
    Column("round", Text, primary_key=True),
    Column("lineage", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("plant", Text, index=True),
    Column("missing", Boolean, nullable=False),
    Column("size", Double),
    Column("weight", Double),
    Column("slot", Text),
    Column("crop", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("robot", Text),
    Column("patrol", Text),
    Column("capture", Text, nullable=False),  # with `index`, the best view
    Column("index", Integer, nullable=False),
    Column("views", Integer, nullable=False),
    Column("position", JSON, nullable=False),
    Column("flags", JSON, nullable=False),
    Column("traits", JSON, nullable=False),
    Index("history", "lineage", "time", "round", "plant", "missing", "size", "weight"),
)

# What stands in the greenhouse now, as last measured. Derived too.
plants = Table(
    "plants",
    metadata,
    Column("lineage", Text, primary_key=True),
    Column("plant", Text),
    Column("crop", Text, nullable=False, index=True),
    Column("bench", Text, index=True),
    Column("slot", Text),
    Column("x", Double, nullable=False, index=True),
    Column("y", Double, nullable=False),
    Column("time", Double, nullable=False),
    Column("round", Text, nullable=False),
    Column("missing", Boolean, nullable=False),
    Column("cohort", Text, nullable=False),  # shared by the plants that were set out together
    Column("planted", Double),
    Column("size", Double),
    Column("weight", Double),
    Column("greenness", Double),
    Column("celsius", Double),
    Column("values", JSON, nullable=False),
    Column("history", LargeBinary, nullable=False),  # time and weight, as little-endian doubles
)

events = Table(
    "events",
    metadata,
    Column("id", Text, primary_key=True),
    Column("bench", Text, nullable=False, index=True),
    Column("event", JSON, nullable=False),
    Column("undone", Boolean, nullable=False),
    Column("revision", BigInteger, nullable=False),
)

stops = Table(
    "stops",
    metadata,
    Column("patrol", Text, primary_key=True),
    Column("stop", Text, primary_key=True),
    Column("robot", Text),
    Column("outcome", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("captures", JSON, nullable=False),
    Column("revision", BigInteger, nullable=False, index=True),
)

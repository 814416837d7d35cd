"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "analyses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("capture", sa.Text(), nullable=False),
        sa.Column("crop", sa.Text(), nullable=False),
        sa.Column("models", sa.Text(), nullable=False),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=True),
        sa.Column("robot", sa.Text(), nullable=True),
        sa.Column("patrol", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("capture", "crop", "models", name="one_analysis"),
    )
    op.create_index(op.f("ix_analyses_patrol"), "analyses", ["patrol"], unique=False)
    op.create_index(op.f("ix_analyses_revision"), "analyses", ["revision"], unique=False)
    op.create_index(op.f("ix_analyses_time"), "analyses", ["time"], unique=False)
    op.create_table(
        "benches",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "copied",
        sa.Column("store", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("store"),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("bench", sa.Text(), nullable=False),
        sa.Column("event", sa.JSON(), nullable=False),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_events_bench"), "events", ["bench"], unique=False)
    op.create_table(
        "measurements",
        sa.Column("round", sa.Text(), nullable=False),
        sa.Column("lineage", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("plant", sa.Text(), nullable=True),
        sa.Column("missing", sa.Boolean(), nullable=False),
        sa.Column("size", sa.Double(), nullable=True),
        sa.Column("weight", sa.Double(), nullable=True),
        sa.Column("slot", sa.Text(), nullable=True),
        sa.Column("crop", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("robot", sa.Text(), nullable=True),
        sa.Column("patrol", sa.Text(), nullable=True),
        sa.Column("capture", sa.Text(), nullable=False),
        sa.Column("index", sa.Integer(), nullable=False),
        sa.Column("views", sa.Integer(), nullable=False),
        sa.Column("position", sa.JSON(), nullable=False),
        sa.Column("flags", sa.JSON(), nullable=False),
        sa.Column("traits", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("round", "lineage"),
    )
    op.create_index(
        "history",
        "measurements",
        ["lineage", "time", "round", "plant", "missing", "size", "weight"],
        unique=False,
    )
    op.create_index(op.f("ix_measurements_plant"), "measurements", ["plant"], unique=False)
    op.create_index(op.f("ix_measurements_revision"), "measurements", ["revision"], unique=False)
    op.create_table(
        "observations",
        sa.Column("analysis", sa.Integer(), nullable=False),
        sa.Column("index", sa.Integer(), nullable=False),
        sa.Column("lineage", sa.Text(), nullable=True),
        sa.Column("round", sa.Text(), nullable=True),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("slot", sa.Text(), nullable=True),
        sa.Column("track", sa.Integer(), nullable=True),
        sa.Column("box", sa.JSON(), nullable=True),
        sa.Column("mask", sa.Text(), nullable=True),
        sa.Column("mask_id", sa.Integer(), nullable=True),
        sa.Column("position", sa.JSON(), nullable=True),
        sa.Column("frame", sa.Text(), nullable=True),
        sa.Column("traits", sa.JSON(), nullable=False),
        sa.Column("flags", sa.JSON(), nullable=False),
        sa.Column("features", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("analysis", "index"),
    )
    op.create_index("views_of_a_plant", "observations", ["round", "lineage"], unique=False)
    op.create_table(
        "plants",
        sa.Column("lineage", sa.Text(), nullable=False),
        sa.Column("plant", sa.Text(), nullable=True),
        sa.Column("crop", sa.Text(), nullable=False),
        sa.Column("bench", sa.Text(), nullable=True),
        sa.Column("slot", sa.Text(), nullable=True),
        sa.Column("x", sa.Double(), nullable=False),
        sa.Column("y", sa.Double(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("round", sa.Text(), nullable=False),
        sa.Column("missing", sa.Boolean(), nullable=False),
        sa.Column("cohort", sa.Text(), nullable=False),
        sa.Column("planted", sa.Double(), nullable=True),
        sa.Column("size", sa.Double(), nullable=True),
        sa.Column("weight", sa.Double(), nullable=True),
        sa.Column("greenness", sa.Double(), nullable=True),
        sa.Column("celsius", sa.Double(), nullable=True),
        sa.Column("values", sa.JSON(), nullable=False),
        sa.Column("history", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("lineage"),
    )
    op.create_index(op.f("ix_plants_bench"), "plants", ["bench"], unique=False)
    op.create_index(op.f("ix_plants_crop"), "plants", ["crop"], unique=False)
    op.create_index(op.f("ix_plants_x"), "plants", ["x"], unique=False)
    op.create_table(
        "stops",
        sa.Column("patrol", sa.Text(), nullable=False),
        sa.Column("stop", sa.Text(), nullable=False),
        sa.Column("robot", sa.Text(), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("captures", sa.JSON(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("patrol", "stop"),
    )
    op.create_index(op.f("ix_stops_revision"), "stops", ["revision"], unique=False)
    op.create_table(
        "store",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )

"""The user's corrections, and each run's answers from the register."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass

"""What the queue needs in order to look for websites."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pass

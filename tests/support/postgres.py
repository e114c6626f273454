"""A throw-away PostgreSQL cluster on loopback, from the server's binaries on this machine."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

PASSWORD = "tajne-heslo-k-databazi"


def binaries():
    on_path = shutil.which("initdb")
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or ([Path(on_path)] if on_path else [])
    return found[-1].parent if found else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def cluster():
    """Yields the server's URL, with a password and without a database."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    # Not under pytest's folder, which that user may not enter.
    with tempfile.TemporaryDirectory(prefix="firmy-postgres-") as folder:
        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(PASSWORD)

        def run(program, *arguments):
            subprocess.run(
                [binaries() / program, "-D", "data", *arguments], cwd=folder, user=user, check=True, capture_output=True
            )

        port = free_port()
        run(
            "initdb",
            "-U",
            "firmy",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--no-sync",
            "--no-locale",
            "-E",
            "UTF8",
        )
        run("pg_ctl", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -F", "start")
        try:
            yield f"postgresql://firmy:{PASSWORD}@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")

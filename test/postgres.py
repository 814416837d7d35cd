import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg

_names = count()


class Postgres:
    """A real server of the tests' own, on a socket in its own folder."""

    def __init__(self, programs):
        self._programs, self.folder = programs, Path(tempfile.mkdtemp(prefix="pg"))
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=grower", "--encoding=UTF8")

    def start(self):
        options = f"-k {self.folder} -c listen_addresses= -c fsync=off"
        self._run("pg_ctl", "-w", "-o", options, "-l", self.folder / "log", "start")

    def stop(self):
        self._run("pg_ctl", "-w", "-m", "immediate", "stop")

    def new_url(self):
        name = f"site{next(_names)}"
        with psycopg.connect(
            host=self.folder, user="grower", dbname="postgres", autocommit=True
        ) as c:
            c.execute(f"CREATE DATABASE {name}")
        return f"postgresql://grower:secret@/{name}?host={self.folder}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, user=self._user, cwd="/", stdout=subprocess.DEVNULL)

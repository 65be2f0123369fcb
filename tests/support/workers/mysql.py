"""Runs in the environment that has MySQL. The server has a socket in the worker's folder."""

import atexit
import getpass
import subprocess
import time
from pathlib import Path
from typing import Any

import pymysql

from tests.support.workers.serve import serve


class MySql:
    def __init__(self) -> None:
        socket = Path("socket").resolve()
        command = ["mysqld", "--no-defaults", f"--user={getpass.getuser()}"]
        command += [f"--datadir={Path('data').resolve()}", "--innodb-flush-method=nosync"]
        subprocess.run([*command, "--initialize-insecure"], check=True)
        server = subprocess.Popen(
            [*command, "--skip-networking", "--mysqlx=OFF", f"--socket={socket}"],
            stdin=subprocess.DEVNULL,
        )
        atexit.register(server.kill)
        while not socket.exists() and server.poll() is None:
            time.sleep(0.1)
        # Sextant compares strings by their bytes.
        self._connection = pymysql.connect(
            unix_socket=str(socket), user="root", collation="utf8mb4_0900_bin"
        )
        self.rows("CREATE DATABASE test COLLATE utf8mb4_0900_bin")
        self.rows("USE test")

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        cursor = self._connection.cursor()
        cursor.execute(sql)
        return list(cursor.fetchall())


if __name__ == "__main__":
    serve(MySql)

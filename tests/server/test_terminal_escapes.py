"""A name that somebody else chose cannot drive the reader's terminal."""

import json
import os
import pty
import subprocess

import pytest

from tests.support.failure import fails
from tests.support.paths import PROGRAM


def on_a_terminal(*arguments):
    """All that the program writes there."""
    screen, device = pty.openpty()
    command = [str(word) for word in (PROGRAM, *arguments)]
    environment = os.environ | {"NO_COLOR": "1"}
    subprocess.run(command, stdout=device, stderr=device, env=environment, check=False)
    os.write(device, b"the end")
    shown = b""
    while not shown.endswith(b"the end"):
        shown += os.read(screen, 65536)
    os.close(screen)
    os.close(device)
    return shown.decode().replace("\x1b[K", "")  # with which a progress bar erases itself


@pytest.mark.parametrize("control", ["\x1b", "\x9b", "\x07"], ids=ascii)
def test_names_send_no_escapes_to_a_terminal(server, tmp_path, control):
    name = f"invoice{ord(control)}"
    table, file = f'"{name}{control}c"', tmp_path / "named.csv"
    file.write_text(f"a{control}c\n1\n")
    address = ("--server", server.address)
    shown = [on_a_terminal("stats", "push", table, file, *address)]
    for arguments in (
        ("plan", "-c", f"TABLE {name}"),
        ("plan", "--why", "-c", f"TABLE {table}"),
        ("plan", "--engine", "duckdb", "--format", "sql", "-c", f"TABLE {table}"),
        ("plan", "--format", "dot", "-c", f"TABLE {table}"),
        ("plan", "--format", "json", "-c", f"TABLE {table}"),
        ("sql", "-c", f"EXPLAIN TABLE {table}"),
        *(
            ("sql", "--format", form, "-c", f"SELECT 1 AS {table}")
            for form in ("table", "csv", "json")
        ),
        ("load", f'"owned_{name}{control}c"', file),
        ("stats", "show", table),
        ("stats", "drop", table, "--partition", control),
    ):
        shown.append(on_a_terminal(*arguments, *address))
    assert all(name in text and control not in text for text in shown), shown
    with fails("NOT_FOUND", f"\\u{ord(control):04x}"):
        server.client.plan(f"TABLE {name}")
    assert control not in server.log()

    piped = server.cli("sql", "--format", "json", "-c", f"SELECT 1 AS {table}")
    assert json.loads(piped.stdout) == [{table.strip('"'): 1}]

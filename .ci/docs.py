"""Checks the manual: its links, and the commands in the README and the guides.

    python3 .ci/docs.py path/to/relay-receiver

The `sh` blocks of a page run in one shell, in a copy of the files that they use. A comment
`# prints: text` says that its block must print that text. A block after the line
`<!-- not run: reason -->` is left out.
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

PAGES = [*Path().glob("*.md"), *Path("docs").rglob("*.md")]
RUNNABLE = [Path("README.md"), *sorted(Path("docs/guides").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: .*? -->\n)?```sh\n(.*?)```", re.DOTALL)
END_OF_BLOCK = "=== end of block ==="


# `cargo run` is the binary that is built already, and .ci/run has run `cargo test`.
CARGO = """#!/bin/sh
case "$*" in
  test) ;;
  "run -- demo") exec relay-receiver demo --once ;;
  "run -- "*) shift 2; exec relay-receiver "$@" ;;
  *) exit 2 ;;
esac
"""


def prose(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in re.findall(r"\]\((?!https?://)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page}: the link {link} leads nowhere")
    return broken


def run(script: str, binary: Path, folder: Path) -> tuple[int, str]:
    """Returns the exit code and the output."""
    for name in ["examples", "fixtures"]:
        shutil.copytree(name, folder / name)
    shutil.copy(".env.example", folder)
    (folder / "bin").mkdir()
    (folder / "bin/relay-receiver").symlink_to(binary)
    (folder / "bin/cargo").write_text(CARGO)
    (folder / "bin/cargo").chmod(0o755)
    with (folder / "output.txt").open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-e", "-o", "pipefail", "-c", script + "\nwait"],
            cwd=folder,
            env={"PATH": f"{folder}/bin:{os.environ['PATH']}", "LANG": "C.UTF-8"},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            code = shell.wait(timeout=180)
        finally:
            # A page that fails halfway leaves its receiver running.
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    return code, (folder / "output.txt").read_text(errors="replace")


def failed_commands(page: Path, binary: Path) -> list[str]:
    blocks = [code for skipped, code in BLOCK.findall(page.read_text()) if not skipped]
    script = "".join(f"{block}echo '{END_OF_BLOCK}'\n" for block in blocks)
    with tempfile.TemporaryDirectory() as folder:
        code, output = run(script, binary, Path(folder))
    if code != 0:
        return [f"{page}: a command exited with {code}:\n{output[-2000:]}"]
    return [
        f"{page}: expected {text} in:\n{printed[-2000:]}"
        for block, printed in zip(blocks, output.split(END_OF_BLOCK), strict=False)
        for text in re.findall(r"# prints: (.*)", block)
        if text not in printed
    ]


def main() -> None:
    # The pages use the default ports, and must not reach a receiver that is someone else's.
    for port in [8080, 8081]:
        socket.create_server(("127.0.0.1", port)).close()
    faults = [fault for page in PAGES for fault in broken_links(page)]
    for page in RUNNABLE:
        faults += failed_commands(page, Path(sys.argv[1]).resolve())
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()

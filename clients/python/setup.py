"""Adds the API's messages to the wheel, as the package sextant.v1."""

from importlib import resources
from pathlib import Path

from grpc_tools import protoc
from setuptools import setup
from setuptools.command.build_py import build_py

PROTO = Path(__file__).resolve().parents[2] / "proto"


class BuildWithMessages(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        includes = [f"-I{PROTO}", f"-I{resources.files('grpc_tools') / '_proto'}"]
        outputs = [f"--python_out={self.build_lib}", f"--pyi_out={self.build_lib}"]
        files = [str(path) for path in sorted(PROTO.glob("sextant/v1/*.proto"))]
        if protoc.main(["protoc", *includes, *outputs, *files]) != 0:
            raise RuntimeError(f"the messages in {PROTO} did not compile")
        Path(self.build_lib, "sextant/v1/py.typed").touch()


setup(cmdclass={"build_py": BuildWithMessages})

"""Builds the C core and its binding into one extension, for the stable ABI of Python 3.11."""

from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

HOST_CODE = ("include", "core", "host", "python")  # csrc/bios is guest code

# The optimisation level is here because a user's CFLAGS replaces Python's own.
UNIX_FLAGS = ["-std=c11", "-O2", "-g1", "-fvisibility=hidden", "-fno-lto", "-pthread"]
# The ops use up the host's predictor of indirect jumps, so a switch is quicker as comparisons.
UNIX_FLAGS += ["-fno-jump-tables"]
MSVC_FLAGS = ["/std:c11", "/O2", "/experimental:c11atomics"]


def files(pattern: str) -> list[str]:
    return sorted(p.as_posix() for part in HOST_CODE for p in Path("csrc", part).rglob(pattern))


class BuildExtension(build_ext):
    """Chooses the flags once the compiler is known."""

    def build_extension(self, ext: Extension) -> None:
        ext.extra_compile_args = MSVC_FLAGS if self.compiler.compiler_type == "msvc" else UNIX_FLAGS
        super().build_extension(ext)


setup(
    ext_modules=[
        Extension(
            "gbaemu._core",
            sources=files("*.c"),
            depends=files("*.h"),
            include_dirs=["csrc", "csrc/include"],
            define_macros=[("Py_LIMITED_API", "0x030B0000")],
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildExtension},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)

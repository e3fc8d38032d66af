"""Cross-compiles wheels with Zig's clang, and runs the one for Windows under Wine."""

import os
import shutil
import subprocess
import sys
import tomllib

from tests.install.environment import DEMO, ROOT, Environment, run

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
# NumPy needs functions that Wine's C runtime lacks, and the one that comes with Python has.
WINE_SETTINGS = {"WINEDLLOVERRIDES": "ucrtbase=n,b", "WINEDEBUG": "-all", "PYTHONPATH": ""}
# Prints the DLLs that the extension needs, and fails on one that Windows and Python do not bring.
LIST_DLLS = """
import pefile, sys
names = [entry.dll.decode().lower() for entry in pefile.PE(sys.argv[1]).DIRECTORY_ENTRY_IMPORT]
print(*names)
assert all(name.startswith(("api-ms-win-crt-", "kernel32.", "python3.")) for name in names)
"""


class CrossBuilder:
    def __init__(self, work):
        self.work, self.source = work, work / "clone"
        run("git", "clone", "-q", ROOT, self.source)
        self.tools = Environment(work / "builder", sys.executable)
        self.tools.install("build", "pefile", "wheel", "ziglang")

    def wheel(self, target, tag, dist, *, compile_flags="", link_flags="", name="_core.abi3.so"):
        """Builds with setup.py, and then gives the wheel its platform. Returns the extension."""
        compiler = f"{self.tools.scripts / 'python'} -m ziglang cc -target {target}"
        settings = {
            "CC": compiler,
            "CFLAGS": f"-DNDEBUG -fwrapv {compile_flags}",
            "LDSHARED": f"{compiler} -shared -s {link_flags}",
        }
        out = self.work / tag
        shutil.rmtree(self.source / "build", ignore_errors=True)
        self.tools.python("-m", "build", "-q", "-w", "-o", out, self.source, env=settings)
        self.tools.python("-m", "wheel", "unpack", "-d", out / "files", *out.glob("*.whl"))
        (files,) = (out / "files").iterdir()
        extension = (files / "gbaemu/_core.abi3.so").rename(files / "gbaemu" / name)
        self.tools.python("-m", "wheel", "pack", "-d", out, files)
        self.tools.python(
            "-m", "wheel", "tags", "--remove", "--platform-tag", tag, *out.glob("*.whl")
        )
        dist.mkdir(parents=True, exist_ok=True)
        shutil.copy(*out.glob("*.whl"), dist)
        return extension


def build_macos(work, dist):
    """With this machine's Python headers, whose stable ABI is the same there."""
    builder = CrossBuilder(work)
    for processor, name in ("aarch64", "arm64"), ("x86_64", "x86_64"):
        builder.wheel(
            f"{processor}-macos.11.0",
            f"macosx_11_0_{name}",
            dist,
            link_flags="-undefined dynamic_lookup",
        )


def check_windows(work, dist):
    python = work / "python"
    conda = ["micromamba", "create", "-q", "-y", "-c", "conda-forge", "--platform", "win-64"]
    run(*conda, "-p", python, "python=3.11")
    builder = CrossBuilder(work)
    extension = builder.wheel(
        "x86_64-windows-gnu",
        "win_amd64",
        dist,
        # Unlike other compilers, Zig keeps frame pointers, and every handler would pay for one.
        compile_flags=f"-I{python / 'include'} -fomit-frame-pointer",
        link_flags=str(python / "libs/python3.lib"),
        name="_core.pyd",
    )
    builder.tools.python("-c", LIST_DLLS, extension)

    # The dependencies are fetched from here, since Wine may have no way to the package index.
    (wheel,) = dist.glob("*win_amd64.whl")
    target = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:"]
    wanted = [f"{wheel}[test]", "colorama", "pip"]
    builder.tools.python("-m", "pip", "download", "-q", "-d", work / "wheels", *target, *wanted)
    shutil.rmtree(builder.source / "gbaemu")
    shutil.rmtree(builder.source / "gbaemu.egg-info")
    install_and_test(work)


def wine(work, program, *arguments):
    """Python under Wine can use pipes as its standard streams, but not files."""
    print("+ wine", program, *(word.strip().partition("\n")[0] for word in arguments), flush=True)
    done = subprocess.run(
        ["wine", program, *arguments],
        cwd=work / "clone",
        env=os.environ | WINE_SETTINGS | {"WINEPREFIX": str(work / "wine")},
        input=b"",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    print(done.stdout.decode(errors="replace"), flush=True)
    done.check_returncode()


def install_and_test(work):
    python = "../python/python.exe"
    wine(work, "winecfg", "-v", "win10")
    (pip,) = (work / "wheels").glob("pip-*.whl")
    offline = ["-q", "--no-compile", "--no-index", "--find-links", "../wheels"]
    wine(work, python, f"../wheels/{pip.name}/pip", "install", *offline, "gbaemu[test]")
    wine(work, python, "-c", DEMO)
    picture = "d\u00e9mo.png"
    wine(work, "../python/Scripts/gbaemu.exe", "run", "--frames", "120", "--screenshot", picture)
    assert (work / "clone" / picture).read_bytes().startswith(b"\x89PNG")
    wine(work, python, *PROJECT["tool"]["cibuildwheel"]["test-command"].split()[1:])

"""A Jupyter of the tests' own: its settings, its kernel and a JupyterLab on loopback."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[3]
PATIENCE = 60  # seconds, for a busy machine


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")


def isolated(folder):
    """Return the environment of a Jupyter that keeps to `folder` and runs this Python."""
    import anywidget

    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel = {"argv": argv, "display_name": "Python 3", "language": "python"}
    write_json(folder / "data/kernels/python3/kernel.json", kernel)
    # The packages' own prefix, which is not sys.prefix if they were added by a .pth file.
    shares = [parent / "share/jupyter" for parent in Path(anywidget.__file__).parents]
    installed = [share for share in shares if (share / "labextensions/anywidget").exists()][:1]
    lab = [str(share / "lab") for share in installed if (share / "lab").exists()]
    return ({"JUPYTERLAB_DIR": lab[0]} if lab else {}) | {
        "JUPYTER_PATH": os.pathsep.join(map(str, [folder / "data", *installed])),
        "JUPYTER_CONFIG_DIR": str(folder / "config"),
        "JUPYTER_DATA_DIR": str(folder / "data"),
        "JUPYTER_RUNTIME_DIR": str(folder / "runtime"),
        "IPYTHONDIR": str(folder / "ipython"),
    }


def _wait_for_port(server, folder):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for path in folder.glob("runtime/jpserver-*.json"):
            if (text := path.read_text(encoding="utf-8")).rstrip().endswith("}"):
                return json.loads(text)["port"]
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{(folder / 'lab.log').read_text()}")


@contextmanager
def jupyterlab(folder):
    """Serve `folder / "work"`, and yield the server's address and its token."""
    settings = folder / "config/lab/user-settings/@jupyterlab"
    quiet = {"fetchNews": "false", "checkForUpdates": False}
    write_json(settings / "apputils-extension/notification.jupyterlab-settings", quiet)
    write_json(
        settings / "notebook-extension/tracker.jupyterlab-settings", {"windowingMode": "none"}
    )
    (folder / "work").mkdir(exist_ok=True)
    token = secrets.token_hex(16)
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": 0,
        "ServerApp.open_browser": False,
        "ServerApp.allow_root": True,
        "ServerApp.root_dir": folder / "work",
        "ServerApp.terminals_enabled": False,
        "LanguageServerManager.autodetect": False,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.news_url": None,
        "LabApp.extension_manager": "readonly",
        "LabApp.expose_app_in_browser": True,
    }
    command = [sys.executable, "-m", "jupyterlab", *(f"--{k}={v}" for k, v in options.items())]
    environment = os.environ | isolated(folder) | {"JUPYTER_TOKEN": token}
    with (folder / "lab.log").open("wb") as log:
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log, cwd=folder)
    try:
        yield f"http://127.0.0.1:{_wait_for_port(server, folder)}", token
    finally:
        server.terminate()  # which also stops its kernels
        try:
            server.wait(PATIENCE)
        finally:
            server.kill()

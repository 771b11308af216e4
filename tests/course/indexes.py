"""Stand-ins for package indexes, on loopback, and a tiny course that installs from them."""

import contextlib
import functools
import sysconfig
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class Index:
    def __init__(self, folder):
        self.folder, self.url, self.requests = folder, "", []

    def add(self, name, version, *requires, main=""):
        """Publish a wheel whose module knows its version."""
        info, project = f"{name}-{version}.dist-info", self.folder / name
        project.mkdir(parents=True, exist_ok=True)
        fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        files = {
            f"{name}/__init__.py": f"__version__ = {version!r}",
            f"{name}/__main__.py": main,
            f"{info}/METADATA": "\n".join(fields + [f"Requires-Dist: {r}" for r in requires]),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        }
        files[f"{info}/RECORD"] = "\n".join(f"{path},," for path in [*files, f"{info}/RECORD"])
        with zipfile.ZipFile(project / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            for path, text in files.items():
                wheel.writestr(path, text + "\n")

    def downloads(self, client=""):
        """The packages whose wheels were fetched, by any client or by "uv" or "pip"."""
        wheels = (
            path for path, by in self.requests if path.endswith(".whl") and by.startswith(client)
        )
        return {path.split("/")[1] for path in wheels}


@contextlib.contextmanager
def serving_index(folder):
    """A listing of folders is all that the simple repository API asks for."""
    index = Index(folder)

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            index.requests.append((self.path, self.headers["User-Agent"]))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=folder)
    ) as server:
        index.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield index
        finally:
            server.shutdown()


def tiny_course(root):
    """It needs only `torch`, and is built by the tests' own hatchling, as the real one is."""
    root.mkdir()
    (root / "marker.py").write_text("")
    (root / "constraints.txt").write_text("torch==2.13.0\n")
    (root / "backend.py").write_text(
        f"import sys; sys.path.append({sysconfig.get_path('purelib')!a})\n"
        "from hatchling.build import build_editable, build_wheel\n"
    )
    (root / "pyproject.toml").write_text(
        'build-system = {requires = [], build-backend = "backend", backend-path = ["."]}\n'
        'project = {name = "control-with-rl", version = "1", dependencies = ["torch"]}\n'
        'tool.hatch.build.targets.wheel = {only-include = ["marker.py"], dev-mode-dirs = ["."]}\n'
    )
    return root

import ntpath
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

from facefit.core.support import files


def test_paths_on_two_windows_drives(monkeypatch):
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath))
    monkeypatch.setattr(files, "PurePath", PureWindowsPath)

    class Windows(PureWindowsPath):
        resolve = absolute = lambda self: self

    c, d = Windows("C:/work/out"), Windows("D:/photos")
    assert files.path_from(c, d / "a.png") == d / "a.png"
    assert files.path_from(c, c.parent / "a.png") == Path("..\\a.png")
    assert files.mirrored_folders({c, d}, Path("o")) == {
        c: Path("o/C/work/out"),
        d: Path("o/D/photos"),
    }

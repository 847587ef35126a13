import pytest

from facefit.core import FacefitError
from facefit.core.datasets.scheme_file import read_scheme
from facefit.core.model.scheme import Scheme


def test_a_scheme_file_overrides_only_what_it_says(tmp_path):
    path, base = tmp_path / "scheme.toml", Scheme(4, contours=((0, 1),))
    path.write_bytes(b"\xef\xbb\xbfFace = false\r\nmirror_pairs = [[0, 3]]\r\n")
    assert read_scheme(path, base) == Scheme(
        4, face=False, contours=((0, 1),), mirror_pairs=((0, 3),)
    )
    for text, cause in (
        ("contours = [[0, 9]]", "missing point"),
        ("mirrors = []", "unknown"),
        ("face = 3", "bool.*`face`"),
        ("face", "line 1|end of"),
    ):
        path.write_text(text)
        with pytest.raises(FacefitError, match=cause):
            read_scheme(path, base)

import os

from conftest import sylcap


def test_captioning_leaves_nothing_behind(tmp_path):
    """Left to itself, ONNX Runtime writes a device identifier and a queue of reports under the home folder."""
    (home := tmp_path / "home").mkdir()
    result = sylcap("caption", "--sample", env={"HOME": str(home), "PATH": os.environ["PATH"]}, cwd=home)
    assert result.stdout.startswith("Good morning")
    assert list(home.iterdir()) == []

import shutil

import pytest
from conftest import sylcap

from sylcap import Captioner, Settings, SylcapError
from sylcap.settings import PACKAGED_MODELS


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (path := tmp_path / "settings.yaml").write_bytes(text.encode(encoding))
        return Settings.load(path)

    return load


@pytest.mark.parametrize(
    "text",
    [
        "units: syllables\nreview: off\nmicrophone: Caméra\n",
        "\ufeffunits: syllables\r\n\r\nreview: off\r\nmicrophone: Caméra",
        "Units :  SYLLABLES  \n# why not\nREVIEW: 'Off'\nmicrophone: Came\u0301ra \nformat:\n",
        " units:\tsyllables\nreview: off\t\n   microphone: Caméra\n",
    ],
)
def test_typed_files_equal_clean_ones(load, text):
    assert load(text) == Settings(units="syllables", review="off", microphone="Caméra")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("unit: words", "'unit'; did you mean 'units'"),
        ("units: sylables", "'sylables'; did you mean 'syllables'"),
        ("units: words\nunits: phones", "given twice"),
        ("units: words\nUnits: phones", "given twice"),
        ("units: [words]", "a single value"),
        ("units = words", "name: value"),
        ("units: 'words", "not valid YAML"),
    ],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(SylcapError, match=f"settings.yaml.*{message}"):
        load(text)


def test_another_encoding_is_named(load):
    with pytest.raises(SylcapError, match="save it again as UTF-8"):
        load("units: words", "utf-16")


def test_an_empty_file_is_the_defaults_and_paths_start_at_the_file(load, tmp_path):
    assert load("# nothing yet\n") == Settings()
    assert load("models: mine").models == tmp_path / "mine"


def test_flags_beat_the_users_file_which_beats_defaults(tmp_path):
    (folder := tmp_path / "config/sylcap").mkdir(parents=True)
    (folder / "settings.yaml").write_text("units: syllables\nformat: jsonl\n")
    assert sylcap("caption", "--sample", "--format", "text").stdout.startswith("Guud mor-ning\n")


def test_missing_and_damaged_models_are_named(tmp_path):
    with pytest.raises(SylcapError, match=r"no pack for language 'xx'.*it has: en"):
        Captioner(lang="xx")
    shutil.copytree(PACKAGED_MODELS, models := tmp_path / "models")
    (models / "review/model.onnx").write_bytes(b"version https://git-lfs")
    with pytest.raises(SylcapError, match=r"review/model\.onnx is damaged"):
        Captioner(models=models)
    assert Captioner(models=models, review="off").flush() == []

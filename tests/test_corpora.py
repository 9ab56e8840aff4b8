import pytest

from sylcap.errors import SylcapError
from sylcap_tools.corpora import Clip, read_corpus


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


@pytest.mark.parametrize(
    "manifest",
    [
        'path\ttext\na.wav\tSay "café"\n',
        '\ufeff\r\n Text \tPATH\t\r\n\r\n Say \xa0"cafe\u0301" \t a.wav\t\r\n\t\t\r\n',
        '"path"\t"text"\n"a.wav"\t"Say ""café"""',
    ],
)
def test_typed_manifests_equal_clean_ones(tmp_path, manifest):
    write(tmp_path, {"manifest.tsv": manifest, "a.wav": ""})
    assert read_corpus(tmp_path) == [Clip(tmp_path / "a.wav", 'Say "café"')]


def test_librispeech_and_common_voice_folders(tmp_path):
    write(tmp_path, {"ls/19/198/19-198.trans.txt": "19-198-0000 CHAPTER ONE\n", "cv/clips/a.mp3": ""})
    write(tmp_path, {"cv/validated.tsv": 'client_id\tpath\tsentence\nabc\ta.mp3\t"Go, he said\n'})
    write(tmp_path, {"cv/dev.tsv": "client_id\tpath\tsentence\nabc\ta.mp3\tGo\n"})
    assert read_corpus(tmp_path / "ls") == [Clip(tmp_path / "ls/19/198/19-198-0000.flac", "CHAPTER ONE", "19")]
    assert read_corpus(tmp_path / "cv") == [Clip(tmp_path / "cv/clips/a.mp3", '"Go, he said', "abc")]
    assert read_corpus(tmp_path / "cv/dev.tsv") == [Clip(tmp_path / "cv/clips/a.mp3", "Go", "abc")]


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("path,text\na.wav,hello", "with a tab between"),
        ("path\ttext\n\nb.wav\thello", "line 3: no such file"),
        ("path\ttext\na.wav\thello\tthere", "line 2: more tabs"),
        ("path\ttext\n", "no clips"),
    ],
)
def test_mistakes_are_named(tmp_path, manifest, message):
    with pytest.raises(SylcapError, match=message):
        read_corpus(write(tmp_path, {"manifest.tsv": manifest, "a.wav": ""}))

import pytest

from charlm.errors import InputError

TREE = "\t_\t_\t_\t_\t0\troot\t_\t_"
OTHER_KINDS = [
    ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nOwls hunt\n", "subtitles"),
    ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nOwls hunt\n", "subtitles"),
    ("a.conllu", f"# text = Owls hunt\n1\tOwls{TREE}\n2\thunt{TREE}\n", "CoNLL"),
    ("a.conllu", f"1\tOwls{TREE}\n\n1\thunt{TREE}\n", "CoNLL"),
    ("a.xml", '<?xml version="1.0"?>\n<doc>Owls</doc>\n', "XML"),
    ("long.xml", f"<a>\n<b>{'owls ' * 1000}</b></a>\n", "XML"),
    ("wiki_00", '<doc id="1">\nOwls\n</doc>\n', "XML"),
    ("a.txt", "<p>Owls &amp; mice</p>\n", "XML or HTML"),
    ("a.parquet", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 7\n", "git lfs"),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "content", "kind"), OTHER_KINDS)
def test_markup_is_counted_only_on_request(load, save, name, content, kind, encoding):
    path = save(name, content.replace("\n", "\r\n").encode(encoding))
    with pytest.raises(InputError, match=f"{name} is .*{kind}"):
        load(path)
    assert load(path, format="text").texts == list(filter(None, content.split("\n")))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "<s> owls hunt </s>\n<s> <unk> </s>"),
        ("a.txt", "<bos> <unk> hunt"),
        ("a.txt", '["Owls", by Ann]\nThey hunt.'),
        ("irc.log", "<ann> hello\n<bo> hi"),
        ("a.txt", "[1] A note\n{sic}"),
        ("a.txt", "1\nOwls --> mice"),
        ("README.md", '<p align="center">Owls</p>'),
    ],
)
def test_text_that_only_begins_like_markup(load, save, name, content):
    assert load(save(name, content)).texts == content.split("\n")


def test_format_overrules_a_name(load, save):
    assert load(save("a.json", "id;text\n1;owls"), format="csv").texts == ["owls"]
    assert load(save("a.csv", '{"text": "a, b"}'), format="jsonl").texts == ["a, b"]
    assert load(save("a.csv", "id,text"), format="text").texts == ["id,text"]


@pytest.mark.parametrize("name", ["a.txt", "a.html", "python-docs"])
def test_a_column_is_never_ignored(load, save, name):
    with pytest.raises(InputError, match="no column 'body'"):
        load(save(name, "owls hunt") if "." in name else name, column="body")

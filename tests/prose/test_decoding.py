import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk.prose.decoding import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Café 渡轮 −1.5\n", e) for e in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        *(("Café at 5 €\n", e) for e in ("utf-16-le", "utf-16-be", "utf-32-le")),
        ("The café “Nord” is shut in May – the deposit of 5 € is paid back.", "cp1252"),
        ("Größe über Maß", "cp1252"),
        ("Zażółć gęślą jaźń", "cp1250"),
        ("Příliš žluťoučký kůň úpěl", "cp1250"),
        ("Bugün yağmur çok şiddetli olduğu için pompa istasyonu çalışmıyor.", "cp1254"),
        *(("Привет, как дела у вас сегодня", e) for e in ("cp1251", "iso8859-5")),
        ("BMW vans carry the café's tools.", "utf-8"),  # begins as a bitmap does
        ("Καλημέρα σας, τι κάνετε σήμερα", "cp1253"),
        *(("これは日本語の文章です。", e) for e in ("cp932", "euc_jp", "iso2022_jp")),
        ("这是一个关于渡轮坡道的测试文件。", "gbk"),
        ("안녕하세요 오늘 날씨가 좋습니다", "cp949"),
    ],
)
def test_an_undeclared_encoding_is_found(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("да", "koi8_r", "KOI8-R"),
        ("“5 €”", "cp1252", "iso-8859-1"),
        ("š ž", "iso8859-2", "iso-8859-2"),
        ("①髙", "cp932", "Shift_JIS"),
        ("Größe", "mac_roman", "macintosh"),
        ("Größe", "cp850", "cp850"),
    ],
)
def test_a_declared_encoding_settles_what_the_bytes_leave_open(text, encoding, declared):
    assert decode(text.encode(encoding), declared) == text


@pytest.mark.parametrize("declared", ["iso-8859-1", "utf-8", "utf-16", "ascii", "zlib", "nonsense"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_false_declaration_does_no_harm(declared, encoding):
    assert decode("Größe".encode(encoding), declared) == "Größe"


def test_an_accent_far_into_a_large_file_is_seen():
    text = "The pump runs all day.\n" * 20_000 + "The café is shut.\n"
    assert decode(text.encode("cp1252")).endswith("The café is shut.\n")


def test_every_line_end_becomes_a_newline():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"


@settings(derandomize=True, database=None, deadline=None)
@given(st.binary(max_size=60))
def test_any_bytes_give_text_that_can_be_stored(data):
    text = decode(data)
    assert "\r" not in text
    assert text.encode().decode() == text

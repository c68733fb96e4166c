import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk.prose.decoding import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Café 渡轮 −1.5\n", e) for e in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        *(("Café at 5 €\n", e) for e in ("utf-16-le", "utf-16-be", "utf-32-le")),
        ("Café “Nord” – 5 €", "cp1252"),
        ("José Müller, Søren, François, Peña", "cp1252"),
        ("Größe über Maß", "mac_roman"),
        ("Größe über Maß", "cp850"),
        ("Zażółć gęślą jaźń", "cp1250"),
        ("Příliš žluťoučký kůň úpěl", "cp1250"),
        ("Yağmur çok şiddetli, ışık yok", "cp1254"),
        ("Привет, как дела у вас сегодня", "cp1251"),
        ("Καλημέρα σας, τι κάνετε σήμερα", "cp1253"),
        *(("これは日本語の文章です。", e) for e in ("cp932", "euc_jp", "iso2022_jp")),
        ("这是一个关于渡轮坡道的测试文件。", "gbk"),
        ("안녕하세요 오늘 날씨가 좋습니다", "cp949"),
    ],
)
def test_an_undeclared_encoding_is_found(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_declared_encoding_settles_what_the_bytes_leave_open():
    assert decode("да".encode("koi8_r"), "KOI8-R") == "да"
    assert decode("“5 €”".encode("cp1252"), "iso-8859-1") == "“5 €”"


@pytest.mark.parametrize("declared", ["iso-8859-1", "utf-8", "utf-16", "ascii", "zlib", "nonsense"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_false_declaration_does_no_harm(declared, encoding):
    assert decode("Größe".encode(encoding), declared) == "Größe"


def test_a_windows_byte_pasted_into_utf8_spoils_neither():
    assert decode("Größe für ".encode() + b"caf\xe9") == "Größe für café"


def test_every_line_end_becomes_a_newline():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"


@settings(derandomize=True, database=None, deadline=None)
@given(st.binary(max_size=60))
def test_any_bytes_give_text_that_can_be_stored(data):
    text = decode(data)
    assert "\r" not in text
    assert text.encode().decode() == text

import datetime
import struct
from email.message import EmailMessage

import pytest
from support.compound_file import compound_file
from support.reading import failure, locators, read

from copydesk.readers.mail.compressed_rtf import decompress_rtf

HEADING = "# Größe\n\n- From: José <jose@example.org>\n- Date: 2026-03-03"


def mail(body="The hose burst at −1.5 bar.", **options):
    message = EmailMessage()
    message["Subject"], message["From"] = "Größe", "José <jose@example.org>"
    message["Date"] = "Tue, 03 Mar 2026 23:30:00 -0800"
    message.set_content(body, **options)
    return message


def texts(**properties):
    return {f"__substg1.0_{tag[1:]}001F": v.encode("utf-16-le") for tag, v in properties.items()}


def test_a_message_is_read_once_with_its_subject_and_date():
    message = mail(cte="base64")
    message.add_alternative("<p>The hose burst at −1.5 bar.</p>", subtype="html")
    document = read("saved", message.as_bytes())
    assert document.markdown == f"{HEADING}\n\nThe hose burst at −1.5 bar."
    assert (document.title, document.date) == ("Größe", datetime.date(2026, 3, 3))


def test_the_html_version_is_taken_for_its_table():
    message = mail("Part Days Hose 90")
    table = "<table><tr><th>Part<th>Days<tr><td>Hose<td>90</table>"
    message.add_alternative(table, subtype="html")
    assert "| Hose | 90 |" in read("a.eml", message.as_bytes()).markdown


def test_headers_in_raw_bytes_and_flowed_text_are_understood():
    head = "Subject: Größe\r\nContent-Type: text/plain; format=flowed\r\n\r\n"
    raw = head + "The café is \r\nshut in May.\r\n"
    for encoding in ("cp1252", "utf-8", "utf-8-sig", "utf-16"):
        assert read("a.eml", raw.encode(encoding)).markdown == "# Größe\n\nThe café is shut in May."


def test_raw_headers_are_in_the_charset_of_the_body():
    text = "From: Zoë <z@example.org>\nSubject: Café hose\n"
    text += "Content-Type: text/plain; charset=iso-8859-1\n\nIt burst.\n"
    document = read("a.eml", text.encode("latin-1"))
    assert document.title == "Café hose" and "Zoë" in document.markdown


@pytest.mark.parametrize(("ending", "encoding"), [("\r", "utf-8"), ("\r\n", "utf-16")])
@pytest.mark.parametrize(("name", "count"), [("a.eml", 1), ("a.mbox", 2), ("Inbox", 2)])
def test_mail_is_read_alike_however_it_was_saved(name, count, ending, encoding):
    text = count * (
        "From z@example.org Mon Mar  2 04:05:30 2026\nSubject: Hose\n"
        "Content-Transfer-Encoding: quoted-printable\n\nThe valve is cl=\nosed.\n\n"
    )
    document = read(name, text.replace("\n", ending).encode(encoding))
    assert document == read(name, text)
    assert document.markdown.count("The valve is closed.") == count


def test_attachments_are_read_or_named():
    message = mail()
    message.add_attachment(b"Part;Days\nHose;90\n", "text", "csv", filename="Prüfung.csv")
    message.add_attachment(bytes(range(256)), "application", "octet-stream", filename="pump.bin")
    message.add_attachment(mail("The earlier report."), filename="old.eml")
    document = read("a.eml", message.as_bytes())
    located = {segment.locator: segment.text for segment in document.segments}
    assert "| Hose | 90 |" in located["attachment Prüfung.csv, rows 1-2"]
    assert located["attachment old.eml, message"] == "The earlier report."
    assert len(document.warnings) == 1
    assert "pump.bin was not read" in document.warnings[0]


def test_messages_within_messages_end_with_a_warning():
    message = mail()
    for _ in range(7):
        inner, message = message, mail()
        message.add_attachment(inner)
    assert "messages deep" in read("a.eml", message.as_bytes()).warnings[0]


def test_a_message_cut_short_says_so():
    message = mail()
    message.add_attachment("A long note. " * 20, filename="note.txt")
    assert "cut short" in read("a.eml", message.as_bytes()[:-100]).warnings[0]


def test_an_encrypted_message_is_refused():
    raw = "Subject: a\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nMIAG\n"
    assert failure("a.eml", raw).kind == "encrypted"


def test_a_page_exported_in_a_mail_wrapping_is_a_page():
    message = EmailMessage()
    message.set_content("<html><h1>Ramp</h1><p>Größe</p></html>", subtype="html")
    message.add_related(b"png", "image", "png")
    document = read("export.doc", message.as_bytes())
    assert (document.markdown, document.warnings) == ("# Ramp\n\nGröße", [])


def test_an_outlook_message_is_read_with_its_attachments():
    ticks = (datetime.date(2026, 3, 3) - datetime.date(1601, 1, 1)).days * 86_400 * 10**7
    saved = {
        **texts(x0037="Größe", x0C1A="José", x5D01="jose@example.org", x1000="It burst.\r\n"),
        "__properties_version1.0": bytes(32) + struct.pack("<HHIQ", 0x40, 0x39, 0, ticks),
        "__attach_version1.0_#00000000": {
            **texts(x3707="note.txt"),
            "__substg1.0_37010102": b"A new hose is on order.",
        },
        "__attach_version1.0_#00000001": {
            **texts(x3001="Old"),
            "__substg1.0_3701000D": texts(x0037="Leak", x1000="It drips."),
        },
        "__attach_version1.0_#00000002": texts(x3707="shared.docx"),
    }
    document = read("a.msg", compound_file(saved))
    assert document.markdown.startswith(f"{HEADING}\n\nIt burst.")
    assert "attachment note.txt, line 1" in locators(document)
    assert "A new hose is on order." in document.markdown
    assert "It drips." in document.markdown
    assert "shared.docx" in document.warnings[0]


def test_an_outlook_message_with_only_rich_text_is_read():
    # "{\rtf1\ansi" from the preset, five letters, a copy of them, a brace, and the end mark.
    packed = b"\x41" + b"\x00\x09" + b" hose" + struct.pack(">H", 218 << 4 | 3) + b"}"
    packed = (
        struct.pack("<II4sI", 0, 0, b"LZFu", 0) + packed + b"\x01" + struct.pack(">H", 229 << 4)
    )
    assert decompress_rtf(packed) == rb"{\rtf1\ansi hose hose}"
    saved = {**texts(x0037="Leak"), "__substg1.0_10090102": packed}
    assert read("a.msg", compound_file(saved)).markdown == "# Leak\n\nhose hose"


@pytest.mark.parametrize("encoding", ["quoted-printable", "Quoted-Printable ", "quoted-printable;"])
@pytest.mark.parametrize("padding", ["", "  ", "\t"])
def test_a_soft_line_break_parts_nothing(encoding, padding):
    message = (
        "Subject: Fee\r\nContent-Type: text/plain; charset=utf-8\r\n"
        f"Content-Transfer-Encoding: {encoding}\r\n\r\n"
        f"12={padding}\r\n00 € at the caf=C3={padding}\r\n=A9\r\n"
    )
    assert read("a.eml", message).markdown.endswith("1200 € at the café")


@pytest.mark.parametrize(
    ("header", "address"),
    [("Content-Location: cid:css-1@mhtml", "cid:css-1@mhtml"), ("Content-ID: <s@x>", "cid:s@x")],
)
def test_a_saved_page_has_its_style_sheets_applied(header, address):
    saved = (
        "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n"
        f'--b\nContent-Type: text/html\n\n<html><link rel="stylesheet" href="{address}" />'
        "<p>It takes <i class=old>40</i> 32 t.</p>\n"
        f"--b\nContent-Type: text/css\n{header}\n\n.old{{text-decoration:line-through}}\n--b--\n"
    )
    assert read("a.mht", saved).markdown == "It takes ~~40~~ 32 t."

"""What a ZIP or OLE container holds, told without unpacking it."""

import io
import zipfile
import zlib

from copydesk.errors import DocumentError
from copydesk.settings import ReaderSettings

_ZIP_FOLDERS = {"word/": "docx", "ppt/": "pptx", "xl/": "xlsx"}
_ZIP_MEDIA_TYPES = {
    "application/epub+zip": "epub",
    "application/vnd.oasis.opendocument.text": "odt",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.oasis.opendocument.presentation": "odp",
}
_OLE_STREAMS = {
    "worddocument": "doc",
    "powerpoint document": "ppt",
    "workbook": "xls",
    "book": "xls",
    "__properties_version1.0": "msg",
}
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, NotImplementedError)


def zip_format(data: bytes, settings: ReaderSettings) -> str | None:
    """The document format inside a ZIP file, if any. Refuses one that unpacks past the limit."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if any(member.flag_bits & 1 for member in members):
                raise _encrypted()
            _check_unpacked_size(sum(member.file_size for member in members), settings)
            return _zip_content(archive)
    except _ZIP_FAULTS as error:
        raise _damaged(error) from error


def ole_format(data: bytes) -> str | None:
    """The document format inside a compound file of Microsoft's, if any."""
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            names = {path[0].lower() for path in container.listdir()}
    except Exception as error:  # olefile meets damage with errors of any type
        raise _damaged(error) from error
    if names & {"encryptedpackage", "encryptedsummary"}:
        raise _encrypted()
    if any(name.startswith("__substg1.0_") for name in names):
        return "msg"
    return next((found for stream, found in _OLE_STREAMS.items() if stream in names), None)


def _zip_content(archive: zipfile.ZipFile) -> str | None:
    names = archive.namelist()
    if "mimetype" in names:
        with archive.open("mimetype") as member:
            media_type = member.read(100).decode("ascii", "ignore").strip()
        if found := _ZIP_MEDIA_TYPES.get(media_type.removesuffix("-template")):
            if found != "epub" and _has_encrypted_parts(archive):
                raise _encrypted()
            return found
    if "META-INF/container.xml" in names:
        return "epub"
    folders = {name.replace("\\", "/").lower().partition("/")[0] + "/" for name in names}
    return next((found for folder, found in _ZIP_FOLDERS.items() if folder in folders), None)


def _has_encrypted_parts(archive: zipfile.ZipFile) -> bool:
    manifest = "META-INF/manifest.xml"
    return manifest in archive.namelist() and b":encryption-data" in archive.read(manifest)


def _check_unpacked_size(size: int, settings: ReaderSettings) -> None:
    if size > settings.max_unpacked_mb * 1e6:
        raise DocumentError(
            "too_large",
            f"The file unpacks to {size / 1e6:.1f} MB and the limit is "
            f"{settings.max_unpacked_mb:g} MB. Raise readers.max_unpacked_mb to read it.",
        )


def _encrypted() -> DocumentError:
    return DocumentError("encrypted", "The file needs a password. Save a copy without one.")


def _damaged(error: Exception) -> DocumentError:
    return DocumentError(
        "corrupt", f"The file is damaged or cut short ({error}). Copy or download it again."
    )

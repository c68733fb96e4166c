"""Pages that stand in for a document: logins, error notices, forwards and unfilled shells."""

import copy
import re

import lxml.etree
from lxml.html import HtmlElement

from copydesk.errors import DocumentError
from copydesk.prose.words import estimate_tokens, shorten

# A page with more text than this has something to say, whatever form or title it carries.
_SHORT_TOKENS = 300
NEARLY_EMPTY = 40
_LOGIN_TITLE = re.compile(
    r"(please )?((log|sign)[ -]?[io]n)( required| to .{1,40})?|authentication required"
    r"|single sign-on|anmeld(en|ung)|connexion|iniciar sesión",
    re.IGNORECASE,
)
_ERROR_TITLE = re.compile(
    r"(oops\W*|sorry\W*)?(http |error\W*)*([45]\d\d\W*)?(error\W*)?"
    r"((page |file |document )?not found|forbidden|unauthori[sz]ed|access denied|bad gateway"
    r"|(internal )?server error|service (temporarily )?unavailable|too many requests"
    r"|something went wrong|seite nicht gefunden|page introuvable|página no encontrada)"
    r"|(error )?(40[0134]|410|429|50[0234])( error)?|error|just a moment|attention required"
    r"|are you a (robot|human)|(your )?session (has )?(expired|timed out)"
    r"|(site )?(is )?(down for|under) maintenance|checking your browser.{0,40}"
    r"|virus scan warning|before you continue( to .{1,30})?",
    re.IGNORECASE,
)
WAITING = re.compile(
    r"\W*(?:\w+\W+){0,3}?(?:redirecting(?: to\b| you\b| ?\.\.| ?…|\W*$)"
    r"|(?:being|will be|are not|been) (?:\w+ )?redirected"
    r"|loading(?:(?: \w+){0,3} ?(?:\.\.\.|…)|\W*$)|please wait|one moment"
    r"|(?:page|document|object|has) moved|moved (?:permanently|temporarily)"
    r"|(?:enable|turn on|requires?) javascript"
    r"|javascript (?:is|must be) (?:required|disabled|enabled)"
    r"|wird geladen|weiterleitung|chargement|redirection|cargando|redirigiendo|読み込み中|加载中)",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"^(?:[\w ]{1,20}\. )?redirecting(?: to \S+|\W*)$|^(?:loading|please wait)\W*$"
    r"|^please wait\W+if this message is not eventually replaced"
    r"|^for the best experience, open this pdf portfolio",
    re.IGNORECASE,
)
_ASKS_PASSWORD = "//input[translate(@type, 'PASWORD', 'pasword')='password']"
_REFRESH = "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh']/@content"
_FORWARDS = re.compile(r"location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\(|\.submit\(\)")
_SHELL = "//*[@id='root' or @id='app' or @id='__next' or @id='__nuxt' or self::app-root]"


def refuse_stand_in(root: HtmlElement) -> None:
    if what := stand_in(root):
        remedy = "Open the document in a browser, and save it as a complete page or a PDF."
        raise DocumentError("empty", f"This is {what}, not a document. {remedy}")


def refuse_notice(text: str) -> None:
    """For a short file that is no web page: a server's answer, or what a PDF shows for a viewer."""
    line = " ".join(re.sub(r"[#|]|---", "", text).split())
    if _ERROR_TITLE.fullmatch(line.strip(" .…!?")) or _NOTICE.search(line):
        raise DocumentError(
            "empty", f'This is a notice ("{shorten(line, 60)}"), in place of a document.'
        )


def stand_in(root: HtmlElement, is_at_login: bool = False) -> str | None:
    """What the page is in place of a document, or None. `is_at_login` is said of its address."""
    asks_password = bool(root.xpath(_ASKS_PASSWORD))
    if is_at_login and asks_password:
        return "a login page"
    text = own_text(root)
    if text is None:
        return None
    tokens = estimate_tokens(text)
    titles = [" ".join(tag.text_content().split()) for tag in root.xpath("//title | (//h1)[1]")]
    # A short article may have a login box beside it, but a login page has little else.
    is_titled_login = _matches(_LOGIN_TITLE, titles)
    is_slight = tokens < NEARLY_EMPTY
    if (
        is_at_login
        or (asks_password and (is_slight or is_titled_login))
        or (is_slight and is_titled_login)
    ):
        return "a login page"
    if tokens < 100 and (title := _matches(_ERROR_TITLE, titles)):
        return f'an error page ("{shorten(title, 60)}")'
    return _placeholder(root, text, titles) if is_slight else None


def own_text(root: HtmlElement) -> str | None:
    """The text outside its menus, forms and links; None where the page is not short."""
    length = 0
    for element in root.iter("p", "td", "pre"):  # most pages are soon known to be long
        length += len((element.text or "").strip())
        if length > 20 * _SHORT_TOKENS:
            return None
    page = copy.deepcopy(root)
    lxml.etree.strip_elements(page, "head", "script", "style", "nav", "footer", with_tail=False)
    if estimate_tokens(" ".join(page.text_content().split())) > _SHORT_TOKENS:
        return None
    lxml.etree.strip_elements(page, "form", "a", "header", "aside", with_tail=False)
    return " ".join(" ".join(page.itertext()).split())


def _placeholder(root: HtmlElement, text: str, titles: list[str]) -> str | None:
    targets = (re.search(r"url\s*=\s*\W?([^'\"]+)", each, re.I) for each in root.xpath(_REFRESH))
    if target := next(filter(None, targets), None):
        return f"a page that only forwards to {shorten(target[1].partition('?')[0], 100)}"
    if root.find(".//frameset") is not None:
        return "only the frames around other pages"
    rest = text
    for title in titles:
        rest = rest.removeprefix(title).strip()
    is_waiting = any(WAITING.match(each) for each in (text, rest))
    has_scripts = root.find(".//script") is not None
    if is_waiting and (has_scripts or len(text.split()) < 12):
        return f'a placeholder ("{shorten(text, 60)}")'
    if not rest and _FORWARDS.search(" ".join(root.xpath("//script/text()"))):
        return "a page that only forwards"
    is_shell = any(not shell.xpath(".//p | .//li | .//td") for shell in root.xpath(_SHELL))
    if has_scripts and is_shell and len(rest.split()) < 4:
        return "the empty shell of a page that scripts build"
    return None


def _matches(pattern: re.Pattern[str], titles: list[str]) -> str | None:
    """The first title that is nothing but the pattern, beside the site's name."""
    for title in titles:
        if any(pattern.fullmatch(part.strip(" .…!?")) for part in re.split(r" [|·–—-] ", title)):
            return title
    return None

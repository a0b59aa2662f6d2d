"""What a chat window shows of Markdown, and where in the raw text each piece of that stands."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from html import escape
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Other tags stay as text: <name> and List<String> are seldom meant as HTML.
_BREAKING_TAG = (
    r"</?(?:br|p|div|[uod]l|li|d[td]|h[1-6]|hr|table|t[rdh]|thead|tbody|tfoot|caption|pre|blockquote"
    r"|details|summary|center|section|article|aside|header|footer|figure|figcaption|nav|main|menu|hgroup"
    r"|fieldset|legend|button)(?=[\s/>])"
)
_STYLE_TAG = (
    r"</?(?:[abiqus]|em|strong|del|ins|su[bp]|code|kbd|mark|small|span|font|strike|big|tt|abbr|cite|dfn"
    r"|samp|var|time|label|bd[io]|wbr|nobr)(?=[\s/>])|<!--"
)
TERMINAL_CODE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\?)|\([0B])"
"""An ANSI escape sequence, such as one for a colour."""
_STRIKING_TAG = re.compile(r"<(/?)(?:s|del|strike)[\s>]", re.IGNORECASE)
_RAISED_NUMBER = re.compile(r"(?<=\d)<su[bp]>\d", re.IGNORECASE)
_INLINE_SIGN = re.compile(
    rf"[*`\\|\x1b]|~~|\][(:]|&#?\w+;|_(?<![^\W_]_)|<[^\s<>:@]+[:@]|{_BREAKING_TAG}|{_STYLE_TAG}",
    re.IGNORECASE,
)
_BLOCK_SIGN = re.compile(r"[\r\n][ \t]*(?:[-+#>=]|\d+[.)])")


class Piece(NamedTuple):
    text: str
    start: int
    end: int
    """The place in the raw text that it comes from."""
    kind: Literal["text", "list marker", "code block", "struck out"] = "text"


def is_plain(text: str) -> bool:
    """Whether it has no sign of Markdown, and so needs no parser."""
    return not (_INLINE_SIGN.search(text) or _BLOCK_SIGN.search("\n" + text))


def pieces(text: str) -> list[Piece]:
    return _parse(text).pieces


def to_html(text: str, write: Callable[[Piece], str]) -> str:
    """`write` makes the HTML of each piece. The result has no link, no image and no HTML of the text's."""
    parser = _parser()
    return str(parser.renderer.render(_parse(text).tokens, parser.options, {"write": write}))


class _Parsed:
    """The parser tells only which lines a block is on, so each piece is looked for after the one before."""

    def __init__(self, raw: str) -> None:
        self.tokens = _parser().parse(raw)
        self.pieces: list[Piece] = []
        self._raw, self._place, self._limit = raw, 0, len(raw)
        self._is_struck = False
        lines = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", raw)), len(raw)]
        for token in self.tokens:
            if token.map:
                first, last = token.map[0] + (token.type == "fence"), token.map[1]
                self._place, self._limit = max(self._place, lines[first]), lines[last]
            self._read(token)

    def _read(self, token: "Token") -> None:
        first = len(self.pieces)
        for child in token.children or ():
            self._read(child)
        self.pieces += self._pieces_of(token)
        if token.type in _LEAVES:
            token.meta["pieces"] = self.pieces[first:]
        if address := token.meta.get("address"):
            self._find("", address)

    def _pieces_of(self, token: "Token") -> Iterator[Piece]:
        match token.type:
            case "s_open" | "s_close":
                self._is_struck = token.type == "s_open"
            case "text_special":
                yield self._find(token.content, token.markup)
            case "html_inline" if re.match(f"{_BREAKING_TAG}|{_STYLE_TAG}", token.content, re.IGNORECASE):
                yield self._tag(token.content)
            case "text" | "html_inline":
                yield from self._parts(r"[^|\n\ufffd\x1b]+|.|\n", token.content)
            case "code_inline" | "code_block" | "fence":
                for piece in self._parts(r"[^|\s\ufffd\x1b]+|\s+|.", token.content):
                    yield piece._replace(kind="code block") if token.type == "fence" else piece
            case "list_item_open":
                marker = token.info + token.markup
                yield self._find(f"{marker} ", marker)._replace(kind="list marker")
            case "softbreak" | "hardbreak" | "paragraph_close" | "heading_close" | "tr_close":
                yield self._find("\n")
            case "th_close" | "td_close":
                # After a space, the 500 of the next cell would make 1 500 of a 1.
                yield self._find("\t" if self.pieces and self.pieces[-1].text[-1:].isdecimal() else " ")

    def _parts(self, pattern: str, text: str) -> Iterator[Piece]:
        for code, part in re.findall(f"({TERMINAL_CODE})|({pattern})", text):
            yield self._find(part, code)

    def _tag(self, written: str) -> Piece:
        if striking := _STRIKING_TAG.match(written):
            self._is_struck = not striking[1]
        tag = self._find("\n" if re.match(_BREAKING_TAG, written, re.IGNORECASE) else "", written)
        return tag._replace(text="^") if _RAISED_NUMBER.match(self._raw, tag.start) else tag

    def _find(self, text: str, written: str = "") -> Piece:
        """White space is not looked for, since the parser adds, drops and changes it."""
        written = written or text
        start = -1 if written.isspace() else self._raw.find(written, self._place, self._limit)
        if start < 0:
            return Piece(text, self._place, self._place)
        self._place = start + len(written)
        return Piece(text, start, self._place, "struck out" if self._is_struck else "text")


_parse = lru_cache(maxsize=32)(_Parsed)

_LEAVES = {
    "text": "{}",
    "text_special": "{}",
    "html_inline": "{}",
    "code_inline": "<code>{}</code>",
    "code_block": "<pre>{}</pre>",
    "fence": "<pre>{}</pre>",
    "image": '<span class="image" title="{address}">{}</span>',
    "link_open": '<u title="{address}">',
    "link_close": "</u>",
}


def _write_leaf(renderer: object, tokens: list["Token"], index: int, options: object, env: Any) -> str:
    token = tokens[index]
    shown = token.meta["pieces"]
    if token.type == "html_inline" and shown[0].text in ("", "\n"):
        return "<br>" if shown[0].text else ""
    address = escape(str(token.attrs.get("href") or token.attrs.get("src") or ""))
    return _LEAVES[token.type].format("".join(map(env["write"], shown)), address=address)


def _noting_address(rule: Callable[[Any, bool], bool]) -> Callable[[Any, bool], bool]:
    """The parser's rule for a link or an image, which also keeps the part that is not shown, as written."""

    def noting(state: Any, silent: bool) -> bool:
        start = state.pos
        if (found := rule(state, silent)) and not silent:
            written = state.src[start : state.pos]
            state.tokens[-1].meta["address"] = written[max(written.rfind("]("), written.rfind("][")) :]
        return found

    return noting


def _as_meant(rule: Callable[[Any, bool], bool]) -> Callable[[Any, bool], bool]:
    """The parser's rule for stars. They multiply in 2*3*4, and need no space beside Chinese punctuation."""

    def meant(state: Any, silent: bool) -> bool:
        start, known = state.pos, len(state.delimiters)
        if (found := rule(state, silent)) and state.src[start] == "*":
            before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
            for star in state.delimiters[known:]:
                if before.isdecimal() and after.isdecimal():
                    star.open = star.close = False
                star.open |= not before.isascii() and before.isalpha() and not after.isspace()
                star.close |= not after.isascii() and after.isalpha() and not before.isspace()
        return found

    return meant


def _outside_terminal_codes(rule: Callable[[Any, bool], bool]) -> Callable[[Any, bool], bool]:
    """The parser's rule for a backslash, which also ends a terminal's link."""
    return lambda state, silent: not state.src.endswith("\x1b", 0, state.pos) and rule(state, silent)


@cache
def _parser() -> "MarkdownIt":
    # Importing it takes as long as many scenarios do, and a run with plain replies never needs it.
    from markdown_it import MarkdownIt, rules_inline

    parser = MarkdownIt("js-default", {"html": True, "breaks": True}).disable(["html_block", "text_join"])
    parser.inline.ruler.at("link", _noting_address(rules_inline.link))
    parser.inline.ruler.at("image", _noting_address(rules_inline.image))
    parser.inline.ruler.at("emphasis", _as_meant(rules_inline.emphasis.tokenize))
    parser.inline.ruler.at("escape", _outside_terminal_codes(rules_inline.escape))
    parser.normalizeLinkText = lambda link: link  # type: ignore[method-assign]
    for kind in _LEAVES:
        parser.add_render_rule(kind, _write_leaf)
    return parser

"""Who may ask, which files may be touched, and that a save loses nothing."""

import codecs
from concurrent.futures import ThreadPoolExecutor

import pytest

TEXT = 'Feature: Café\n  Scenario: One\n    When I say "hi"\n'


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", "Bearer é".encode()])
@pytest.mark.parametrize("action", ["overview", "save", "run"])
def test_the_api_needs_the_token(studio, action, authorization):
    response = studio.http.post(f"/api/{action}", json={}, headers={"Authorization": authorization})
    assert response.status_code == 401


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "elsewhere.invalid"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://elsewhere.invalid"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_another_host_or_origin_is_refused_even_with_the_token(studio, header):
    headers = {"Authorization": f"Bearer {studio.token}", **header}
    values = {"name": "planted.feature", "text": TEXT, "version": None}
    assert studio.http.post("/api/save", json=values, headers=headers).status_code == 403
    assert studio.http.get("/", headers=headers).status_code == 403
    assert not (studio.project.root / "features/planted.feature").exists()


def test_the_page_holds_no_token_and_allows_only_its_own_scripts(studio):
    page = studio.http.get("/")
    policy = page.headers["Content-Security-Policy"]
    assert studio.url.startswith("http://127.0.0.1:")
    assert studio.token not in page.text
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("path", ["/%2e%2e/server.py", "/runs/guess/report.html", "/index.html"])
def test_no_other_file_is_served(studio, path):
    assert studio.http.get(path).status_code == 404


@pytest.mark.parametrize("body", [b"[]", b"{", b"{}", b'{"name": 1}', b'{"name": "a.feature", "more": 1}'])
def test_a_malformed_request_gets_a_message(studio, body):
    response = studio.http.post(
        "/api/read", content=body, headers={"Authorization": f"Bearer {studio.token}"}
    )
    assert (response.status_code, bool(response.json()["message"])) == (400, True)


@pytest.fixture(scope="module")
def bystanders(studio):
    """Files that are none of the studio's business, and links to them from under features/."""
    project = studio.project
    files = [project.write(name, TEXT) for name in ("outside/a.feature", "features/notes.txt")]
    features = project.root / "features"
    (features / "link.feature").symlink_to(files[0])
    (features / "linked").symlink_to(files[0].parent)
    (features / "notes.feature").symlink_to(files[1])
    (features / "dangling.feature").symlink_to(project.root / "outside/new.feature")
    return files


@pytest.mark.parametrize(
    "name",
    [
        "../outside/a.feature",
        "..\\outside\\a.feature",
        "{root}/outside/a.feature",
        "notes.txt",
        "notes.feature",
        "link.feature",
        "linked/a.feature",
        "linked/new.feature",
        "dangling.feature",
        "a\0.feature",
        "",
    ],
)
def test_only_features_are_touched(studio, bystanders, name):
    name = name.format(root=studio.project.root)
    attempts = [
        studio.post("read", name=name),
        studio.post("save", name=name, text="spoilt", version=None),
        studio.post("check", name=name, text=TEXT),
        studio.post("run", name=name, profile="bot"),
    ]
    assert all("leaves it alone" in each.json()["message"] for each in attempts)
    assert [path.read_text() for path in bystanders] == [TEXT, TEXT]
    assert list(bystanders[0].parent.iterdir()) == bystanders[:1]
    assert name not in studio.ask("overview")["features"]


@pytest.mark.parametrize("folder", ["..", "linked", "../outside"])
def test_a_new_feature_stays_under_features(studio, bystanders, folder):
    assert "leaves it alone" in studio.post("create", title="New", folder=folder).json()["message"]


def test_a_new_feature_never_takes_a_name_in_use(studio):
    made = [studio.ask("create", title="../Opening hours?", folder="shop")["name"] for _ in range(2)]
    assert made == ["shop/opening-hours.feature", "shop/opening-hours-2.feature"]
    assert studio.post("save", name=made[0], text="", version=None).status_code == 409


@pytest.mark.parametrize(
    ("mark", "encoding", "end"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (b"", "cp1252", "\r"),
    ],
)
def test_a_save_keeps_encoding_line_ends_and_permissions(studio, mark, encoding, end):
    path = studio.project.feature("kept/file", mark + TEXT.replace("\n", end).encode(encoding))
    path.chmod(0o640)
    opened = studio.ask("read", name="kept/file.feature")
    assert opened["text"] == TEXT
    edited = TEXT + "    Then Assistant replies\n"
    studio.ask("save", **opened | {"text": edited})
    assert path.read_bytes() == mark + edited.replace("\n", end).encode(encoding)
    assert (path.stat().st_mode & 0o777, list(path.parent.iterdir())) == (0o640, [path])


def test_untouched_lines_keep_their_own_ends(studio):
    path = studio.project.feature("mixed", b"a\r\nb\nc\r\nd")
    studio.ask("save", **studio.ask("read", name="mixed.feature") | {"text": "new\na\nb\nc\nd"})
    assert path.read_bytes() == b"new\r\na\r\nb\nc\r\nd"


def test_text_that_the_encoding_cannot_hold_is_not_mangled(studio):
    path = studio.project.feature("old", TEXT.encode("cp1252"))
    edited = studio.ask("read", name="old.feature") | {"text": TEXT + "# 🙂"}
    assert studio.post("save", **edited).json()["kind"] == "encoding"
    assert path.read_bytes() == TEXT.encode("cp1252")
    studio.ask("save", **edited, as_utf8=True)
    assert path.read_bytes() == edited["text"].encode()


def test_a_file_that_changed_or_went_is_not_overwritten(studio):
    path = studio.project.feature("shared", TEXT)
    edited = studio.ask("read", name="shared.feature") | {"text": "mine"}
    path.write_text("theirs")
    assert studio.post("save", **edited).json()["current"]["text"] == path.read_text() == "theirs"
    path.unlink()
    assert (studio.post("save", **edited).json()["current"], path.exists()) == (None, False)


def test_of_saves_at_the_same_moment_one_wins(studio):
    path = studio.project.feature("raced", TEXT)
    opened = studio.ask("read", name="raced.feature")
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda text: studio.post("save", **opened | {"text": text}), "abcdef"))
    assert [each.json()["text"] for each in answers if each.status_code != 409] == [path.read_text()]

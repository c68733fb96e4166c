import json

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)
from support.newsroom import TOPIC
from support.team import serving


def test_every_route_but_two_needs_a_valid_token(unchanged):
    stranger, guesser = unchanged.client(None), unchanged.client("cdk_" + "0" * 64)
    paths = stranger.get("/openapi.json").json()["paths"]
    assert paths.pop("/healthz") and stranger.get(f"{unchanged.url}/healthz").status_code == 200
    for path, methods in (paths | {"/api/v1/mcp": ["post"]}).items():
        for client in (stranger, guesser):
            answers = (client.request(method, unchanged.url + path) for method in methods)
            assert {answer.status_code for answer in answers} == {401}, path


def test_a_body_or_a_rate_past_its_limit_is_refused(room):
    limits = "[api]\nbody_mb = 0.001\nrequests_per_minute = 8\n[readers]\nmax_file_mb = 1\n"
    (room.root / "copydesk.toml").write_text(limits)
    body = json.dumps({"text": "x" * 2000}).encode()
    headers = {"Content-Type": "application/json", "Accept": "application/json"}
    with serving(room) as team:
        for route in ("/memories", "/mcp"):
            for content in (body, iter([body])):  # the second states no length
                answer = team.editor.post(route, content=content, headers=headers)
                assert answer.status_code == 413 and "0.001 MB" in answer.json()["message"]
        assert team.editor.put("/uploads?name=a", content=body).status_code == 200
        assert "1 MB" in team.editor.put("/uploads?name=a", content=body * 600).json()["message"]
        answers = [team.editor.get("/me") for _ in range(3)]
        assert [answer.status_code for answer in answers] == [200, 200, 429]
        assert 0 < int(answers[2].headers["retry-after"]) <= 60
        assert team.reader.get("/me").status_code == 200


def test_no_request_names_a_file_or_a_private_address(unchanged):
    editor, charter = unchanged.editor, unchanged.room.root / "charter.yaml"
    for name in (str(charter), "../../charter.yaml", "charter.yaml", charter.as_uri()):
        assert editor.post("/runs", json={"sources": [name]}).status_code == 400
    for name in (str(charter), "../../charter.yaml", "a//b", ""):
        assert editor.put("/uploads", params={"name": name}, content=b"x").status_code == 400
        inventory = {"files": {}, "folders": [name]}
        assert editor.post("/uploads/inventory", json=inventory).status_code == 400
    refused = editor.post("/runs", json={"sources": [f"{unchanged.url}/healthz"]})
    assert refused.status_code == 400 and "private" in refused.text


def test_a_write_can_be_sent_again(team):
    line = next(x for x in team.editor.get("/queue").json() if not x["entry"]["sensitive"])
    stale = {"seen": line["seen"] | {"draft_id": "d-0"}, "action": "admit"}
    assert team.editor.post("/decisions", json=stale).status_code == 409
    writes = {
        "/decisions": {"seen": line["seen"], "action": "admit"},
        "/memories": {"text": "The Juniper winch is red."},
        "/notes": {"page_id": TOPIC, "text": "Ask first."},
        "/links": {"page_id": TOPIC, "to": "memories/the-juniper-winch-is-red"},
    }
    for route, body in writes.items():
        team.editor.post(route, json=body).raise_for_status()
        once = team.room.pages(), team.room.project.audit()
        team.editor.post(route, json=body).raise_for_status()
        assert (team.room.pages(), team.room.project.audit()) == once
    other = {"seen": line["seen"], "action": "discard"}
    assert team.editor.post("/decisions", json=other).status_code == 409


@pytest.mark.filterwarnings("ignore::hypothesis.errors.HypothesisWarning")
def test_generated_requests_get_the_documented_answers(room, request):
    (room.root / "copydesk.toml").write_text("[api]\nrequests_per_minute = 1000000\n")
    checks = [
        not_a_server_error,
        status_code_conformance,
        content_type_conformance,
        response_schema_conformance,
    ]
    with serving(room) as team:
        schema = schemathesis.openapi.from_url(f"{team.url}/api/v1/openapi.json")
        headers = {"Authorization": f"Bearer {team.tokens['editor']}"}
        operations = [result.ok() for result in schema.get_all_operations()]
        assert len(operations) > 30
        for operation in operations:
            modes = schemathesis.GenerationMode
            cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes)

            @seed(1)
            @settings(
                max_examples=request.config.getoption("--api-examples"),
                suppress_health_check=list(HealthCheck),
                phases=[Phase.generate],
            )
            @given(cases.filter(lambda case: "://" not in str(case.body)))  # nothing is fetched
            def check(case):
                case.call_and_validate(headers=headers, checks=checks)

            check()

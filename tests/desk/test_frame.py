def test_an_unknown_address_gets_a_page_and_there_are_no_api_docs(client):
    for path in ("/nowhere", "/docs", "/redoc", "/openapi.json"):
        answer = client.get(path)
        assert answer.status_code == 404 and "nothing at this address" in answer.text


def test_an_empty_queue_says_what_to_do(page):
    page.goto("/")
    assert "copydesk ingest" in page.inner_text("main")

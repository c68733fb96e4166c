def test_an_exported_graph_works_from_its_file_alone(room, page, tmp_path):
    room.wiki.mkdir()
    (room.wiki / "ramp.md").write_text('---\ntitle: "Ramp </script><b>"\n---\nSee [[hoses]].\n')
    (room.wiki / "hoses.md").write_text("# Hoses\n")
    graph, asked = room.project.export(tmp_path / "bundle").path / "graph.html", []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(graph.as_uri())
    page.wait_for_selector(".graph[data-ready]")
    page.get_by_role("searchbox").fill("ramp")
    page.get_by_text("Ramp </script><b>").first.click()
    assert page.locator('a[href="./ramp.md"]').count() == 1
    assert asked == [graph.as_uri()]
